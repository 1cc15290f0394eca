"""What to do about one signal, given what is known of it. No call to GitHub is made here."""

from typing import Literal, NamedTuple

from msgspec.structs import replace

from skillmend.findings import Finding
from skillmend.github.ledger import Record, Stage
from skillmend.signal import Add, Insert, Kind

Action = Literal["create", "join", "rebuild", "withdraw", "skip"]
Branch = Literal["fits", "stale", "hands off"]
"""The branch of an open pull request. Hands off: it has a person's commits or base, or is queued to merge."""


class Step(NamedTuple):
    action: Action
    record: Record
    """As it will be once the action is done."""
    finding: Finding


def plan(record: Record, finding: Finding, branch: Branch | None) -> Step:
    """`finding` is the record's signal, decided on the skill as it is now. The cap is the caller's."""
    action, stage = _for_open(finding, branch) if branch else _for_closed(record, finding)
    # A proposal is not taken back because the runs that released it have aged out of the ledger.
    signal = replace(record.signal, may_be_random=False) if stage == "open" else record.signal
    pull = replace(record.pull, state="withdrawn") if record.pull and action == "withdraw" else record.pull
    return Step(action, replace(record, signal=signal, stage=stage, pull=pull), finding)


def keeps_edit(record: Record) -> bool:
    """Whether a new run may only add to the count. A lapse that returns brings new words for its reminder."""
    if record.stage == "open" and not record.pull:
        return True
    state = record.pull.state if record.pull else None
    return state in ("open", "rejected") or (
        state == "merged" and record.signal.kind is not Kind.EXECUTION_LAPSE
    )


def _for_open(finding: Finding, branch: Branch) -> tuple[Action, Stage]:
    if branch == "hands off":
        return "join", "open"
    if not finding.change:
        return "withdraw", "held"
    return "rebuild" if branch == "stale" else "join", "open"


def _for_closed(record: Record, finding: Finding) -> tuple[Action, Stage]:
    state = record.pull.state if record.pull else None
    if state == "rejected" and not record.is_requested:
        return "skip", "rejected"
    if state == "merged" and not finding.change:
        return "skip", "merged"
    if state == "merged" and not record.is_requested:
        # The edit can be made again. So it was undone, unless it updates a reminder that is still there,
        # or adds a rule that a reviewer may have reworded.
        if not finding.repeats_reminder:
            return "skip", "merged" if isinstance(record.signal.edit, Add | Insert) else "reverted"
        if not record.came_back:
            return "skip", "merged"
    return ("create", "open") if finding.change else ("skip", "held")
