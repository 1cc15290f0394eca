"""`skillmend reflect`: classify runs, and show or make the edits that they support."""

from pathlib import Path
from typing import BinaryIO

import click

from skillmend.cli.findings import Deeds, commit_findings, publish, show
from skillmend.cli.options import choose_one, json_option, task_option
from skillmend.cli.output import progress
from skillmend.errors import SkillmendError
from skillmend.git import Git
from skillmend.judge.choose import choose_judge
from skillmend.pipeline import reflect
from skillmend.run.formats import decode_text
from skillmend.run.limits import TEXT_BYTES
from skillmend.run.load import read_runs
from skillmend.run.model import Outcome
from skillmend.workspace import Workspace


@click.command("reflect")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--skills", metavar="DIR", help="Where the skills are. Default: anywhere in this repository.")
@click.option(
    "--skill", "names", metavar="NAME", multiple=True, help="A skill that the log does not show loaded."
)
@click.option(
    "--outcome", type=click.Choice(["failure", "success"]), help="Default: from a reward file or the run."
)
@click.option("--report", type=click.File("rb"), metavar="FILE", help="What went wrong, in words.")
@task_option
@click.option(
    "--model", metavar="M", help="anthropic/MODEL, openai/MODEL, claude, codex, copilot or builtin."
)
@click.option(
    "--model-command", metavar="CMD", help="A judge that reads a prompt on stdin and prints the answer."
)
@click.option("--base-url", metavar="URL", help="A compatible server for --model.")
@click.option("--commit", is_flag=True, help="Make one commit per signal.")
@click.option("--publish", "to_github", is_flag=True, help="Open one pull request per signal.")
@json_option
def command(
    paths: tuple[Path, ...],
    skills: str | None,
    names: tuple[str, ...],
    outcome: Outcome | None,
    report: BinaryIO | None,
    task: str | None,
    model: str | None,
    model_command: str | None,
    base_url: str | None,
    commit: bool,
    to_github: bool,
    as_json: bool,
) -> None:
    """Classify the runs in each PATH (a log, an archive or a folder) and show the diffs.

    Nothing changes without --commit or --publish, and nothing is sent to a model unless one is named.

    \b
    Examples:
      skillmend reflect run.jsonl --outcome failure
      skillmend reflect --report issue.md --skill release
      skillmend reflect nightly-runs/ --model anthropic/claude-sonnet-5-6 --publish
    """
    choose_one(commit=commit, publish=to_github)
    choose_one(model=model, model_command=model_command)
    workspace = Workspace.open(skills)
    settings, catalog = workspace.settings, workspace.catalog
    if commit:
        Git.around(workspace.root)  # Before a model is paid for.
    if not catalog.skills:
        where = workspace.root / catalog.folder
        raise SkillmendError(
            f"There is no SKILL.md under {where}.",
            "Point `--skills` at the folder that holds the skills, not at links to them.",
        )
    judge = choose_judge(None if model_command else model or settings.model, model_command, base_url)
    text = decode_text(report.read(TEXT_BYTES + 1)) if report else ""
    runs = read_runs(paths, report=text, outcome=outcome, skills=names, task=task, redact=settings.redact)

    findings = reflect(runs, catalog, judge, settings, progress=progress)
    deeds: Deeds = {}
    if commit:
        findings, deeds = commit_findings(workspace, findings)
    elif to_github:
        findings, deeds = publish(workspace, findings)
    show(findings, deeds, as_json=as_json)
