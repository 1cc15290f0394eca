"""The form in which `skillmend report` puts a run inside an issue: text that a person can check."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Annotated

import msgspec

from skillmend.errors import SkillmendError
from skillmend.run.condense import INDENT, RESULT, fit, indented
from skillmend.run.formats import PACKED_OPENING
from skillmend.run.model import CUT, Run, excerpt
from skillmend.run.record import Entry, Load, Outcome, Record

VERSION = 1

_STEP = re.compile(
    r"\[step (?P<number>\d{1,9})\] (?:(?P<role>user|agent)|(?P<kind>shell|edit|tool) (?P<tool>\S+): "
    r"(?P<status>ok|failed|refused|no result)(?:, exit (?P<code>-?\d{1,20}))?(?:, in (?P<folder>.+))?)"
)
_FENCED_RUN = rf"""(?mx)
    ^(?: `{{3,}}+\w*\r?\n )?
    ( {PACKED_OPENING}.*+ (?: \n (?: [ \[].*+ | \r?$ ) )*+ )  # headers, indented text and blank lines
    (?: \n`{{3,}}+\r?$ )?"""
_PROGRAM_IN_SPAN = r"`([a-z][\w./-]+)[ `]"
_PROGRAM_ON_LINE = r"(?m)^[ $]*+([a-z.][\w./-]+) "
_MAX_SKILLS = 20
_LEAST_CHARACTERS = 100


class _About(msgspec.Struct, omit_defaults=True):
    fingerprint: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{16}\Z")]
    shows_every_call: bool
    outcome: Outcome | None = None
    named_skills: list[str] = []
    failed_loads: list[str] = []
    skipped_lines: int = 0


def pack(run: Run, budget: int) -> str:
    """The run in at most `budget` characters. Up to half goes to the skills' text as the agent saw it."""
    closing = list(_skill_lines(run, budget // 2))
    if run.verifier:
        closing.append(_section("[verifier]", run.verifier, budget // 10))
    about = _About(
        fingerprint=run.fingerprint,
        shows_every_call=False,
        outcome=run.outcome,
        named_skills=_few(map(run.redact, run.named_skills)),
        failed_loads=_few(run.failed_loads),
        skipped_lines=run.skipped_lines,
    )
    frame = "\n".join([f"skillmend-run {VERSION}", f"[about] {_json(about)}", "", *closing])
    steps = fit(run, budget - len(frame), _programs_in(run))
    about.shows_every_call = steps.shows_every_call
    return "\n".join([f"skillmend-run {VERSION}", f"[about] {_json(about)}", steps.text, *closing])


def _few(names: Iterable[str]) -> list[str]:
    return [name[:100] for name in islice(names, 5)]


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _programs_in(run: Run) -> re.Pattern[str] | None:
    """Matches the calls that start as some code in a loaded skill does."""
    text = "\n".join(load.seen(file) or "" for load in run.skills[:_MAX_SKILLS] for file in load.files)
    fences = "\n".join(text.split("```")[1::2])
    names = {*re.findall(_PROGRAM_IN_SPAN, text), *re.findall(_PROGRAM_ON_LINE, fences)}
    programs = "|".join(map(re.escape, sorted(names)))
    return re.compile(rf"(?m)(?:^|[;&|] ?)(?:{programs})(?!\S)") if programs else None


def _skill_lines(run: Run, room: int) -> Iterator[str]:
    loads = sorted(run.skills, key=lambda load: load.name not in run.named_skills)[:_MAX_SKILLS]
    for load in loads:
        partial = list(filter(load.is_partial, load.files))
        facts = Load(load.name, load.step, load.folder, load.evidence, dict(load.files), partial)
        if len(line := f"[skill] {_json(facts)}") < room:
            room -= len(line) + 1
            yield line
    texts = {(load.name, file): seen for load in loads for file in load.files if (seen := load.seen(file))}
    # Shortest first, so that what a short file leaves of its share goes to the longer ones.
    for done, (key, text) in enumerate(sorted(texts.items(), key=lambda item: len(item[1]))):
        if section := _section(f"[seen] {_json(key)}", text, room // (len(texts) - done)):
            room -= len(section) + 1
            yield section


def _section(header: str, text: str, room: int) -> str:
    """As much of the redacted text as fits once it is indented, or "" if next to none does."""
    limit = max(min(len(text), room), _LEAST_CHARACTERS)
    while limit >= _LEAST_CHARACTERS:
        section = "\n".join([header, *indented(excerpt(text, str, limit))])
        if len(section) < room:
            return section
        limit = limit * 9 // 10
    return ""


def split_report(text: str) -> tuple[str, list[str]]:
    """An issue's body without its packed runs, and those runs."""
    pieces = re.split(_FENCED_RUN, text)
    return "".join(pieces[::2]).strip(), pieces[1::2]


def read_records(text: str) -> Iterator[Record]:
    for block in split_report(text)[1]:
        heading, *sections = re.split(r"\n(?=\[)", block)
        if (version := int(heading.split()[1])) != VERSION:
            raise SkillmendError(
                f"The run is packed in version {version}, and this skillmend reads version {VERSION}.",
                "Use the same release of skillmend for `report` and for the action.",
            )
        try:
            yield _read_sections(sections)
        except (ValueError, RecursionError) as error:
            raise SkillmendError(
                "The packed run has been edited or cut, and no longer reads.", "Run `skillmend report` again."
            ) from error


def _unindented(text: str) -> str:
    return "\n".join(line.removeprefix(INDENT) for line in text.strip("\n").split("\n"))


def _read_sections(sections: list[str]) -> Record:
    about = msgspec.json.decode("".join(sections[:1]).removeprefix("[about]"), type=_About)
    record = Record("skillmend-report")
    record.fingerprint = about.fingerprint
    record.shows_every_call = about.shows_every_call
    record.outcome = about.outcome
    record.named_skills = about.named_skills
    record.failed_loads = about.failed_loads
    record.skipped_lines = about.skipped_lines
    loads: dict[str, Load] = {}
    for section in sections[1:]:
        header, _, body = section.partition("\n")
        label, _, value = header.partition(" ")
        if step := _STEP.fullmatch(header.rstrip()):
            if int(step["number"]) <= (record.entries[-1].number if record.entries else 0):
                raise ValueError("steps out of order")
            record.entries.append(_entry(step, body))
        elif label == "[skill]":
            load = msgspec.json.decode(value, type=Load)
            loads[load.name] = load
        elif label == "[seen]":
            name, file = msgspec.json.decode(value, type=tuple[str, str])
            if name in loads:
                loads[name].texts[file] = _unindented(body)
                loads[name].partial += [file] * bool(CUT.search(body))
        elif label == "[verifier]":
            record.verifier = _unindented(body)
        elif label == "[step":
            raise ValueError("not a step's header")
    record.loads = sorted(loads.values(), key=lambda load: load.step)
    return record


def _entry(step: re.Match[str], body: str) -> Entry:
    text, _, output = map(_unindented, f"\n{body}".partition(f"\n{RESULT}"))
    if step["role"]:
        return Entry("user" if step["role"] == "user" else "agent", text, number=int(step["number"]))
    return Entry(
        "tool",
        {"workdir": step["folder"]},
        step["tool"],
        output,
        answered=step["status"] != "no result",
        is_error=step["status"] == "failed",
        exit_code=int(step["code"]) if step["code"] else None,
        refused=step["status"] == "refused",
        number=int(step["number"]),
        known_kind="shell" if step["kind"] == "shell" else "write" if step["kind"] == "edit" else "other",
        known_input=text,
    )
