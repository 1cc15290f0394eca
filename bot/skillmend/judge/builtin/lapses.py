"""When a departure from the skill explains a failure, and the reminder that follows."""

import re
from typing import NamedTuple

from skillmend.judge.builtin.answers import Answer, code, lapse
from skillmend.judge.builtin.calls import cite, error_lines, lines, output_lines, reports_error
from skillmend.judge.builtin.facts import Departure, Facts, Failure
from skillmend.judge.builtin.instructions import Instruction
from skillmend.judge.builtin.shell import is_flag
from skillmend.judge.builtin.wording import any_is, names, pattern, prevents, says, terms, tokens, write
from skillmend.signal import Evidence, Remind
from skillmend.text import clip, collapse

_STRUCTURAL = 10
"""A tie that the commands themselves show outweighs any count of shared words."""


class Tie(NamedTuple):
    strength: int
    departure: Departure
    symptom: Evidence
    reason: str


def departed(facts: Facts, failure: Failure) -> Answer | None:
    """The lapse that a failure of one of the skill's commands goes back to."""
    earlier = [one for one in facts.departures if one.call.order <= failure.call.order]
    # A step for a special case is due once the error calls for it.
    earlier += [
        Departure("omitted", instruction, failure.call, failure.match)
        for instruction, attempts in facts.attempts.items()
        if instruction.stance == "optional" and not attempts and _asks_for(failure, instruction)
    ]
    ties = [tie for one in earlier if (tie := _tie_to_failure(facts, one, failure))]
    if not ties:
        return None
    tie = max(ties, key=lambda tie: tie.strength)
    return _answer(facts, tie, is_failure=facts.run.outcome == "failure" or facts.is_final(failure))


def departed_unnoticed(facts: Facts) -> Answer | None:
    """The lapse behind a failure that none of the skill's commands reported."""
    stopped = [failure.call.order for failure in facts.failures if facts.is_final(failure)]
    skipped = [
        one for one in facts.departures if one.how == "omitted" and one.instruction.stance == "required"
    ]
    # A run that leaves out many steps had another job. A command that stopped it is the likelier cause.
    candidates = [
        one
        for one in facts.departures
        if (one.how == "forbidden" and all(order < one.call.order for order in stopped))
        or (not stopped and one.instruction.stance == "required" and (one not in skipped or len(skipped) < 3))
        or (not stopped and one.how == "varied" and not one.made_good)
    ]
    ties = [tie for one in candidates if (tie := _tie_to_complaint(facts, one))]
    return _answer(facts, max(ties, key=lambda tie: tie.strength), is_failure=True) if ties else None


def describe(departure: Departure) -> str:
    command, step = code(departure.instruction.command.text), departure.call.step.number
    typed = code(departure.call.command.text)
    subject = f"{command} ({departure.instruction.source})"
    return {
        "omitted": f"{subject} was not run before {typed} at step {step}",
        "unfinished": f"{subject} was not run after {typed} at step {step}",
        "reordered": f"{subject} was run only after {typed} at step {step}",
        "varied": f"{subject} was run as {typed} at step {step}",
        "forbidden": f"{subject} is forbidden, yet step {step} ran {typed}",
    }[departure.how]


def _tie_to_failure(facts: Facts, departure: Departure, failure: Failure) -> Tie | None:
    instruction, made_good = departure.instruction, departure.made_good
    is_mended = made_good and made_good.order < failure.call.order and departure.how != "reordered"
    if is_mended or departure.how == "unfinished":
        return None
    if departure.call is failure.call and departure.how == "varied":
        return _tie_to_own_failure(departure, failure)
    if failure.retry:
        is_cure = made_good and failure.call.order < made_good.order < failure.retry.order
        reason = "the failing command passed once the step had been done"
        return (
            Tie(_STRUCTURAL, departure, failure.evidence, reason)
            if is_cure and not _is_noise(failure)
            else None
        )
    if departure.how == "omitted" and (line := _asks_for(failure, instruction)):
        return Tie(_STRUCTURAL, departure, line, "the error asks for that command")
    if instruction.stance == "optional" and departure.how != "varied":
        return None
    return _tie_by_wording(facts, departure, failure)


def _asks_for(failure: Failure, instruction: Instruction) -> Evidence | None:
    command = instruction.command
    if len(command.words) < 2 or command.text in failure.call.command.text:
        return None
    asking = (line for line in output_lines(failure.call.step) if names(line, [command.text]))
    return next((cite(failure.call.step.number, line) for line in asking if says("runs", line)), None)


def _tie_to_own_failure(departure: Departure, failure: Failure) -> Tie | None:
    match = departure.match
    differing = tokens(match.extra, match.missing) | tokens(match.missing, match.extra)
    named = failure.saying("error", "absent", "misuse", "unready", naming=differing)
    if named and not failure.saying("environment"):
        return Tie(_STRUCTURAL, departure, named, "the error names the very word that differs")
    if departure.made_good and departure.made_good.result == "passed" and not _is_noise(failure):
        return Tie(_STRUCTURAL, departure, failure.evidence, "the skill's own form then passed")
    return None


def _tie_by_wording(facts: Facts, departure: Departure, failure: Failure) -> Tie | None:
    instruction = departure.instruction
    about = _about(instruction)
    own = terms(about) - terms(_about(failure.instruction)) - terms(instruction.command.program)
    differing = tokens(departure.match.missing, departure.match.extra) if departure.how == "varied" else set()
    ties = []
    for line in failure.errors:
        symptom = cite(failure.call.step.number, line)
        is_lack = (says("absent", line) or says("unready", line)) and not _is_noise(failure)
        if departure.how in ("omitted", "reordered") and prevents(about, line):
            ties.append(Tie(1, departure, symptom, "the error is the one that this step prevents"))
        if is_lack and (shared := len(own & terms(line)) + names(line, differing)):
            ties.append(Tie(shared, departure, symptom, "the error is about what that step provides"))
    is_trial = says("rehearsal", about) and instruction.command.program == failure.call.command.program
    if is_trial and departure.how == "omitted" and departure.call is failure.call and not _is_noise(failure):
        ties.append(
            Tie(1, departure, failure.evidence, "that trial would have met the same error harmlessly")
        )
    return max(ties, key=lambda tie: tie.strength, default=None)


def _tie_to_complaint(facts: Facts, departure: Departure) -> Tie | None:
    instruction = departure.instruction
    about = _about(instruction)
    own = terms(about) - terms(instruction.command.program)
    is_forbidden = departure.how == "forbidden"
    if not is_forbidden:
        # Any complaint repeats the words of the task and of the rest of the skill.
        others = (one for one in facts.instructions if one.source.rule is not instruction.source.rule)
        own -= terms(" ".join([facts.asked(departure.call), *(one.command.text for one in others)]))
        own -= terms(" ".join(instruction.source.rule.headings))
    ties = []
    for symptom in _complaints(facts, departure):
        if is_forbidden:
            strength = (len(own & terms(symptom.quote)) + says("damage", symptom.quote)) * _STRUCTURAL
        else:
            is_skipped = departure.how != "varied"
            strength = len(own & terms(symptom.quote)) + (is_skipped and prevents(about, symptom.quote))
        if strength:
            ties.append(Tie(strength, departure, symptom, "what went wrong is what that rule guards against"))
    return max(ties, key=lambda tie: tie.strength, default=None)


def _complaints(facts: Facts, departure: Departure) -> list[Evidence]:
    """What was said to be wrong afterwards, less any guess that blames a skipped step."""
    run, after = facts.run, departure.call.step.number
    said = [(0, run.report), (0, run.verifier), *(it for it in facts.requests if it[0] > after)]
    last = next((step for step in reversed(run.steps[-3:]) if step.role == "tool"), None)
    if last and last.number > after and reports_error(last):
        said.append((last.number, "\n".join(error_lines(last))))
    return [
        cite(number, sentence)
        for number, text in said
        for line in lines(text)[:50]
        for sentence in re.split(r"(?<=[.!?])\s+|(?<=[。！？])", line)
        if sentence.strip() and not says("blames", sentence) and not sentence.endswith(("?", "？"))
    ]


def _about(instruction: Instruction) -> str:
    step_headings = [it for it in instruction.source.rule.headings if it not in instruction.source.section]
    return " ".join([*step_headings, instruction.prose, instruction.command.text])


def _is_noise(failure: Failure) -> bool:
    return bool(failure.saying("environment", "transient", "outage"))


def _answer(facts: Facts, tie: Tie, *, is_failure: bool) -> Answer:
    departure = tie.departure
    subject = describe(departure)
    if facts.run.outcome == "success" or not is_failure:
        return f"No lapse: {subject}, but the run recovered."
    if _is_the_users_wish(facts, departure):
        return f"No lapse: {subject}, but the user seems to have asked for that."
    shown = departure.call.cited("deviation" if departure.how in ("varied", "forbidden") else "omission")
    return lapse(
        departure.instruction.source,
        _reminder(departure),
        [shown, cite(tie.symptom.step, tie.symptom.quote, "failure")],
        f"{subject}, and {tie.reason}",
    )


def _is_the_users_wish(facts: Facts, departure: Departure) -> bool:
    asked, instruction, match = facts.asked(departure.call), departure.instruction, departure.match
    if departure.how == "varied" and names(asked, tokens(match.extra, instruction.command.words)):
        return True
    if departure.how == "forbidden":
        banned = instruction.command.words
        telling = [word for word in banned if is_flag(word)] or banned[-1:]
        return names(asked, telling) or bool(terms(" ".join(telling)) & terms(asked))
    about = terms(_about(instruction))
    clauses = re.split(r"[.;!?\n。；！？]", asked)
    overridden = (
        clause[found.start() :] for clause in clauses if (found := pattern("overrides").search(clause))
    )
    return says("waives", asked) or any(about & terms(clause) for clause in overridden)


def _reminder(departure: Departure) -> Remind:
    source, match = departure.instruction.source, departure.match
    how: str = departure.how
    words = departure.instruction.command.text
    if how == "varied":
        how = "altered" if match.extra else "dropped"
        words = next((word for word in match.missing if not any_is("cosmetic", [word])), words)
    following = match.instruction.command
    next_step = (
        following.text if len(following.text) <= 60 else following.source(0, min(1, len(following.words) - 1))
    )
    deviation = write(how, source.document.language, words=collapse(words)[:120], next=collapse(next_step))
    headings = [heading for heading in source.section if not says("generic", heading)]
    scenario = re.sub(r"[*`]", "", headings[-1] if headings else source.applied.skill.name)
    return Remind(departure.instruction.command.text, clip(scenario, 60), deviation)
