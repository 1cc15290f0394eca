"""`skillmend gate`: keep a body edit only if it scores higher."""

import os
from pathlib import Path
from typing import Any

import click

from skillmend.cli.event import pull_request_base
from skillmend.cli.options import choose_one, json_option
from skillmend.cli.output import annotate, append_summary, print_json, progress, styled
from skillmend.config import SETTINGS_PATH, settings_of
from skillmend.errors import SkillmendError
from skillmend.findings import Usage
from skillmend.gate.comparison import Comparison
from skillmend.gate.scoring import Scorer, Sides, score
from skillmend.git import Git
from skillmend.github.markdown import code
from skillmend.text import plural

_SET_UP = f"Set `gate-command` or `gate-model` in {SETTINGS_PATH} on the base branch"


@click.command("gate")
@click.option("--base", metavar="REV", help="The branch to merge into. Default: main.")
@click.option(
    "--command", "scorer", metavar="CMD", help="Runs in a checkout of each side; its last line is the score."
)
@click.option("--model", metavar="M", help="Score on a rubric with this model instead.")
@click.option(
    "--model-command", metavar="CMD", help="A model that reads a prompt on stdin and prints the answer."
)
@click.option("--base-url", metavar="URL", help="The address of a server that is compatible with --model.")
@click.option("--repeats", type=click.IntRange(min=1), metavar="N", help="Scores for each side. Default: 3.")
@json_option
def command(
    base: str | None,
    scorer: str | None,
    model: str | None,
    model_command: str | None,
    base_url: str | None,
    repeats: int | None,
    as_json: bool,
) -> None:
    """Score a body edit before and after, and pass only on a gain.

    Compares HEAD with the commit that it branched from, under the base's settings. If HEAD adds
    nothing, the uncommitted changes to tracked files are scored.

    \b
    Examples:
      skillmend gate --command "python evals/run.py"
      skillmend gate --base main --model anthropic/MODEL

    Exit status: 0 a gain; 1 a tie, a loss or a gain within the noise; 2 no score.
    """
    choose_one(command=scorer, model=model, model_command=model_command)
    git = Git.around(Path.cwd())
    target, head = git.resolve(base or git.default_base()), git.resolve("HEAD")
    settings = settings_of(git.tree(target))
    chosen = Scorer(scorer, model, model_command, base_url)
    if not chosen.is_set_up:
        chosen = Scorer(settings.gate_command, settings.gate_model, None, base_url)
    if not chosen.is_set_up:
        raise SkillmendError("No scorer is set up.", f"{_SET_UP}, or pass --command or --model.")
    sides = _local_sides(git, target, head)
    comparisons = score(sides, sides.body_edits(settings), chosen, repeats or settings.gate_repeats, progress)
    raise SystemExit(_report(comparisons, as_json=as_json))


def gate_event(event: dict[str, Any]) -> int:
    """Score a pull request's body edits, if one is large, and give the exit status."""
    pull = event.get("pull_request")
    if not pull:
        return _skip("There is no pull request to score.")
    git = Git.around(Path.cwd())
    head = git.resolve((pull.get("head") or {}).get("sha") or "HEAD")
    target = pull_request_base(git, pull, head)
    settings = settings_of(git.tree(target))
    sides = Sides(git, git.merge_base(target, head), head)
    edits = [edit for edit in sides.body_edits(settings) if settings.gate_all or edit.effect]
    if not edits:
        return _skip(
            "Not scored: no skill's body has " + ("changed." if settings.gate_all else "a large edit.")
        )

    model, model_command, base_url = (
        os.environ.get(f"SKILLMEND_{name}") for name in ("MODEL", "MODEL_COMMAND", "BASE_URL")
    )
    scorer = Scorer(settings.gate_command, settings.gate_model or model, model_command, base_url)
    if not scorer.is_set_up:
        message = f"This edit was not scored, as no scorer is set up. {_SET_UP}."
        annotate("warning", message, title="skillmend gate")
        return _skip(message)
    if scorer.command and os.environ.get("GITHUB_EVENT_NAME") == "pull_request_target":
        raise SkillmendError(
            "The scorer runs the pull request's files, and pull_request_target would give them secrets.",
            "Run the gate on pull_request.",
        )
    comparisons = score(sides, edits, scorer, settings.gate_repeats, progress)
    status = _report(comparisons, as_json=False)
    reasons = "".join(f"{code(e.after.name)} is a large edit: {e.effect}.\n\n" for e in edits if e.effect)
    append_summary(
        f"### skillmend gate: {'failed' if status else 'passed'}\n\n{reasons}{_table(comparisons)}"
    )
    for one in comparisons:
        if not one.passed:
            annotate("error", f"{_describe(one)}. Improve the edit, or close it.", title="skillmend gate")
    return status


def _local_sides(git: Git, target: str, head: str) -> Sides:
    before = git.merge_base(target, head)
    # Makes a commit of the work tree, and touches neither it nor the stash.
    uncommitted = git.text("stash", "create")
    if git.changes(before, head):
        if uncommitted:
            progress("Scoring HEAD, without the uncommitted changes.")
        return Sides(git, before, head)
    if not uncommitted:
        raise SkillmendError(
            "Nothing differs from the base, so there is no edit to score.",
            "Check out the branch with the edit, or name an earlier commit with --base.",
        )
    progress("Scoring the uncommitted changes.")
    return Sides(git, before, uncommitted)


def _skip(message: str) -> int:
    click.echo(message)
    append_summary(f"### skillmend gate\n\n{message}")
    return 0


def _report(comparisons: list[Comparison], *, as_json: bool) -> int:
    weakest = min(comparisons, key=lambda one: (one.passed, one.after - one.before))
    usage = sum((one.usage for one in comparisons), Usage())
    if as_json:
        details = [
            {
                **one._asdict(),
                "before": one.before,
                "after": one.after,
                "noise": one.noise,
                "passed": one.passed,
            }
            for one in comparisons
        ]
        overall = {"passed": weakest.passed, "before": weakest.before, "after": weakest.after}
        print_json({**overall, "comparisons": details, "usage": usage})
    else:
        for one in comparisons:
            click.echo(
                styled(
                    f"{'Passed' if one.passed else 'Failed'}. {_describe(one)}.",
                    "green" if one.passed else "red",
                )
            )
        if usage.calls:
            tokens = usage.input_tokens + usage.output_tokens
            click.echo(
                styled(f"{plural(usage.calls, 'model call')}, {plural(tokens, 'token')} reported.", dim=True)
            )
    return 0 if weakest.passed else 1


def _describe(one: Comparison) -> str:
    return f"Score of {one.subject}: {one.before:g} → {one.after:g}, {one.result}"


def _table(comparisons: list[Comparison]) -> str:
    def cell(mean: float, scores: list[float]) -> str:
        return f"**{mean:g}**" + (
            f" ({', '.join(f'{score:g}' for score in scores)})" if len(set(scores)) > 1 else ""
        )

    rows = [
        (
            code(one.subject),
            cell(one.before, one.before_scores),
            cell(one.after, one.after_scores),
            one.result,
            code(one.scorer),
        )
        for one in comparisons
    ]
    lines = [("Skill", "Before", "After", "Result", "Scorer"), ("---",) * 5, *rows]
    return "\n".join("| " + " | ".join(text.replace("|", "\\|") for text in line) + " |" for line in lines)
