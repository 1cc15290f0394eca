"""What a job of the action leaves for the workflow: its log, summary and outputs."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from skillmend.cli.findings import Deeds, findings_json, print_findings
from skillmend.cli.output import annotate, append_summary, inert

if TYPE_CHECKING:
    from skillmend.github.jobs import Done

_DONE_TO_OPEN = {"create": "opened", "rebuild": "rebuilt"}


def show_done(done: "Done") -> None:
    published = done.publication.published
    findings = msgspec.structs.replace(done.findings, findings=tuple(one.finding for one in published))
    deeds = {one.signal.id: {"state": one.state, "pull_request": one.url} for one in published}
    if not done.is_discreet:
        _print_log(done, deeds)
    for warning in done.publication.warnings:
        annotate("warning", warning, title="skillmend")
    append_summary(done.summary)
    pulls = [
        {"id": one.signal.id, "number": one.pull.number, "url": one.url}
        for one in published
        if one.pull and one.state == "open"
    ]
    write_outputs(signals=findings_json(findings, deeds)["signals"], pull_requests=pulls)


def _print_log(done: "Done", deeds: Deeds) -> None:
    """In full what the job has found. One line for what it only looked after, or found to be settled."""
    published = done.publication.published
    news = tuple(one.finding for one in published if one.is_pending and not done.is_upkeep)
    if news or not (published or done.is_upkeep):
        print_findings(msgspec.structs.replace(done.findings, findings=news), deeds)
    else:
        for line in (*done.findings.notes, *done.findings.errors):
            click.echo(f"note: {inert(line)}")
    for one in published:
        if one.finding not in news:
            state = _DONE_TO_OPEN.get(one.action, "kept") if one.state == "open" else one.state
            click.echo(inert(f"{one.signal.title}: {state} {one.url} {one.detail}".rstrip()))
    if done.is_upkeep and not published:
        click.echo("Nothing to do: no pull request is open, and no finding waits.")


def write_outputs(**outputs: object) -> None:
    """Each is one line of JSON, so nothing in it can begin another output."""
    if path := os.environ.get("GITHUB_OUTPUT"):
        with Path(path).open("ab") as file:
            for name, value in outputs.items():
                file.write(b"%b=%b\n" % (name.replace("_", "-").encode(), msgspec.json.encode(value)))
