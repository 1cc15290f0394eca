"""What an Actions event asks for. Kept light, because every pull request's lint passes through here."""

import os
import re
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from skillmend.errors import SkillmendError
from skillmend.github.payloads import Event, event_of, malformed_event
from skillmend.signal import declared_by_branch

TRIGGER_LABELS: dict[Literal["failure", "success"], str] = {
    "failure": "skillmend:failed",
    "success": "skillmend:succeeded",
}
COMMAND = "/skillmend"


class Check(NamedTuple):
    """Lint or score a pull request or merge group."""


class Report(NamedTuple):
    issue: int
    sender: str


class Command(NamedTuple):
    issue: int
    sender: str
    comment: int
    link: str
    text: str
    """What follows the command's name."""


class Batch(NamedTuple):
    path: str
    outcome: Literal["failure", "success"] | None


class Upkeep(NamedTuple):
    closed: str | None = None
    """The id of the signal whose pull request has just been closed."""


class Ignored(NamedTuple):
    why: str


Job = Report | Command | Batch | Upkeep
Trigger = Job | Check | Ignored


def action_input(name: str) -> str | None:
    return os.environ.get(f"SKILLMEND_{name}", "").strip() or None


def read_trigger(name: str, payload: Mapping[str, Any]) -> Trigger:
    if action_input("JOB") not in (None, "gate"):
        raise SkillmendError("The input `job` has an unknown value.", "Set it to `gate`, or leave it out.")
    if path := action_input("RUNS"):
        return _batch(path)
    if not name or not os.environ.get("GITHUB_EVENT_PATH"):
        raise SkillmendError(
            "GITHUB_EVENT_NAME or GITHUB_EVENT_PATH is not set.",
            "Run this in GitHub Actions; on your own machine, use `skillmend reflect` or `skillmend lint`.",
        )
    trigger = _for_event(name, event_of(payload))
    if action_input("JOB") and not isinstance(trigger, Check):
        return Ignored("the gate scores only open pull requests")
    return trigger


def _batch(path: str) -> Batch:
    match action_input("OUTCOME"):
        case None | "failure" | "success" as outcome:
            return Batch(path, outcome)
    raise SkillmendError("The input `outcome` has an unknown value.", "Set it to `failure` or `success`.")


def _for_event(name: str, event: Event) -> Trigger:
    match name, event.action:
        case "issues", "labeled":
            return _labelled(event)
        case "issue_comment", "created":
            return _commented(event)
        case "pull_request" | "pull_request_target", "closed":
            return _closed(event)
        case "pull_request" | "merge_group", _:
            return Check()
        case "push", _:
            branch = event.repository.default_branch
            elsewhere = branch and event.ref and event.ref != f"refs/heads/{branch}"
            return Ignored("the push is not to the default branch") if elsewhere else Upkeep()
        case "schedule" | "workflow_dispatch", _:
            return Upkeep()
        case "issues" | "issue_comment", _:
            return Ignored("only a new label or a new comment starts a run")
    # Never a pass: a required check that is wired to the wrong event would guard nothing.
    raise SkillmendError(
        f"skillmend has no job for the event {name!r}.",
        "Run it on issues, issue_comment, pull_request, merge_group, push, schedule or workflow_dispatch, "
        "or give it the input `runs`.",
    )


def _labelled(event: Event) -> Trigger:
    if event.label.name.lower() not in TRIGGER_LABELS.values():
        return Ignored(f"only the labels {' and '.join(TRIGGER_LABELS.values())} start a run")
    return Report(*_place(event, event.sender.login))


def _commented(event: Event) -> Trigger:
    comment = event.comment
    command = re.fullmatch(rf"\s*{COMMAND}(\s.*)?", comment.body or "", re.DOTALL | re.IGNORECASE)
    if not command:
        return Ignored(f"the comment does not start with {COMMAND}")
    return Command(
        *_place(event, comment.login or event.sender.login), comment.id, comment.html_url, command[1] or ""
    )


def _closed(event: Event) -> Trigger:
    head, home = event.pull_request.head, event.repository.full_name
    if home and not head.is_in(home):
        return Ignored("the pull request is from a fork, whose token cannot write")
    return Upkeep(next((declared.id for declared in declared_by_branch(head.ref)), None))


def _place(event: Event, sender: str) -> tuple[int, str]:
    if not event.issue.number or not sender:
        raise malformed_event("it names no issue or no sender")
    return event.issue.number, sender
