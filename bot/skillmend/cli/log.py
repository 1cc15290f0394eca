"""`skillmend log`: what became of each signal."""

from itertools import groupby
from pathlib import Path

import click

from skillmend.cli.output import inert, print_json, styled
from skillmend.errors import SkillmendError
from skillmend.git import Git
from skillmend.history import Entry, mark_recurrences, read_history
from skillmend.workspace import Workspace

_COLOURS = {"merged": "green", "proposed": "cyan", "rejected": "red", "reverted": "red"}


@click.command()
@click.argument("skill", required=False)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
def command(skill: str | None, as_json: bool) -> None:
    """Show each signal, what became of it, and whether it came back after its merge.

    Merges, squashes and reverts come from local git. With a token (GH_TOKEN, GITHUB_TOKEN or
    `gh auth login`), GitHub adds open and rejected pull requests, held findings and recurrences.

    \b
    Examples:
      skillmend log
      skillmend log release --json
    """
    git = Git.around(Path.cwd())
    by_id, notes = read_history(git), []
    if git.text("rev-parse", "--is-shallow-repository") == "true":
        notes.append("This clone is shallow, so older signals are missing. Run `git fetch --unshallow`.")
    notes += _ask_github(by_id)
    entries = sorted(by_id.values(), key=lambda entry: entry.skill)
    mark_recurrences(entries)
    if skill:
        entries = [entry for entry in entries if entry.is_of(skill)] or _of_skill(entries, skill)
    if as_json:
        print_json({"signals": [_json(entry) for entry in entries], "notes": notes})
        return
    _print(entries)
    for note in notes:
        click.echo(f"note: {inert(note)}", err=True)


def _ask_github(entries: dict[str, Entry]) -> list[str]:
    from skillmend.github.client import connect
    from skillmend.github.remote_history import add_outcomes

    try:
        add_outcomes(connect(), entries)
    except SkillmendError as error:
        return [
            "From git alone: `proposed` means only that the branch is there, though its pull request may "
            f"have been closed. Held findings, and closed pull requests with no branch, are missing. {error}"
        ]
    return []


def _of_skill(entries: list[Entry], name: str) -> list[Entry]:
    """By alias or path. An unknown name is an error, not an empty history."""
    _, skill = Workspace.with_skill(name)
    return [entry for entry in entries if entry.is_of(skill.name)]


def _json(entry: Entry) -> dict[str, object]:
    return {
        "id": entry.id,
        "type": entry.kind and entry.kind.name,
        "skill": entry.skill,
        "title": entry.title,
        "status": entry.status,
        "recurred": entry.recurred,
        "runs": entry.signal and len(entry.signal.runs),
        "date": entry.date or None,
        "commit": entry.commit or None,
        "pull_request": entry.pull,
        "url": entry.url or None,
    }


def _print(entries: list[Entry]) -> None:
    if not entries:
        click.echo("No signals yet.")
    width = max((len(entry.title) for entry in entries), default=0)
    for skill, group in groupby(entries, key=lambda entry: entry.skill):
        click.echo(styled(skill or "(skill unknown)", bold=True))
        for entry in group:
            columns = (
                styled(entry.id, dim=True),
                (entry.kind.value if entry.kind else "").ljust(len("optimization")),
                inert(entry.title.ljust(width)),
                styled(entry.status.ljust(len("withdrawn")), _COLOURS.get(entry.status)),
                entry.date,
                f"#{entry.pull}" if entry.pull else "",
                styled("came back", "yellow") if entry.recurred else "",
            )
            click.echo("  " + "  ".join(filter(None, columns)).rstrip())
