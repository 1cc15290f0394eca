"""What commands print: JSON, terminal text, and what GitHub Actions reads."""

import json
import os
import re
from pathlib import Path

import click
import msgspec

_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2066-\u2069]"


def print_json(value: object) -> None:
    # msgspec's own encoder refuses the surrogates of a file name that is not UTF-8.
    text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False, indent=2)
    # The runner acts on "##[" anywhere in a line of its log.
    click.echo(text.replace("##[", "##\\u005b"))


def inert(text: str) -> str:
    """Text that can neither steer a terminal nor give the Actions runner a command."""
    visible = re.sub(_CONTROL, lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
    return re.sub(r"(?m)^(\s*):(?=:)", r"\1: ", visible).replace("##[", "## [")


def styled(text: str, colour: str | None = None, *, bold: bool = False, dim: bool = False) -> str:
    """Inert text in colour, which click drops again unless it prints to a terminal."""
    if os.environ.get("NO_COLOR"):
        return inert(text)
    return click.style(inert(text), fg=colour, bold=bold or None, dim=dim or None)


def progress(message: str) -> None:
    click.echo(inert(message), err=True)


def annotate(
    level: str, message: str, *, file: str = "", line: int = 0, title: str = "", err: bool = False
) -> None:
    def escaped(text: str, special: str) -> str:
        return re.sub(special, lambda found: f"%{ord(found[0]):02X}", inert(text))

    given = {"file": file, "line": line, "title": title}
    properties = ",".join(
        name + "=" + escaped(str(value), "[%\n:,]") for name, value in given.items() if value
    )
    click.echo(f"::{level} {properties}::" + escaped(message, "[%\n]"), err=err)


def append_summary(markdown: str) -> None:
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(path).open("a", encoding="utf-8", errors="replace") as summary:
            summary.write(f"{markdown}\n")
