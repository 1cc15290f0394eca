"""Whether a departure from the skill explains what went wrong. One that does not is no lapse."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from skillmend.judge.builtin.calls import cite, error_lines, lines, output_lines, reports_error
from skillmend.judge.builtin.departures import Departure
from skillmend.judge.builtin.facts import Facts, Failure
from skillmend.judge.builtin.instructions import Instruction
from skillmend.judge.builtin.wording import any_is, names, prevents, says, terms, tokens
from skillmend.judge.shell import PLACEHOLDER, is_flag
from skillmend.signal import Evidence
from skillmend.text import code_spans

# Between the last two stand the ties by shared words, one point for each.
MENDED, NAMED, LIKELY = 20.0, 10.0, 0.5


class Tie(NamedTuple):
    strength: float
    departure: Departure
    symptom: Evidence

    @property
    def reason(self) -> str:
        return {MENDED: "mended", NAMED: "named", LIKELY: "likely"}.get(self.strength, "related")


def to_failure(facts: Facts, failure: Failure) -> Iterator[Tie]:
    """The ties to a failure of one of the skill's commands."""
    if not failure.retry:
        yield from _to_rules_at_hand(facts, failure)
    for departure in facts.departures:
        made_good = departure.made_good
        is_mended = made_good and made_good.order <= failure.call.order and departure.how != "reordered"
        if departure.call.order > failure.call.order or is_mended or departure.how == "unfinished":
            continue
        if departure.call is failure.call and departure.how == "varied":
            yield from _to_own_failure(facts, departure, failure)
        elif not failure.retry:
            yield from _to_error(facts, departure, failure)
        elif made_good and failure.call.order < made_good.order < failure.retry.order:
            yield Tie(MENDED, departure, failure.evidence)


def to_complaint(facts: Facts, departure: Departure) -> Iterator[Tie]:
    """The ties to what the user, the verifier or a last check said."""
    instruction = departure.instruction
    own = terms(instruction.about) - terms(instruction.command.program)
    if departure.how != "forbidden":
        # Any complaint repeats the words of the task and of the rest of the skill.
        others = (it.command.text for it in facts.instructions if it.source is not instruction.source)
        own -= terms(" ".join([facts.timeline.asked(departure.call), *instruction.source.section, *others]))
    if departure.how == "varied":
        own |= terms(" ".join(filter(is_flag, departure.match.missing)))
    done = "\n".join(output_lines(departure.call.step))
    for symptom in _complaints(facts, departure):
        shared, is_harm = len(own & terms(symptom.quote)), _tells_of_harm(symptom.quote)
        if departure.how == "forbidden" and (shared or says("damage", f"{symptom.quote}\n{done}")):
            yield Tie(NAMED - 1, departure, symptom)
        elif shared or (departure.is_skip and prevents(instruction.about, symptom.quote)):
            yield Tie(max(1, shared), departure, symptom)
        elif _is_grave_skip(facts, departure, symptom) or (is_harm and _is_sole_suspect(facts, departure)):
            yield Tie(LIKELY, departure, symptom)


def _to_rules_at_hand(facts: Facts, failure: Failure) -> Iterator[Tie]:
    """Departures that only the failure brings to light: a wrong folder, or a step for a special case."""
    instruction, call = failure.instruction, failure.call
    lack = not failure.is_noise and failure.saying("absent", "dependency")
    if lack and instruction.place and facts.is_astray(failure):
        yield Tie(LIKELY, Departure("elsewhere", instruction, call, failure.match), lack)
    for special, attempts in facts.attempts.items():
        if special.stance != "forbidden" and not attempts and (line := _asks_for(failure, special)):
            yield Tie(NAMED, Departure("omitted", special, call, failure.match), line)


def _to_own_failure(facts: Facts, departure: Departure, failure: Failure) -> Iterator[Tie]:
    match, made_good = departure.match, departure.made_good
    line = failure.naming(tokens(match.extra, match.missing) | tokens(match.missing, match.extra))
    is_slip = bool(match.mistyped) or not (match.extra or facts.timeline.has_own_work(failure.call))
    if match.substituted and not facts.timeline.has_own_work(failure.call):
        # An agent that looked for the skill's program may have found it missing.
        program, earlier = departure.instruction.command.program, facts.timeline.before(failure.call.step)
        is_slip = not any(it.is_shell and names(it.text(500), [program]) for it in earlier)
    if line and not failure.saying("outage"):
        yield Tie(NAMED, departure, line)
    elif made_good and made_good.result == "passed" and not failure.is_noise:
        yield Tie(MENDED, departure, failure.evidence)
    elif is_slip and not (made_good or failure.retry or failure.is_noise or failure.saying("verdict")):
        yield Tie(LIKELY, departure, failure.evidence)


def _to_error(facts: Facts, departure: Departure, failure: Failure) -> Iterator[Tie]:
    instruction = departure.instruction
    if departure.is_skip:
        if asking := _asks_for(failure, instruction):
            yield Tie(NAMED, departure, asking)
        yield from (Tie(1, departure, it) for it in failure.errors if prevents(instruction.about, it.quote))
        lack = failure.naming(instruction.command.words[2:], "absent")
        if lack and says("installs", instruction.command.text):
            yield Tie(NAMED, departure, lack)
    has_other_cause = not failure.passed_before and facts.timeline.has_own_work(failure.call)
    if departure.how == "forbidden" and not has_other_cause and not failure.is_noise:
        yield Tie(LIKELY, departure, failure.evidence)
    # A check that finds fault with the work says nothing of the steps that led up to it.
    is_verdict = failure.saying("verdict") and not failure.saying("absent")
    if is_verdict or failure.saying("environment", "outage"):
        return
    # An error may say little, as a time limit's does. The report may say what lay behind it.
    if facts.is_final(failure) and not has_other_cause and departure.how != "forbidden":
        yield from (tie for tie in to_complaint(facts, departure) if tie.strength > LIKELY)
    if not failure.saying("transient"):
        yield from _to_lasting_error(facts, departure, failure)


def _to_lasting_error(facts: Facts, departure: Departure, failure: Failure) -> Iterator[Tie]:
    instruction, match = departure.instruction, departure.match
    own = terms(instruction.about) - terms(failure.instruction.about) - terms(instruction.command.program)
    differing = tokens(match.missing, match.extra) if departure.how == "varied" else set()
    for line in failure.errors:
        if shared := len(own & terms(line.quote)) + names(line.quote, differing):
            yield Tie(shared, departure, line)
    products = tokens(word for word in instruction.command.words[2:] if not is_flag(word))
    # The agent may have begun in a folder that the skill leaves open.
    is_move = instruction.command.program == "cd" and not PLACEHOLDER.search(instruction.command.text)
    lack = failure.saying("absent") if is_move else failure.naming(products, "absent")
    # Files that call for the step were changed, and the error is not in them.
    is_stale = any(all(path not in it.quote for it in failure.errors) for path in instruction.triggers)
    is_maker = departure.is_skip and instruction.advances and not says("tidies", instruction.about)
    is_due = not instruction.advances or says("rehearses", instruction.about) or failure.saying("absent")
    is_next = is_due and departure.call is failure.call and _feeds_next_step(departure)
    if is_next or (is_maker and (lack or is_stale)) or (differing and _is_sole_suspect(facts, departure)):
        yield Tie(LIKELY, departure, lack or failure.evidence)


def _asks_for(failure: Failure, instruction: Instruction) -> Evidence | None:
    command, step = instruction.command, failure.call.step
    if len(command.words) < 2 or command.text in failure.call.command.text:
        return None
    asking = (line for line in output_lines(step) if command.text in line and says("runs", line))
    return next((cite(step.number, line, "failure") for line in asking), None)


def _is_sole_suspect(facts: Facts, departure: Departure) -> bool:
    """Whether what the agent typed is grave enough to answer for a complaint with no word in common."""
    instruction, missing = departure.instruction, departure.match.missing
    words = instruction.command.words
    if departure.how == "varied":
        if any_is("destination", (flag for flag, value in pairwise(words) if value in missing)):
            return True
        # A rule that speaks of a flag apart from its command insists on it.
        stressed = [it for it in code_spans(instruction.prose) if it != instruction.command.text]
        dropped = [] if departure.match.extra else [word for word in missing if is_flag(word)]
        is_check = says("verifies", " ".join(dropped))
        is_grave = is_check or names(" ".join(stressed), dropped)
    else:
        is_check, is_grave = False, departure.how == "forbidden" and any(map(is_flag, words))
    # The agent's own work is the likelier cause, unless what was left out was there to check it.
    return is_grave and (is_check or not facts.timeline.has_own_work(departure.call))


def _is_grave_skip(facts: Facts, departure: Departure, symptom: Evidence) -> bool:
    """Whether the next step builds on the skipped one, and the complaint is of what the skill is for."""
    skipped, source = departure.instruction, departure.instruction.source
    if facts.timeline.has_own_work(departure.call):
        return _feeds_next_step(departure) and not skipped.advances and _tells_of_harm(symptom.quote)
    others = [it for it in facts.instructions if it.source.document is source.document]
    opening = (it.text for it in source.document.rules[: others[0].source.rule.number - 1] if not it.step)
    # The words of the task, the title or a step that was done could be in any complaint.
    given = [facts.timeline.asked(departure.call), *source.section, *(it.about for it in others)]
    following = departure.match.instruction
    is_needed = _feeds_next_step(departure) or (departure.is_skip and skipped.guards(following))
    return is_needed and bool(terms(symptom.quote) & terms(" ".join(opening)) - terms(" ".join(given)))


def _feeds_next_step(departure: Departure) -> bool:
    """Whether a skipped step works with the same program or files as the next, and is more than tidying."""
    skipped, following = departure.instruction, departure.match.instruction
    if not departure.is_skip or following.previous is not skipped:
        return False
    paths = {word for word in skipped.command.words if "/" in word} & set(following.command.words)
    is_kin = skipped.command.program == following.command.program or bool(paths)
    return is_kin and not skipped.only_looks and not says("tidies", skipped.about)


def _tells_of_harm(text: str) -> bool:
    return bool(terms(text)) and any(says(kind, text) for kind in ("error", "absent", "damage", "broken"))


def _complaints(facts: Facts, departure: Departure) -> list[Evidence]:
    """What was said to be wrong afterwards, less questions and any guess that blames a skipped step."""
    run, after = facts.run, departure.call.step.number
    turns = (it for it in facts.timeline.requests if it[0] > after and _tells_of_harm(it[1]))
    said = [(0, run.report), (0, run.verifier), *turns]
    last = next((step for step in reversed(run.steps[-3:]) if step.role == "tool"), None)
    if last and last.number > after and (last.failed or reports_error(last)):
        said.append((last.number, "\n".join(error_lines(last))))
    return [
        cite(number, sentence, "failure")
        for number, text in said
        for line in lines(text[:4000])
        for sentence in re.split(r"(?<=[.!?])\s+|(?<=[。！？])", line)
        if sentence.strip() and not says("blames", sentence) and not sentence.endswith(("?", "？"))
    ]
