"""Where the run left the skill: a step varied, omitted or done late, or a forbidden command."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Literal, NamedTuple

from skillmend.judge.builtin.calls import Call, commands_in
from skillmend.judge.builtin.instructions import Instruction
from skillmend.judge.builtin.match import Match, is_near
from skillmend.judge.builtin.shell import is_flag
from skillmend.judge.builtin.wording import any_is, code, names, says
from skillmend.run.model import Run
from skillmend.text import code_spans

Attempt = tuple[Call, Match]
Attempts = Mapping[Instruction, list[Attempt]]

_DESCRIPTIONS = {
    "omitted": "was not run before {} at step {}",
    "unfinished": "was not run after {} at step {}",
    "reordered": "was run only after {} at step {}",
    "varied": "was run as {} at step {}",
    "elsewhere": "was run after {} at step {}, not from the root",
    "forbidden": "is forbidden, yet the agent ran {} at step {}",
}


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

    def __str__(self) -> str:
        how = _DESCRIPTIONS[self.how].format(code(self.call.command.text), self.call.step.number)
        return f"{code(self.instruction.command.text)} ({self.instruction.source}) {how}"


def departures(run: Run, attempts: Attempts) -> list[Departure]:
    tried = {instruction: calls for instruction, calls in attempts.items() if calls}
    found = (
        _departure(run, instruction, tried) or _unfinished(run, instruction, attempts)
        for instruction in attempts
    )
    known = [one for one in found if one and one.call.step.number > one.instruction.source.read_at]
    # A call that jumps many steps, all of them done later, was only a look ahead.
    jumps = Counter(one.call for one in known if one.how == "reordered")
    return [one for one in known if one.how != "reordered" or jumps[one.call] <= 2]


def _departure(run: Run, instruction: Instruction, tried: Attempts) -> Departure | None:
    attempts = tried.get(instruction, [])
    if instruction.stance == "forbidden":
        return next((Departure("forbidden", instruction, *it) for it in attempts if _breaks(*it)), None)
    followed = next((call for call, match in attempts if match.followed), None)
    varied = [it for it in attempts if (not followed or it[0].order < followed.order) and _departs(it[1])]
    if varied:
        return Departure("varied", instruction, *max(varied, key=lambda it: it[1].closeness), followed)
    if instruction.stance == "optional" and not _is_triggered(run, instruction):
        return None
    past = min(_calls_past(instruction, tried), key=lambda it: it[0].order, default=None)
    if (
        not past
        or (attempts and attempts[0][0].order < past[0].order)
        or _may_have_run(run, instruction, past[0])
    ):
        return None
    return Departure("reordered" if followed else "omitted", instruction, *past, followed)


def _is_triggered(run: Run, instruction: Instruction) -> bool:
    paths = "|".join(map(re.escape, instruction.triggers))
    if not paths or not says("if_changed", instruction.prose):
        return False
    return any(step.writes and step.mentions(re.compile(paths)) for step in run.steps)


def _calls_past(instruction: Instruction, tried: Attempts) -> Iterator[Attempt]:
    """For each later step, the first call after reading the rule that was meant as that step."""
    for later, attempts in tried.items():
        is_step = not later.only_looks and not later.command.is_builtin and instruction.precedes(later)
        for call, match in attempts if is_step else ():
            is_meant = match is call.matches[0] and (match.followed or _departs(match))
            if (
                is_meant
                and (later.advances or call.result != "passed")
                and call.step.number > instruction.source.read_at
            ):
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


def _may_have_run(run: Run, instruction: Instruction, before: Call | None) -> bool:
    """Whether an earlier call holds the instruction's words, in whatever form."""
    command = instruction.command
    words = command.words[1:] if command.is_builtin else command.words
    literals = [word.removeprefix("./") for word in words if re.fullmatch(r"[\w./=:-]+", word)]
    longest = re.compile(re.escape(max(literals, key=len, default="")))
    steps = (step for step in run.steps if step.is_shell and step.mentions(longest))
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
    return not any(
        banned <= set(it.instruction.command.words) or not (it.extra or it.missing) for it in call.matches
    )


def _departs(match: Match) -> bool:
    """Free text, verbosity and a flag's short form make no departure. Nor, outside a step, does a value."""
    missing = [word for word in match.missing if not any_is("cosmetic", [word]) and " " not in word]
    missing = [word for word in missing if not (word[:2] == "--" and word[1:3] in match.extra)]
    if match.instruction.source.is_step and match.instruction.stance == "required":
        return bool(missing)
    mistyped = (word for word in missing for other in match.extra if "/" in word and is_near(word, other))
    return any(is_flag(word) or "=" in word for word in missing) or any(mistyped)
