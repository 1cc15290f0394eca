"""What a job of the action leaves for the workflow: its log, summary and outputs."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from skillmend.cli.findings import findings_json, print_findings
from skillmend.cli.output import annotate, append_summary

if TYPE_CHECKING:
    from skillmend.github.jobs import Done


def show_done(done: "Done") -> None:
    published = done.publication.published
    findings = msgspec.structs.replace(done.findings, findings=tuple(one.finding for one in published))
    deeds = {one.signal.id: {"state": one.state, "pull_request": one.url} for one in published}
    if not done.is_discreet:
        print_findings(findings, deeds)
    for warning in done.publication.warnings:
        annotate("warning", warning, title="skillmend")
    append_summary(done.summary)
    pulls = [
        {"id": one.signal.id, "number": one.pull.number, "url": one.url}
        for one in published
        if one.pull and one.state == "open"
    ]
    write_outputs(signals=findings_json(findings, deeds)["signals"], pull_requests=pulls)


def write_outputs(**outputs: object) -> None:
    """Each is one line of JSON, so nothing in it can begin another output."""
    if path := os.environ.get("GITHUB_OUTPUT"):
        with Path(path).open("ab") as file:
            for name, value in outputs.items():
                file.write(b"%b=%b\n" % (name.replace("_", "-").encode(), msgspec.json.encode(value)))
