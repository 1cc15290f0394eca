"""`skillmend inspect`: what is read in a run."""

from pathlib import Path
from typing import Any

import click

from skillmend.cli.options import json_option, task_option
from skillmend.cli.output import inert, print_json
from skillmend.config import SETTINGS_PATH
from skillmend.run.load import Unreadable, read_runs
from skillmend.run.model import Run
from skillmend.text import plural

_STEPS_CHARACTERS = 100_000
_INCOMPLETE = "calls may be missing, so it cannot prove a skipped step"


@click.command("inspect")
@click.argument("file", type=click.Path(path_type=Path))
@task_option
@click.option("--steps", "with_steps", is_flag=True, help="Also show the steps, redacted and condensed.")
@json_option
def command(file: Path, task: str | None, with_steps: bool, as_json: bool) -> None:
    """Show what skillmend reads in FILE: a log, a report, or a folder or archive of them.

    \b
    Examples:
      skillmend inspect run.jsonl
      skillmend inspect run.jsonl --steps
      skillmend inspect trial.zip --json
    """
    summaries: list[dict[str, Any]] = []
    unreadable: list[Unreadable] = []
    for run in read_runs([file], task=task, redact=_patterns_to_redact()):
        if isinstance(run, Unreadable):
            unreadable.append(run)
        else:
            summaries.append(_summary(run, with_steps))
    if not summaries:
        raise unreadable[0].error
    if as_json:
        whole = summaries[0] if len(summaries) == 1 else _totals(summaries)
        print_json(whole | {"unreadable": [str(bad.error) for bad in unreadable]})
        return
    click.echo("\n\n".join(map(_describe, summaries)))
    for bad in unreadable:
        click.echo(inert(f"Left out {bad.error}"), err=True)


def _patterns_to_redact() -> tuple[str, ...]:
    """Opening the workspace takes as long as reading a large log, so it waits for a settings file."""
    if not any((folder / SETTINGS_PATH).is_file() for folder in (Path.cwd(), *Path.cwd().parents)):
        return ()
    from skillmend.workspace import Workspace

    return Workspace.open().settings.redact


def _summary(run: Run, with_steps: bool) -> dict[str, Any]:
    summary: dict[str, Any] = {
        "name": run.name,
        "format": run.format,
        "steps": len(run.steps),
        "tool_calls": run.tool_calls,
        "tool_errors": run.tool_errors,
        "skills_loaded": [load.name for load in run.skills],
        "skill_files": {load.name: load.files for load in run.skills},
        "failed_loads": run.failed_loads,
        "skills_named": run.named_skills,
        "outcome": run.outcome,
        "shows_every_call": run.shows_every_call,
        "skipped_lines": run.skipped_lines,
    }
    if with_steps:
        from skillmend.run.condense import condense

        summary["condensed"] = condense(run, _STEPS_CHARACTERS)
    return summary


def _totals(summaries: list[dict[str, Any]]) -> dict[str, Any]:
    formats = {summary["format"] for summary in summaries}
    return {
        "format": formats.pop() if len(formats) == 1 else "mixed",
        **{
            key: sum(each[key] for each in summaries)
            for key in ("tool_calls", "tool_errors", "skipped_lines")
        },
        "skills_loaded": list(dict.fromkeys(name for each in summaries for name in each["skills_loaded"])),
        "runs": summaries,
    }


def _describe(summary: dict[str, Any]) -> str:
    skills = [
        f"{name} ({', '.join(f'{file} at step {step}' if step else file for file, step in files.items())})"
        for name, files in summary["skill_files"].items()
    ]
    counts = f"{plural(summary['tool_calls'], 'tool call')}, {plural(summary['tool_errors'], 'error')}"
    skipped = f"{plural(summary['skipped_lines'], 'line')}, not JSON or cut"
    rows = {
        "Format": summary["format"],
        "Steps": f"{summary['steps']:,} ({counts})",
        "Skills loaded": "; ".join(skills) or "none",
        "Failed to load": ", ".join(summary["failed_loads"]),
        "Skills named": ", ".join(summary["skills_named"]),
        "Outcome": summary["outcome"] or "not recorded",
        "Skipped": skipped if summary["skipped_lines"] else "",
        "Note": "" if summary["shows_every_call"] else _INCOMPLETE,
    }
    lines = [summary["name"], *(f"  {label:<16}{value}" for label, value in rows.items() if value)]
    if "condensed" in summary:
        lines += ["", *summary["condensed"].split("\n")]
    return "\n".join(map(inert, lines))
