"""Turns a reader's raw record into a run."""

from functools import partial
from itertools import dropwhile
from typing import NamedTuple

from skillmend.run.model import Outcome, Redact, Run, SkillLoad, Step, excerpt, label
from skillmend.run.record import Record
from skillmend.run.skills import detect_skills
from skillmend.run.tools import kind_by_name
from skillmend.run.values import at

_VERIFIER_CHARACTERS = 8000
# From each end of a run; its length and session stand for the rest.
_FINGERPRINT_STEPS = 300
_READ_ONLY_AGENTS = ("Explore", "Plan", "explore")


class Context(NamedTuple):
    """What the reporter adds to every run. It outranks what the files say."""

    redact: Redact
    report: str = ""
    outcome: Outcome | None = None
    skills: tuple[str, ...] = ()


def build_run(name: str, record: Record, context: Context) -> Run:
    redact = context.redact
    for number, entry in enumerate(record.entries, 1):
        entry.number = entry.number or number
    calls = [entry for entry in record.entries if entry.tool]
    loads, failed_loads = detect_skills(record)
    return Run(
        name=label(name, redact),
        format=record.format,
        steps=tuple(Step(entry, redact) for entry in record.entries),
        tool_calls=len(calls),
        tool_errors=sum(call.has_error for call in calls) + record.stray_errors,
        skills=tuple(SkillLoad(load, redact) for load in loads),
        failed_loads=tuple(label(name, redact) for name in failed_loads),
        named_skills=context.skills or tuple(label(name, redact) for name in record.named_skills),
        outcome=context.outcome or record.outcome,
        report=context.report,
        verifier=record.verifier and excerpt(record.verifier, redact, _VERIFIER_CHARACTERS),
        shows_every_call=record.shows_every_call and not _hides_work(record, loads[0].step if loads else 0),
        skipped_lines=record.skipped_lines,
        redact=redact,
        _fingerprint=partial(_fingerprint, record),
    )


def _hides_work(record: Record, after: int) -> bool:
    """Whether a sub-agent, whose steps the log lacks, may have done part of what a skill asks."""
    if record.loads is not None:  # A packed run had this settled from its original log.
        return False
    return any(
        kind_by_name(entry.tool) == "delegate"
        and not (entry.steps_shown or entry.has_error)
        and at(entry.arguments, "subagent_type") not in _READ_ONLY_AGENTS
        for entry in record.entries[after:]
    )


def _fingerprint(record: Record) -> str:
    import hashlib

    if record.fingerprint:
        return record.fingerprint
    digest = hashlib.sha256(record.session.encode(errors="replace"))
    entries = record.entries
    # A session's stream lacks the opening prompt, and conversions reword the results that passed.
    if record.session:
        entries = list(dropwhile(lambda entry: entry.role == "user", entries))
    # Talk around a pasted command, such as a later comment, does not make it another run.
    elif record.format == "prose":
        entries = [entry for entry in entries if entry.role == "tool"] or entries
    digest.update(b"%d" % len(entries))
    for entry in entries[:_FINGERPRINT_STEPS] + entries[_FINGERPRINT_STEPS:][-_FINGERPRINT_STEPS:]:
        result = entry.output[:2000] if entry.has_error or not record.session else ""
        digest.update("".join(f"{entry.input[:2000]}{result}".split()).encode(errors="replace"))
    return digest.hexdigest()[:16]
