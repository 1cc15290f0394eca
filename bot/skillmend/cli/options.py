"""Input that several commands take."""

import os
from pathlib import Path
from typing import Any

import click
import msgspec

from skillmend.errors import SkillmendError

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")


def choose_one(**options: object) -> None:
    given = [f"--{name.replace('_', '-')}" for name, value in options.items() if value]
    if len(given) > 1:
        raise click.UsageError(f"{' and '.join(given)} do not go together. Choose one.")


def read_event() -> dict[str, Any]:
    """The payload of the GitHub Actions event, or nothing outside a workflow."""
    path = os.environ.get("GITHUB_EVENT_PATH")
    try:
        return msgspec.json.decode(Path(path).read_bytes(), type=dict[str, Any]) if path else {}
    except (OSError, msgspec.DecodeError) as error:
        raise SkillmendError(f"The event cannot be read: {error}.", "Check GITHUB_EVENT_PATH.") from error
