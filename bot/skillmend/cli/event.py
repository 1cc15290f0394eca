"""The GitHub Actions event that a command runs under."""

import os
from pathlib import Path
from typing import Any

import msgspec

from skillmend.errors import SkillmendError
from skillmend.git import Git


def read_event() -> dict[str, Any]:
    """The payload of the GitHub Actions event, or nothing outside a workflow."""
    path = os.environ.get("GITHUB_EVENT_PATH")
    try:
        return msgspec.json.decode(Path(path).read_bytes(), type=dict[str, Any]) if path else {}
    except (OSError, ValueError) as error:
        raise SkillmendError(
            f"Cannot read the event at GITHUB_EVENT_PATH: {error}.", "Point it at the event's JSON file."
        ) from error


def pull_request_base(git: Git, pull: dict[str, Any], head: str) -> str:
    """An event's base can predate an "Update branch" merge, whose changes are not the pull request's."""
    target = pull.get("base") or {}
    base = git.resolve(target.get("sha") or git.default_base())
    parents = git.parents("HEAD")
    test_merge_base = parents[:1] if parents[1:] == [head] else []
    for name in (*test_merge_base, f"origin/{target.get('ref')}"):
        later = git.obtain(name)
        # Once the pull request has merged, the branch holds its head and is no base for it.
        if (
            later
            and later != base
            and git.merge_base(base, later) == base
            and git.merge_base(later, head) != head
        ):
            base = later
    return base
