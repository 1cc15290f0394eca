"""skillmend's own JSON form, for home-made agents. Being written by hand, it is checked strictly."""

from typing import Annotated, Any

import msgspec

from skillmend.errors import SkillmendError
from skillmend.run.injected import SkillText
from skillmend.run.record import Outcome, Record
from skillmend.run.results import Result
from skillmend.run.values import Json, text_of


class _Step(msgspec.Struct, forbid_unknown_fields=True):
    user: str | None = None
    agent: str | None = None
    command: str | None = None
    tool: str | None = None
    input: Any = None
    output: Any = None
    exit_code: Annotated[int, msgspec.Meta(gt=-(2**32), lt=2**32)] | None = None
    error: bool = False


class _Skill(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    text: str | None = None


class _Run(msgspec.Struct):
    steps: list[_Step]
    applied_skills: list[str | _Skill] = []
    outcome: Outcome | None = None
    verifier: str = ""
    id: str = ""
    complete: bool = True


def read_document(document: Json) -> Record:
    try:
        run = msgspec.convert(document, _Run, strict=False)
    except msgspec.ValidationError as error:
        raise SkillmendError(
            f"The run is not valid: {str(error)[:300]}.",
            "Correct it; docs/runs.md describes the plain JSON form.",
        ) from error
    record = Record("skillmend-json", run.id)
    record.outcome, record.verifier, record.shows_every_call = run.outcome, run.verifier, run.complete
    for skill in run.applied_skills:
        record.skill(SkillText(skill) if isinstance(skill, str) else SkillText(skill.name, body=skill.text))
    for step in run.steps:
        record.user(step.user)
        record.agent(step.agent)
        if step.command or step.tool:
            entry = (
                record.call("shell", {"command": step.command})
                if step.command
                else record.call(step.tool or "", step.input)
            )
            entry.finish(Result(text_of(step.output), step.exit_code), is_error=step.error)
    return record
