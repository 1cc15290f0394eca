"""The decision: for each failure of one of the skill's commands, the first row that answers."""

from collections.abc import Callable

from skillmend.judge.builtin import defects, lapses, recoveries
from skillmend.judge.builtin.answers import Answer, code, failed, needs_model, noise
from skillmend.judge.builtin.facts import Facts, Failure

Row = Callable[[Facts, Failure], Answer | None]


def _unattributed(facts: Facts, failure: Failure) -> Answer | None:
    if failure.call.result != "unclear":
        return None
    subject = (
        f"step {failure.call.step.number} failed in a chain with a command of {failure.instruction.source}"
    )
    return needs_model(subject, "the output does not say which command it was")


def _environment(facts: Facts, failure: Failure) -> Answer | None:
    line = failure.saying("environment")
    return (
        noise(failure, f"the machine lacks a tool, a right or a credential ({code(line.quote)})")
        if line
        else None
    )


def _not_as_written(facts: Facts, failure: Failure) -> Answer | None:
    """Only a run that kept to the skill can show it to be wrong."""
    if not failure.match.followed:
        return needs_model(
            failed(failure), "it differs from the rule, but the error does not point to the difference"
        )
    for departure in facts.departures:
        skipped = departure.instruction
        matters = skipped.stance == "required" and not skipped.only_looks and not failure.saying("transient")
        if matters and skipped.precedes(failure.instruction):
            return needs_model(f"{failed(failure)}, and {lapses.describe(departure)}", "nothing ties the two")
    return None


def _retried(facts: Facts, failure: Failure) -> Answer | None:
    if not failure.retry:
        return None
    step = failure.retry.step.number
    changes = facts.changes(failure.call, failure.retry)
    if changes and not failure.saying("transient", "outage"):
        return needs_model(
            f"{failed(failure)} and passed at step {step}", f"step {changes[0]} changed something"
        )
    return noise(failure, f"the same command passed at step {step}")


def _worked_before(facts: Facts, failure: Failure) -> Answer | None:
    return noise(failure, "the same command had passed earlier in the run") if failure.passed_before else None


def _transient(facts: Facts, failure: Failure) -> Answer | None:
    line = failure.saying("transient", "outage")
    return noise(failure, f"the error is of a passing kind ({code(line.quote)})") if line else None


TABLE: tuple[Row, ...] = (
    defects.rejected,
    lapses.departed,
    _unattributed,
    _environment,
    defects.crashed,
    _not_as_written,
    recoveries.recovered,
    _retried,
    _worked_before,
    defects.contradicted,
    defects.cut_short,
    _transient,
    defects.replaced,
    defects.dangling,
)


def decide(facts: Facts, failure: Failure) -> Answer:
    answers = (row(facts, failure) for row in TABLE)
    doubt = f"its error ({code(failure.evidence.quote)}) does not point to the rule"
    return next(filter(None, answers), needs_model(failed(failure), doubt))
