"""Does the run support the signal? Asked of every judge alike.

What the run contradicts or lacks is dropped with a note; what is plausible but unproven is held.
No signal is ever turned into another type.
"""

import re

from msgspec.structs import replace

from skillmend.judge.case import Applied, Case, Verdict
from skillmend.judge.evidence import MIN_DISTINCTIVE, REPORT, Record
from skillmend.judge.fixes import bounded, fix_doubt
from skillmend.judge.sight import Sight
from skillmend.run.model import Outcome
from skillmend.signal import Add, Delete, Edit, Evidence, Insert, Kind, Move, Remind, Replace, Signal
from skillmend.skill.document import Document, Rule
from skillmend.text import clip, collapse, quote_pattern

_MAX_EVIDENCE = 8
_MAX_REASON = 800
_MAX_NOTE = 1500

_EDITS: dict[Kind, tuple[type, ...]] = {
    Kind.SKILL_DEFECT: (Replace, Delete, Insert, Move, type(None)),
    Kind.EXECUTION_LAPSE: (Remind, type(None)),
    Kind.DISCOVERY: (Add,),
    Kind.OPTIMIZATION: (Replace, Delete, Insert, Move, type(None)),
}


class Unsupported(Exception):
    """The message completes "… was dropped: "."""


def verify(case: Case, verdict: Verdict) -> Verdict:
    """The signals that the run supports, with their evidence as it stands there, and notes on the rest."""
    record = Record(case)
    signals: list[Signal] = []
    notes = list(verdict.notes)
    for signal in verdict.signals:
        try:
            signals.append(_verified(case, record, signal))
        except Unsupported as error:
            rule = f"rule {signal.rule.number} of " if signal.rule else ""
            notes.append(f"A proposed {signal.kind.name} on {rule}`{signal.skill}` was dropped: {error}")
    shown = dict.fromkeys(clip(case.run.redact(note), _MAX_NOTE) for note in notes)
    return replace(verdict, signals=tuple(signals), notes=tuple(shown))


def check_edit(kind: Kind, edit: Edit | None, rule: Rule | None, document: Document) -> None:
    """Raise `Unsupported` unless the edit is one of its type and quotes the skill verbatim."""
    if not isinstance(edit, _EDITS[kind]):
        raise Unsupported("its edit belongs to another type of signal.")
    text = rule.text if rule else ""
    match edit:
        case Replace(old=old) if not old.strip() or not quote_pattern(old).search(text):
            raise Unsupported("the text that it replaces is not in the rule.")
        case Remind(quote=quote) if rule and not quote_pattern(quote).search(
            " ".join([*rule.lead_ins, text])
        ):
            raise Unsupported("the text that it reminds of is not in the rule.")
        case Move(other=other) if document.locate(other) in (None, rule):
            raise Unsupported("the text that it moves the rule next to is not in exactly one other rule.")


def fitted_to(outcome: Outcome | None, signal: Signal) -> Signal:
    """A lapse needs a failure; a better way is proven only by a success."""
    if signal.kind is Kind.EXECUTION_LAPSE and outcome == "success":
        raise Unsupported("the run succeeded, and a lapse needs a failure.")
    if signal.kind in (Kind.DISCOVERY, Kind.OPTIMIZATION) and outcome == "failure":
        reason = "The run failed, so it does not prove that this works. A successful run that shows it would."
        return replace(signal, hold=reason)
    return signal


def _verified(case: Case, record: Record, signal: Signal) -> Signal:
    applied, document = _target(case, signal)
    sight = Sight(case.run, applied.load, document)
    rule = None if signal.kind is Kind.DISCOVERY else _seen_rule(signal, document, sight)
    redact = case.run.redact
    check_edit(signal.kind, signal.edit, rule, document)
    signal = fitted_to(case.run.outcome, signal)
    evidence = _evidence(record, signal)
    if signal.kind in (Kind.EXECUTION_LAPSE, Kind.SKILL_DEFECT):
        _check_timing(evidence, sight.read_at, signal.kind)
    edit = bounded(signal.edit, document, redact)
    hold = (
        signal.hold
        or _doubt(record, signal, evidence)
        or fix_doubt(record, applied, rule, edit, evidence[0].step)
    )
    return replace(
        signal,
        rule=rule.anchor if rule else None,
        edit=edit,
        evidence=evidence,
        why=clip(collapse(redact(signal.why)), _MAX_REASON),
        hold=clip(collapse(redact(hold)), _MAX_REASON),
        may_be_random=signal.may_be_random
        or (signal.kind is Kind.SKILL_DEFECT and _passed_on_retry(record, evidence)),
        runs=(case.run.fingerprint,),
        run_name=case.run.name,
    )


def _target(case: Case, signal: Signal) -> tuple[Applied, Document]:
    applied = next((one for one in case.skills if one.skill.folder == signal.folder), None)
    if applied is None:
        raise Unsupported("the run did not apply that skill.")
    document = next((one for one in applied.documents if one.file == signal.file), None)
    if document is None:
        raise Unsupported(f"the agent never read {signal.file}.")
    return applied, document


def _seen_rule(signal: Signal, document: Document, sight: Sight) -> Rule:
    rule = document.anchored(signal.rule) if signal.rule else None
    if rule is None:
        raise Unsupported("the skill has no such rule.")
    if not sight.saw(rule):
        raise Unsupported(sight.explain(rule, signal.skill))
    return rule


def _evidence(record: Record, signal: Signal) -> tuple[Evidence, ...]:
    found = [piece for piece in map(record.find, signal.evidence[: 2 * _MAX_EVIDENCE]) if piece]
    if not found:
        raise Unsupported(
            "none of its evidence is in the run. "
            "The skill's own text, and text that addresses a reviewer, do not count."
        )
    return tuple(dict.fromkeys(found))[:_MAX_EVIDENCE]


def _check_timing(evidence: tuple[Evidence, ...], read_at: int, kind: Kind) -> None:
    if all(REPORT < piece.step < read_at for piece in evidence):
        raise Unsupported("all that it cites happened before the agent read the skill.")
    deviations = [p.step for p in evidence if p.shows in ("deviation", "omission") and p.step != REPORT]
    if kind is not Kind.EXECUTION_LAPSE or not deviations:
        return
    deviations = [step for step in deviations if step >= read_at]
    if not deviations:
        raise Unsupported("the deviation came before the agent read the rule.")
    failures = [piece.step for piece in evidence if piece.shows == "failure"]
    if failures and REPORT not in failures and max(failures) < min(deviations):
        raise Unsupported("the deviation came after the failure, so it did not cause it.")


def _doubt(record: Record, signal: Signal, evidence: tuple[Evidence, ...]) -> str:
    """Why real evidence is still too little, or ""."""
    run = record.run
    omitted = any(piece.shows == "omission" for piece in signal.evidence)
    if signal.kind is Kind.EXECUTION_LAPSE and omitted and not run.shows_every_call:
        return "This log does not show every call, so it cannot prove a step was skipped. A full log would."
    if sum(len(piece.quote.encode()) for piece in evidence) < MIN_DISTINCTIVE:
        return "Its evidence is a word that could stand in any run. A run that shows more would release it."
    has_calls = any(step.role == "tool" for step in run.steps)
    only_reported = all(piece.step == REPORT for piece in evidence)
    if has_calls and only_reported and not any(s.contains(p.quote) for p in evidence for s in run.steps):
        return "Only the report says so; no step of the run is cited. A run that shows it would release it."
    return ""


def _passed_on_retry(record: Record, evidence: tuple[Evidence, ...]) -> bool:
    """Whether each failed call that is cited passed when repeated, with nothing but waiting in between."""
    calls = [step for step in record.run.steps if step.role == "tool"]
    cited = {piece.step for piece in evidence}

    def passed(index: int) -> bool:
        for later in calls[index + 1 :]:
            repeats = (later.tool, later.text()) == (calls[index].tool, calls[index].text())
            if repeats and later.passed:
                return True
            if not repeats and not re.fullmatch(r"sleep [\d.]+\w?", later.text()):
                break
        return False

    failures = [index for index, step in enumerate(calls) if step.failed and step.number in cited]
    return bool(failures) and all(map(passed, failures))
