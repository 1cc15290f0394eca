"""The judge that needs no model. It speaks only when commands, exit codes and error text decide the case.

1. Parse both sides into commands: `shell`, then `instructions` for the skill and `calls` for the run.
2. Align them into facts: `match` and `facts`.
3. Decide by one table: `table`, whose rows are in `defects`, `recoveries` and `lapses`.
"""

from skillmend.judge.builtin import lapses
from skillmend.judge.builtin.answers import NAME, code, failed, needs_model
from skillmend.judge.builtin.facts import Facts
from skillmend.judge.builtin.table import decide
from skillmend.judge.case import Case, Verdict
from skillmend.signal import Signal

_MAX_NOTES = 8
_MAX_FACTS = 20


class BuiltinJudge:
    name = NAME

    def judge(self, case: Case) -> Verdict:
        facts = Facts(case)
        answers = [decide(facts, failure) for failure in facts.failures]
        if case.run.outcome == "failure" and (unnoticed := lapses.departed_unnoticed(facts)):
            answers.append(unnoticed)
        signals: dict[str, Signal] = {}
        for answer in answers:
            if isinstance(answer, Signal):
                signals[answer.id] = signals.get(answer.id, answer).joined(answer)
        notes = list(dict.fromkeys(answer for answer in answers if isinstance(answer, str)))[-_MAX_NOTES:]
        if case.skills and not answers:
            notes.append(_nothing_failed(facts))
        return Verdict(tuple(signals.values()), tuple(notes))


def describe_facts(case: Case) -> list[str]:
    """What the run did with the skills' commands, with no verdict."""
    facts = Facts(case)
    described = []
    for failure in facts.failures:
        ending = (
            f"it passed unchanged at step {failure.retry.step.number}"
            if failure.retry
            else "it never passed unchanged"
        )
        typed = "as written" if failure.match.followed else "with changes"
        described.append(f"{failed(failure)}, typed {typed}; {ending}.")
    half = _MAX_FACTS // 2
    return described[-half:] + [f"{departure}." for departure in _departures(facts)[:half]]


def _departures(facts: Facts) -> list[str]:
    provable = ("varied", "forbidden")
    return [
        lapses.describe(one)
        for one in facts.departures
        if one.how in provable or (facts.run.shows_every_call and one.instruction.stance == "required")
    ]


def _nothing_failed(facts: Facts) -> str:
    followed = [(one, tries[0][0]) for one, tries in facts.attempts.items() if tries and tries[0][1].followed]
    shown = "; ".join(
        f"{code(one.command.text)} ({one.source}) at step {call.step.number}" for one, call in followed[:4]
    )
    related = f" Run as written: {shown}{'; and more' if followed[4:] else ''}." if followed else ""
    if facts.run.outcome != "failure":
        return f"No evidence: none of the skill's commands failed. Only a model can find a discovery or an optimization.{related}"
    if departures := _departures(facts):
        return needs_model("; ".join(departures[:3]), "nothing ties that to the failure")
    if followed:
        return (
            needs_model(
                "none of the skill's commands failed", "the cause may lie in its prose or in a result"
            )
            + related
        )
    return needs_model(
        "the run holds none of the skill's commands", "the built-in judge compares nothing else"
    )
