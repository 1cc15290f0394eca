"""What a row of the table answers: a signal, or a note on why there is none."""

from collections.abc import Sequence

from msgspec.structs import replace

from skillmend.judge.builtin.instructions import Source
from skillmend.signal import Edit, Evidence, Kind, Remind, Signal

NAME = "builtin"

Answer = Signal | str


def defect(
    source: Source,
    edit: Edit | None,
    evidence: Sequence[Evidence | None],
    reason: str,
    *,
    may_be_random: bool = False,
    hold: str = "",
) -> Signal:
    why = f"The agent did as the skill says, so this is no lapse: {reason}."
    signal = _signal(Kind.SKILL_DEFECT, source, edit, evidence, why)
    return replace(signal, may_be_random=may_be_random, hold=hold)


def lapse(source: Source, reminder: Remind, evidence: Sequence[Evidence], reason: str) -> Signal:
    why = f"The rule was not followed, so this is no defect: {reason}."
    return _signal(Kind.EXECUTION_LAPSE, source, reminder, evidence, why)


def needs_model(subject: str, doubt: str) -> str:
    return f"Needs a model: {subject}; {doubt}."


def _signal(
    kind: Kind, source: Source, edit: Edit | None, evidence: Sequence[Evidence | None], why: str
) -> Signal:
    return Signal(
        kind=kind,
        skill=source.applied.skill.name,
        folder=source.applied.skill.folder,
        file=source.document.file,
        rule=source.rule.anchor,
        edit=edit,
        evidence=tuple(dict.fromkeys(filter(None, evidence))),
        why=why,
        judge=NAME,
    )
