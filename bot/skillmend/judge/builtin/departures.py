"""Where the run left the skill: a step varied, omitted or done late, or a forbidden command."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Literal, NamedTuple

from skillmend.judge.builtin.calls import Call, commands_in
from skillmend.judge.builtin.instructions import Instruction
from skillmend.judge.builtin.match import Match
from skillmend.judge.builtin.timeline import edits
from skillmend.judge.builtin.wording import any_is, code, names, write
from skillmend.judge.shell import is_flag
from skillmend.run.model import Run
from skillmend.text import Language, code_spans

Attempt = tuple[Call, Match]
Attempts = Mapping[Instruction, list[Attempt]]


class Departure(NamedTuple):
    how: Literal["omitted", "unfinished", "reordered", "varied", "elsewhere", "forbidden"]
    instruction: Instruction
    call: Call
    """The call that departs, or the one with which the agent went past the instruction."""
    match: Match
    """What the agent was attempting."""
    made_good: Call | None = None
    """The later call that did follow the instruction."""

    @property
    def is_skip(self) -> bool:
        return self.how in ("omitted", "unfinished", "reordered")

    def described(self, language: Language, aside: str = "") -> str:
        rule, call = code(self.instruction.command.text) + aside, code(self.call.command.text)
        return write(self.how, language, rule=rule, call=call, step=str(self.call.step.number))

    def __str__(self) -> str:
        return self.described("en", f" ({self.instruction.source})")


def departures(run: Run, attempts: Attempts) -> list[Departure]:
    tried = {instruction: calls for instruction, calls in attempts.items() if calls}
    found = (_departure(run, it, tried) or _unfinished(run, it, attempts) for it in attempts)
    known = [one for one in found if one and one.call.step.number > one.instruction.source.read_at]
    # A call that jumps many steps, all of them done later, was only a look ahead.
    jumps = Counter(one.call for one in known if one.how == "reordered")
    return [one for one in known if one.how != "reordered" or jumps[one.call] <= 2]


def _departure(run: Run, instruction: Instruction, tried: Attempts) -> Departure | None:
    attempts = tried.get(instruction, [])
    if instruction.stance == "forbidden":
        return next((Departure("forbidden", instruction, *it) for it in attempts if _breaks(*it)), None)
    followed = next((call for call, match in attempts if match.followed), None)
    varied = [it for it in attempts if (not followed or it[0].order < followed.order) and _departs(*it)]
    if varied:
        return Departure("varied", instruction, *max(varied, key=lambda it: it[1].closeness), followed)
    since = _triggered_at(run, instruction)
    if instruction.stance == "optional" and not since:
        return None
    due = [call for call, _ in attempts if call.step.number >= since]
    past = min(_calls_past(instruction, tried, since), key=lambda it: it[0].order, default=None)
    if not past or (due and due[0].order < past[0].order) or _may_have_run(run, instruction, past[0], since):
        return None
    followed = next((call for call in due if call.follows(instruction)), None)
    return Departure("reordered" if followed else "omitted", instruction, *past, followed)


def _triggered_at(run: Run, instruction: Instruction) -> int:
    """The step that first changed a file for which the rule asks for its command, or 0."""
    paths = re.compile("|".join(map(re.escape, instruction.triggers)))
    steps = run.steps if instruction.triggers else ()
    return next((step.number for step in steps if step.mentions(paths) and edits(step)), 0)


def _calls_past(instruction: Instruction, tried: Attempts, since: int) -> Iterator[Attempt]:
    """The calls, once the rule was known and due, that were meant as a later step."""
    for later, attempts in tried.items():
        if later.only_looks or later.command.is_builtin or later is instruction:
            continue
        is_later = instruction.precedes(later)
        for call, match in attempts if is_later or since else ():
            is_meant = match in call.matches[:1] and (match.followed or _departs(call, match))
            is_past = call.result != "passed" or (is_later and later.advances)
            if is_meant and is_past and call.step.number > max(since, instruction.source.read_at):
                yield call, match
                break


def _unfinished(run: Run, instruction: Instruction, attempts: Attempts) -> Departure | None:
    """The step before passed, and the agent stopped there."""
    previous = instruction.previous
    if instruction.stance != "required" or attempts[instruction] or not previous or not attempts[previous]:
        return None
    call, match = attempts[previous][-1]
    is_due = call.result == "passed" and not previous.only_looks and not _may_have_run(run, instruction, None)
    return Departure("unfinished", instruction, call, match) if is_due else None


def _may_have_run(run: Run, instruction: Instruction, before: Call | None, since: int = 0) -> bool:
    """Whether an earlier call holds the instruction's words, in whatever form."""
    command = instruction.command
    words = command.words[1:] if command.is_builtin else command.words
    literals = [word.removeprefix("./") for word in words if re.fullmatch(r"[\w./=:-]+", word)]
    longest = re.compile(re.escape(max(literals, key=len, default="")))
    steps = (step for step in run.steps if step.is_shell and step.number >= since and step.mentions(longest))
    return any(
        all(names(other.text, [word]) for word in literals) and not any_is("probe", other.words)
        for step in takewhile(lambda step: before is None or step.number <= before.step.number, steps)
        for index, other in enumerate(commands_in(step))
        if before is None or (step.number, index) < before.order
    )


def _breaks(call: Call, match: Match) -> bool:
    """If the skill also prescribes the forbidden words, the prohibition has a scope that only prose gives."""
    prose, banned = match.instruction.prose, set(match.instruction.command.words)
    # A short flag means something else to each program: it is about the one in its rule, else the skill's.
    if re.match(r"-\w", match.instruction.command.text) and not names(prose, [call.command.program]):
        is_general = all(" " not in span for span in code_spans(prose))
        if not (is_general and call.matches):
            return False
    return names(match.instruction.source.document.source, [call.command.program]) and not any(
        banned <= set(it.instruction.command.words) or not (it.extra or it.missing) for it in call.matches
    )


def _departs(call: Call, match: Match) -> bool:
    """Free text, verbosity and a flag's short form make no departure. Nor does an example's value."""
    missing = [word for word in match.missing if not any_is("cosmetic", [word]) and " " not in word]
    missing = [word for word in missing if not (word[:2] == "--" and word[1:3] in match.extra)]
    is_literal = match.instruction.source.is_step or call.result == "failed"
    if match.instruction.stance == "required" and is_literal:
        return bool(missing)
    mistyped = [] if match.instruction.is_example else match.mistyped
    return any(is_flag(word) or "=" in word or word in mistyped for word in missing)
