"""What a row of the table answers: a signal, or a note on why there is none."""

from collections.abc import Sequence

from msgspec.structs import replace

from skillmend.judge.builtin.instructions import Source
from skillmend.judge.builtin.wording import code, write
from skillmend.signal import Edit, Evidence, Kind, Signal

NAME = "builtin"
NEEDS_MODEL = "Needs a model"

Answer = Signal | str
Cited = Sequence[Evidence | None]


def signal(kind: Kind, source: Source, edit: Edit | None, evidence: Cited, why: str) -> Signal:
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


def defect(
    source: Source, edit: Edit | None, evidence: Cited, *reasons: str, random: bool = False, **codes: str
) -> Signal:
    """`reasons` name texts in wording.toml, and `codes` fill them. A `random` one needs a second run."""
    language, spans = source.document.language, {name: code(text) for name, text in codes.items()}
    why = write("followed", language, reason="".join(write(it, language, **spans) for it in reasons))
    return replace(signal(Kind.SKILL_DEFECT, source, edit, evidence, why), may_be_random=random)


def needs_model(subject: str, doubt: str) -> str:
    return f"{NEEDS_MODEL}: {subject}; {doubt}."
