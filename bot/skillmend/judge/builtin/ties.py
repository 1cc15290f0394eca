"""Whether a departure from the skill explains what went wrong. One that does not is no lapse."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from skillmend.judge.builtin.calls import cite, error_lines, lines, output_lines, reports_error
from skillmend.judge.builtin.departures import Departure
from skillmend.judge.builtin.facts import Facts, Failure
from skillmend.judge.builtin.instructions import Instruction
from skillmend.judge.builtin.shell import is_flag
from skillmend.judge.builtin.wording import any_is, names, prevents, says, terms, tokens
from skillmend.signal import Evidence

# Between these stand the ties by shared words, one point for each.
SHOWN = 10.0
LIKELY = 0.5


class Tie(NamedTuple):
    strength: float
    departure: Departure
    symptom: Evidence
    reason: str


def to_failure(facts: Facts, failure: Failure) -> Iterator[Tie]:
    """The ties to a failure of one of the skill's commands."""
    if not failure.retry:
        yield from _to_rules_at_hand(facts, failure)
    for departure in facts.departures:
        made_good = departure.made_good
        is_mended = made_good and made_good.order < failure.call.order and departure.how != "reordered"
        if departure.call.order > failure.call.order or is_mended or departure.how == "unfinished":
            continue
        if departure.call is failure.call and departure.how == "varied":
            yield from _to_own_failure(departure, failure)
        elif not failure.retry:
            yield from _to_error(facts, departure, failure)
        elif made_good and failure.call.order < made_good.order < failure.retry.order:
            yield Tie(SHOWN, departure, failure.evidence, "it passed once that was put right")


def to_complaint(facts: Facts, departure: Departure) -> Iterator[Tie]:
    """The ties to what the user, the verifier or a last check said, when no command of the skill failed."""
    instruction = departure.instruction
    own = terms(instruction.about) - terms(instruction.command.program)
    if departure.how != "forbidden":
        # Any complaint repeats the words of the task and of the rest of the skill.
        others = (
            it.command.text for it in facts.instructions if it.source.rule is not instruction.source.rule
        )
        own -= terms(" ".join([facts.timeline.asked(departure.call), *instruction.source.section, *others]))
    if departure.how == "varied":
        own |= terms(" ".join(filter(is_flag, departure.match.missing)))
    reason = "what went wrong is what that rule guards against"
    for symptom in _complaints(facts, departure):
        shared = len(own & terms(symptom.quote))
        if departure.how == "forbidden" and (shared or says("damage", symptom.quote)):
            yield Tie(SHOWN, departure, symptom, reason)
        elif shared or (departure.is_skip and prevents(instruction.about, symptom.quote)):
            yield Tie(max(1, shared), departure, symptom, reason)
        elif _is_sole_suspect(facts, departure):
            yield Tie(LIKELY, departure, symptom, "nothing else in the run went amiss")


def _to_rules_at_hand(facts: Facts, failure: Failure) -> Iterator[Tie]:
    """Departures that only the failure brings to light: a wrong folder, or a step for a special case."""
    instruction = failure.instruction
    lack, move = failure.saying("absent"), facts.timeline.last_cd(failure.call)
    if lack and move and says("from_root", instruction.prose):
        departure = Departure("elsewhere", instruction, move, failure.match)
        yield Tie(SHOWN, departure, lack, "its paths lead nowhere from there")
    for special, attempts in facts.attempts.items():
        if special.stance == "optional" and not attempts and (line := _asks_for(failure, special)):
            departure = Departure("omitted", special, failure.call, failure.match)
            yield Tie(SHOWN, departure, line, "the error asks for that command")


def _to_own_failure(departure: Departure, failure: Failure) -> Iterator[Tie]:
    match, made_good = departure.match, departure.made_good
    line = failure.naming(tokens(match.extra, match.missing) | tokens(match.missing, match.extra))
    if line and not failure.saying("outage"):
        yield Tie(SHOWN, departure, line, "the error names the very word that differs")
    elif made_good and made_good.result == "passed" and not _is_noise(failure):
        yield Tie(SHOWN, departure, failure.evidence, "the skill's own form then passed")
    elif not (made_good or match.extra or failure.retry or _is_noise(failure) or failure.saying("verdict")):
        yield Tie(LIKELY, departure, failure.evidence, "it failed, and the skill's own form was never tried")


def _to_error(facts: Facts, departure: Departure, failure: Failure) -> Iterator[Tie]:
    instruction = departure.instruction
    if departure.is_skip:
        if line := _asks_for(failure, instruction):
            yield Tie(SHOWN, departure, line, "the error asks for that command")
        for line in failure.errors:
            if prevents(instruction.about, line.quote):
                yield Tie(1, departure, line, "the error is the one that this step prevents")
    if not _is_noise(failure):
        yield from _to_lasting_error(facts, departure, failure)


def _to_lasting_error(facts: Facts, departure: Departure, failure: Failure) -> Iterator[Tie]:
    instruction, match = departure.instruction, departure.match
    has_other_cause = not failure.passed_before and facts.timeline.has_own_work(failure.call)
    if departure.how == "forbidden" and not has_other_cause:
        yield Tie(LIKELY, departure, failure.evidence, "nothing else explains the failure that followed")
    # A check that finds fault with the work says nothing of the steps that led up to it.
    if failure.saying("verdict") and not failure.saying("absent"):
        return
    own = terms(instruction.about) - terms(failure.instruction.about) - terms(instruction.command.program)
    differing = tokens(match.missing, match.extra) if departure.how == "varied" else set()
    for line in failure.errors:
        if shared := len(own & terms(line.quote)) + names(line.quote, differing):
            yield Tie(shared, departure, line, "the error is about what that step provides")
    if departure.call is failure.call and _feeds_next_step(departure):
        yield Tie(LIKELY, departure, failure.evidence, "the very next step, which builds on it, failed")
    products = tokens(word for word in instruction.command.words[2:] if not is_flag(word))
    is_maker = departure.is_skip and instruction.advances and not says("tidies", instruction.about)
    if is_maker and (lack := failure.naming(products, "absent")):
        yield Tie(LIKELY, departure, lack, "a later step missed what it works on")


def _asks_for(failure: Failure, instruction: Instruction) -> Evidence | None:
    command, step = instruction.command, failure.call.step
    if len(command.words) < 2 or command.text in failure.call.command.text:
        return None
    asking = (line for line in output_lines(step) if command.text in line and says("runs", line))
    return next((cite(step.number, line, "failure") for line in asking), None)


def _is_sole_suspect(facts: Facts, departure: Departure) -> bool:
    """Whether the departure is grave enough to answer for a complaint that has no word in common with it."""
    words = departure.instruction.command.words
    if departure.how == "varied":
        changed = (flag for flag, value in pairwise(words) if value in departure.match.missing)
        return any_is("destination", changed)
    is_bypass = departure.how == "forbidden" and any(map(is_flag, words))
    # The agent's own work is the likelier cause, unless the skipped step was there to check it.
    is_check = departure.is_skip and not departure.instruction.advances
    has_other_cause = not is_check and facts.timeline.has_own_work(departure.call)
    return (is_bypass or _feeds_next_step(departure)) and not has_other_cause


def _feeds_next_step(departure: Departure) -> bool:
    """Whether a skipped step works with the same program or files as the next, and is more than tidying."""
    skipped, following = departure.instruction, departure.match.instruction
    if not departure.is_skip or following.previous is not skipped:
        return False
    paths = {word for word in skipped.command.words if "/" in word} & set(following.command.words)
    is_kin = skipped.command.program == following.command.program or bool(paths)
    return is_kin and not skipped.only_looks and not says("tidies", skipped.about)


def _complaints(facts: Facts, departure: Departure) -> list[Evidence]:
    """What was said to be wrong afterwards, less questions and any guess that blames a skipped step."""
    run, after = facts.run, departure.call.step.number
    said = [(0, run.report), (0, run.verifier), *(it for it in facts.timeline.requests if it[0] > after)]
    last = next((step for step in reversed(run.steps[-3:]) if step.role == "tool"), None)
    if last and last.number > after and reports_error(last):
        said.append((last.number, "\n".join(error_lines(last))))
    return [
        cite(number, sentence, "failure")
        for number, text in said
        for line in lines(text[:4000])
        for sentence in re.split(r"(?<=[.!?])\s+|(?<=[。！？])", line)
        if sentence.strip() and not says("blames", sentence) and not sentence.endswith(("?", "？"))
    ]


def _is_noise(failure: Failure) -> bool:
    return bool(failure.saying("environment", "transient", "outage"))
