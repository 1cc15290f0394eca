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
    git.merge_base(base, head)  # Deepens a shallow checkout, in which HEAD shows no parents.
    is_test_merge = git.lookup("HEAD^2") == head
    for name in (f"origin/{target.get('ref')}", *(["HEAD^1"] if is_test_merge else [])):
        later = git.lookup(name)
        if later and later != base and git.is_ancestor(base, later) and not git.is_ancestor(head, later):
            base = later
    return base
