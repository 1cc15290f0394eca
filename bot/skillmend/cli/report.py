"""`skillmend report`: redact a run on this machine and file it as an issue."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from pathlib import Path

import click

from skillmend.cli.options import task_option
from skillmend.cli.output import inert
from skillmend.errors import SkillmendError
from skillmend.run.issue import MAX_RUNS, write_body, write_title
from skillmend.run.latest import recent_logs
from skillmend.run.load import Unreadable, read_runs
from skillmend.run.model import Outcome, Run
from skillmend.workspace import Workspace

Reader = Callable[[Iterable[Path]], Iterable[Run | Unreadable]]


@click.command("report")
@click.argument("files", metavar="[FILE]...", nargs=-1, type=click.Path(path_type=Path))
@click.option("--last", is_flag=True, help="Send the latest Claude Code or Codex run in this folder.")
@click.option("-m", "--message", default="", help="What went wrong, in your own words.")
@click.option("--skill", "skills", metavar="NAME", multiple=True, help="A skill that the agent applied.")
@click.option(
    "--outcome", type=click.Choice(["failure", "success"]), help="[default: the run's own, or failure]"
)
@task_option
@click.option(
    "--repo", metavar="OWNER/NAME", help="Where to file the issue [default: this checkout's remote]."
)
@click.option("--dry-run", is_flag=True, help="Show the issue and send nothing. Needs no token.")
@click.option("-y", "--yes", is_flag=True, help="Send without asking.")
def command(
    files: tuple[Path, ...],
    last: bool,
    message: str,
    skills: tuple[str, ...],
    outcome: Outcome | None,
    task: str | None,
    repo: str | None,
    dry_run: bool,
    yes: bool,
) -> None:
    """Redact and condense a run, show exactly what will be sent, then file it as a labelled issue.

    The issue's body goes to standard output. The token comes from GH_TOKEN, GITHUB_TOKEN or
    `gh auth token`.

    \b
    Examples:
      skillmend report --last -m "It tagged the release without running the tests."
      skillmend report run.jsonl --skill release --dry-run
    """
    if last == bool(files) and (last or not message.strip()):
        raise SkillmendError(
            "It is not clear which run to report.",
            "Give one of FILE and `--last`, or describe the run with `-m`.",
        )
    workspace = Workspace.open()
    if workspace.catalog.skills and not repo:
        # A slip in a name is cheaper to learn of here than from the bot.
        for name in skills:
            if not workspace.catalog.candidates(name):
                click.echo(inert(f"This repository has no skill named {name!r}."), err=True)
    read = partial(
        read_runs, report=message, outcome=outcome, skills=skills, task=task, redact=workspace.settings.redact
    )
    runs = [_latest_run(read, workspace.root)] if last else _runs_in(read, files)
    outcomes = {run.outcome or "failure" for run in runs}
    if len(outcomes) > 1:
        raise SkillmendError("Some of these runs failed and some succeeded.", "Report them separately.")
    outcome = outcomes.pop()
    title, body = write_title(runs, outcome), inert(write_body(runs))

    click.echo(inert(f"Read: {', '.join(run.name for run in runs)}") + f"\nTitle: {title}\n", err=True)
    click.echo(body, nl=False)
    if not any(run.skills or run.named_skills for run in runs):
        click.echo(
            "The run loaded no skill. If the agent had one in its prompt, add `--skill NAME`.", err=True
        )
    if dry_run:
        click.echo(f"Nothing was sent ({len(body):,} characters).", err=True)
    else:
        _file(repo, title, body, outcome, ask=not yes)


def _runs_in(read: Reader, files: Iterable[Path]) -> list[Run]:
    runs = []
    for run in islice(read(files), MAX_RUNS + 1):
        if isinstance(run, Unreadable):
            raise run.error
        runs.append(run)
    if len(runs) > MAX_RUNS:
        raise SkillmendError(
            f"One issue holds at most {MAX_RUNS} runs.",
            "Report fewer, or give the batch to `skillmend reflect`.",
        )
    return runs


def _latest_run(read: Reader, root: Path) -> Run:
    """A session that was opened and closed without a call is passed over."""
    for log in recent_logs({Path.cwd(), root}):
        for run in read([log]):
            if isinstance(run, Run) and run.tool_calls:
                return run
    raise SkillmendError(
        "Claude Code and Codex have no log of a run in this folder.",
        "Run this where the agent worked, or give the log as FILE.",
    )


def _file(repo: str | None, title: str, body: str, outcome: Outcome, *, ask: bool) -> None:
    from skillmend.github.client import connect
    from skillmend.github.issues import file_report

    client = connect(repo)
    if ask:
        try:
            agreed = click.confirm(f"File this in {client.name}?", err=True)
        except click.Abort as error:
            raise SkillmendError(
                "There was no answer, so nothing was sent.", "Add `--yes` to send without asking."
            ) from error
        if not agreed:
            click.echo("Nothing was sent.", err=True)
            return
    click.echo(f"Filed {file_report(client, title, body, outcome)}")
