"""The judge that needs no model. It speaks only when commands, exit codes and error text decide the case.

1. Parse both sides into commands: `judge.shell`, then `instructions` for the skill and `calls` for the run.
2. Align them into facts: `match`, `facts` and `departures`.
3. Decide by one table: `table`, whose rows are in `defects`, `recoveries` and `lapses`.

Code in other languages has no commands to align, so `snippets` looks at it apart.
"""

from skillmend.judge.builtin import lapses
from skillmend.judge.builtin.answers import NAME, NEEDS_MODEL, needs_model
from skillmend.judge.builtin.facts import Facts
from skillmend.judge.builtin.snippets import outdated_snippets
from skillmend.judge.builtin.table import decide
from skillmend.judge.builtin.wording import code
from skillmend.judge.case import Case, Verdict
from skillmend.signal import Signal

_MAX_NOTES = 8
_MAX_FACTS = 10
_MAX_RELATED = 3


class BuiltinJudge:
    name = NAME
    calls_out = False

    def judge(self, case: Case) -> Verdict:
        facts = Facts(case)
        answers = decide(facts)
        answers += outdated_snippets(case, facts.timeline)
        if case.run.outcome == "failure" and (unnoticed := lapses.departed_unnoticed(facts)):
            answers.append(unnoticed)
        if case.skills and not answers:
            answers.append(_nothing_failed(facts))
        signals = tuple(answer for answer in answers if isinstance(answer, Signal))
        notes = list(dict.fromkeys(answer for answer in answers if isinstance(answer, str)))[-_MAX_NOTES:]
        if undecided := [at for at, note in enumerate(notes) if note.startswith(NEEDS_MODEL)]:
            notes[undecided[-1]] += " Name a model with `--model` or the `model` setting."
        return Verdict(signals, tuple(notes))


def describe_facts(case: Case) -> list[str]:
    """What the run did with the skills' commands, with no verdict."""
    facts = Facts(case)
    described = []
    for failure in facts.failures[-_MAX_FACTS:]:
        typed = "as written" if failure.match.followed else "with changes"
        retry = failure.retry
        ending = f"passed unchanged at step {retry.step.number}" if retry else "did not pass later"
        described.append(f"{failure}, typed {typed}; it {ending}.")
    return described + [f"{departure}." for departure in _provable_departures(facts)[:_MAX_FACTS]]


def _provable_departures(facts: Facts) -> list[str]:
    return [str(one) for one in facts.departures if facts.run.shows_every_call or not one.is_skip]


def _nothing_failed(facts: Facts) -> str:
    followed = [
        f"{code(instruction.command.text)} ({instruction.source}) at step {call.step.number}"
        for instruction, attempts in facts.attempts.items()
        for call, match in attempts[:1]
        if match.followed and instruction.stance != "forbidden"
    ]
    related = f" The last run as written: {'; '.join(followed[-_MAX_RELATED:])}." if followed else ""
    subject = "none of the skill's commands failed"
    if facts.run.outcome != "failure":
        return f"No evidence: {subject}. Only a model looks for discoveries and optimizations.{related}"
    if departures := _provable_departures(facts):
        return needs_model("; ".join(departures[:_MAX_RELATED]), "nothing ties that to the failure")
    if followed:
        return needs_model(subject, "the cause may lie in its prose or in a wrong result") + related
    return needs_model(
        "the run holds none of the skill's commands", "only commands can be judged without one"
    )
