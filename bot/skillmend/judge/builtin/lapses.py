"""From a departure that is tied to the failure, to its reminder."""

import re
from collections.abc import Iterable
from dataclasses import replace

from skillmend.judge.builtin import ties
from skillmend.judge.builtin.answers import Answer, signal
from skillmend.judge.builtin.calls import output_lines
from skillmend.judge.builtin.departures import Departure
from skillmend.judge.builtin.facts import Facts, Failure
from skillmend.judge.builtin.instructions import Source
from skillmend.judge.builtin.wording import any_is, names, pattern, says, terms, tokens, write
from skillmend.judge.shell import Command, is_flag
from skillmend.signal import Kind, Remind
from skillmend.skill.reminder import MAX_LENGTHS
from skillmend.text import clip, collapse

_MAX_SKIPS = 2
_SUBCOMMAND = re.compile(r"[a-z][\w:-]*|\S+\.(?:py|sh|m?js|ts|rb|pl)", re.ASCII)


def departed(facts: Facts, failure: Failure) -> Answer | None:
    """The lapse that a failure of one of the skill's commands goes back to."""
    outcome = facts.run.outcome
    tries = facts.attempts[failure.instruction]
    later = [call for call, match in tries if match.followed and call.order > failure.call.order]
    # Once a slip is put right, whatever fails next has another cause.
    is_mended = failure.retry or (later and (later[-1].result == "passed" or not failure.match.followed))
    is_failure = not is_mended and (outcome == "failure" if outcome else facts.is_final(failure))
    return _answer(facts, ties.to_failure(facts, failure), is_failure=is_failure)


def departed_unnoticed(facts: Facts) -> Answer | None:
    """The lapse behind a failed run in which no command of the skill reported it."""
    stops = [
        failure.call.order
        for failure in facts.failures
        if facts.is_final(failure) and facts.attempts[failure.instruction][-1][0].result != "passed"
    ]
    # A run that leaves out many steps had another job.
    is_same_job = sum(departure.how == "omitted" for departure in facts.departures) <= _MAX_SKIPS

    def may_explain(departure: Departure) -> bool:
        instruction = departure.instruction
        if departure.how == "forbidden":
            return departure.call.result == "passed" and all(stop < departure.call.order for stop in stops)
        # Commands that merely stand together may be a list of examples.
        is_asked = says("insistent", instruction.prose) or says("ahead", instruction.prose)
        is_next = departure.made_good or (instruction.previous and facts.attempts[instruction.previous])
        is_due = bool(instruction.source.is_step or instruction.triggers or is_asked or is_next)
        return not stops and (is_same_job and is_due if departure.is_skip else not departure.made_good)

    suspects = (one for one in facts.departures if not one.instruction.only_looks and may_explain(one))
    return _answer(facts, (tie for one in suspects for tie in ties.to_complaint(facts, one)), is_failure=True)


def _answer(facts: Facts, found: Iterable[ties.Tie], *, is_failure: bool) -> Answer | None:
    tie = max(found, key=lambda tie: tie.strength, default=None)
    if tie is None or (tie.strength <= ties.LIKELY and not is_failure):
        return None
    departure = tie.departure
    if not is_failure:
        return f"No lapse: {departure}, but the run recovered."
    if _is_the_users_wish(facts, departure):
        return f"No lapse: {departure}, but the user seems to have asked for that."
    if departure.is_skip and _was_done_otherwise(facts, departure):
        return f"No lapse: {departure}, but the user or a script seems to have done it."
    shown = departure.call.cited("omission" if departure.is_skip and not departure.made_good else "deviation")
    source, quote = _broken_rule(departure)
    why = write(tie.reason, source.document.language, departure=departure.described(source.document.language))
    return signal(Kind.EXECUTION_LAPSE, source, _reminder(departure, quote), [shown, tie.symptom], why)


def _broken_rule(departure: Departure) -> tuple[Source, str]:
    """The rule and its words. The folder may be set by another rule than the command's."""
    source, place = departure.instruction.source, departure.instruction.place
    if departure.how == "elsewhere" and place and place.rule is not source.rule:
        return replace(source, rule=place.rule), place.rule.text
    return source, departure.instruction.command.text


def _was_done_otherwise(facts: Facts, departure: Departure) -> bool:
    """A script may echo what it runs."""
    earlier = (it for it in facts.timeline.before(departure.call.step) if it.is_shell and not it.shows_skill)
    echoed = {line.lstrip(">+$ ") for step in earlier for line in output_lines(step)}
    said = f"{facts.timeline.asked(departure.call)}\n{facts.run.report}"
    return departure.instruction.command.text in echoed or says("done_before", said)


def _is_the_users_wish(facts: Facts, departure: Departure) -> bool:
    asked, instruction = facts.timeline.asked(departure.call), departure.instruction
    words = instruction.command.words
    if departure.how == "forbidden":
        telling = [word for word in words if is_flag(word)] or words[-1:]
        return names(asked, telling) or bool(terms(" ".join(telling)) & terms(asked))
    # What fills a placeholder comes from the task in any case.
    given = [*words, *departure.match.values.values()]
    if departure.how == "varied" and names(asked, tokens(departure.match.extra, given)):
        return True
    if departure.how == "unfinished" and any(says("stops", text) for _, text in facts.timeline.requests):
        return True
    clauses = re.split(r"[.;!?\n。；！？]", asked)
    overridden = (it[found.start() :] for it in clauses if (found := pattern("overrides").search(it)))
    return says("waives", asked) or any(terms(instruction.about) & terms(clause) for clause in overridden)


def _reminder(departure: Departure, quote: str) -> Remind:
    """Only the skill's own words go into it, so it cannot bring in a rule or a value of this run."""
    instruction, match = departure.instruction, departure.match
    source, following = instruction.source, match.instruction.command
    slip: str = departure.how
    words = instruction.command.text
    if slip == "varied":
        slip = "altered" if match.extra else "dropped"
        words = next(word for word in match.missing if not any_is("cosmetic", [word]))
    step = _name(following, instruction.command)
    deviation = write(f"slip-{slip}", source.document.language, words=collapse(words), next=collapse(step))
    headings = [heading for heading in source.section if not says("generic", heading)]
    scenario = re.sub(r"[*`]", "", headings[-1] if headings else source.applied.skill.name)
    return Remind(quote, clip(scenario, MAX_LENGTHS["scenario"]), deviation)


def _name(command: Command, other: Command) -> str:
    """The program with its subcommand or script, which outlast a fix to a flag or a value."""
    words = command.words
    # Variables and a time limit may stand before the program.
    first = last = next((at for at, word in enumerate(words) if "=" not in word), 0)
    if len(words) > first + 2 and says("limit", words[first]) and words[first + 1][:1].isdigit():
        first = last = first + 2
    while last + 1 < len(words) and _SUBCOMMAND.fullmatch(words[last + 1]):
        last += 1
        if not says("runs", words[last]) and words[: last + 1] != other.words[: last + 1]:
            break
    return command.source(first, last)
