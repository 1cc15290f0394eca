"""The decision: for each failure of one of the skill's commands, the first row that answers."""

from collections.abc import Callable

from skillmend.judge.builtin import defects, lapses, recoveries
from skillmend.judge.builtin.answers import Answer, needs_model
from skillmend.judge.builtin.facts import Facts, Failure
from skillmend.judge.builtin.instructions import Instruction
from skillmend.judge.builtin.wording import code
from skillmend.signal import Signal

Row = Callable[[Facts, Failure], Answer | None]


def _unattributed(facts: Facts, failure: Failure) -> Answer | None:
    if failure.call.result != "unclear":
        return None
    subject = f"step {failure.call.step.number} failed in a chain with {failure.instruction.source}"
    return needs_model(subject, "the output does not say which command it was")


def _noise(kind: str, reason: str) -> Row:
    def row(facts: Facts, failure: Failure) -> Answer | None:
        line = failure.saying(kind)
        return f"Noise: {failure}, but {reason} ({code(line.quote)})." if line else None

    return row


def _not_as_written(facts: Facts, failure: Failure) -> Answer | None:
    """Only a run that kept to the skill can show it to be wrong."""
    if not failure.match.followed:
        return needs_model(str(failure), "it differs from the rule, but the error does not point to that")
    if failure.saying("transient"):
        return None
    if departure := facts.skipped_before(failure):
        return needs_model(f"{failure}, and {departure}", "nothing ties the two")
    return needs_model(str(failure), "the folder may be wrong") if facts.is_astray(failure) else None


def _intermittent(facts: Facts, failure: Failure) -> Answer | None:
    """A command that also passes as written is not wrong."""
    if failure.retry:
        subject = f"{failure} and passed unchanged at step {failure.retry.step.number}"
        changes = facts.timeline.changes(failure.call, failure.retry) or _advances_before_retry(
            facts, failure
        )
        if not changes or failure.saying("transient", "outage"):
            return f"Noise: {subject}."
        return needs_model(subject, f"step {changes[0]} may be what made the difference")
    if failure.passed_before and not failure.saying("transient", "outage"):
        return needs_model(f"{failure}, though it had passed earlier", "something changed in between")
    return None


def _advances_before_retry(facts: Facts, failure: Failure) -> list[int]:
    """The steps in between that ran a command of the skill which does more than look or check."""
    calls = facts.remedies(failure)
    return [call.step.number for call in calls if any(it.instruction.advances for it in call.matches)]


def _undecided(facts: Facts, failure: Failure) -> Answer:
    return needs_model(str(failure), f"its error ({code(failure.evidence.quote)}) does not point to the rule")


TABLE: tuple[Row, ...] = (
    defects.rejected,
    lapses.departed,
    _unattributed,
    _noise("environment", "the machine lacks a tool, a right or a credential"),
    defects.crashed,
    _not_as_written,
    recoveries.recovered,
    _intermittent,
    defects.contradicted,
    defects.cut_short,
    _noise("outage", "a service was down"),
    _noise("transient", "the error is of a passing kind"),
    defects.replaced,
    defects.persistent,
    _noise("dependency", "the machine lacks a library"),
    _undecided,
)


def decide(facts: Facts) -> list[Answer]:
    """One answer for each command of the skill that failed, however many forms of it the agent tried."""
    answers: dict[Instruction, Answer] = {}
    for failure in facts.failures:
        known = answers.get(failure.instruction)
        if not isinstance(known, Signal):
            answer = next(filter(None, (row(facts, failure) for row in TABLE)))
            answers[failure.instruction] = answer if isinstance(answer, Signal) else known or answer
    return list(answers.values())
