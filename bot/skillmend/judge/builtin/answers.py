"""What a row of the table answers: a signal, or a note on why there is none."""

from collections.abc import Sequence

from skillmend.judge.builtin.facts import Failure
from skillmend.judge.builtin.instructions import Source
from skillmend.signal import Edit, Evidence, Kind, Signal
from skillmend.text import clip, collapse

NAME = "builtin"

Answer = Signal | str


def signal(
    kind: Kind,
    source: Source,
    edit: Edit | None,
    evidence: Sequence[Evidence | None],
    why: str,
    *,
    may_be_random: bool = False,
    hold: str = "",
) -> Signal:
    skill = source.applied.skill
    return Signal(
        kind=kind,
        skill=skill.name,
        folder=skill.folder,
        file=source.document.file,
        rule=source.rule.anchor,
        edit=edit,
        evidence=tuple(dict.fromkeys(filter(None, evidence))),
        why=why,
        judge=NAME,
        may_be_random=may_be_random,
        hold=hold,
    )


def code(text: str) -> str:
    return f"`{clip(collapse(text).replace('`', ''), 100)}`"


def failed(failure: Failure) -> str:
    call = failure.call
    return f"{code(call.command.text)} ({failure.instruction.source}) failed at step {call.step.number}"


def noise(failure: Failure, reason: str) -> str:
    return f"Noise: {failed(failure)}, but {reason}."


def needs_model(subject: str, doubt: str) -> str:
    return f"Needs a model: {subject}; {doubt}."
