"""What a judge is given, and what it answers."""

from typing import Protocol

import msgspec

from skillmend.findings import Usage
from skillmend.run.model import Run, SkillLoad
from skillmend.signal import Signal
from skillmend.skill.catalog import Skill
from skillmend.skill.document import Document


class Applied(msgspec.Struct, frozen=True):
    """A skill of the repository that the run applied."""

    skill: Skill
    documents: tuple[Document, ...]
    """SKILL.md, then the skill's other Markdown files that the run read."""
    load: SkillLoad | None
    """None when only the reporter names the skill."""


class Case(msgspec.Struct, frozen=True):
    run: Run
    skills: tuple[Applied, ...]


class Verdict(msgspec.Struct, frozen=True):
    signals: tuple[Signal, ...] = ()
    notes: tuple[str, ...] = ()
    usage: Usage = Usage()


class Judge(Protocol):
    """Only proposes: what it returns still has to pass `verify`."""

    @property
    def name(self) -> str: ...

    @property
    def calls_out(self) -> bool:
        """Whether it waits on a model, so that judging several runs at once saves time."""

    def judge(self, case: Case) -> Verdict: ...
