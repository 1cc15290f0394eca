"""The two sides aligned: which of the skill's commands failed, and where the run departed from them."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from skillmend.judge.builtin.calls import (
    Call,
    calls_in,
    cite,
    error_lines,
    lines,
    output_lines,
    relevant_calls,
)
from skillmend.judge.builtin.instructions import Instruction, instructions
from skillmend.judge.builtin.match import Match, is_near, is_placeholder
from skillmend.judge.builtin.shell import is_flag
from skillmend.judge.builtin.wording import any_is, names, says
from skillmend.judge.case import Case
from skillmend.run.model import Step
from skillmend.signal import Evidence

_MAX_FAILURES = 20
_REACH = 30
"""How many steps after a failure may still be about it."""


@dataclass(eq=False)
class Failure:
    """One of the skill's commands, as the agent typed it, from its first failure until it passed."""

    call: Call
    passed_before: bool
    attempts: int = 1
    retry: Call | None = None
    """The same command, passing."""

    @property
    def match(self) -> Match:
        return min(self.call.matches, key=lambda match: match.instruction.stance != "required")

    @property
    def instruction(self) -> Instruction:
        return self.match.instruction

    @cached_property
    def errors(self) -> list[str]:
        return error_lines(self.call.step)

    def saying(self, *kinds: str, naming: Sequence[str] | set[str] | None = None) -> Evidence | None:
        """The first line of the error that is of one of these kinds, and that names one of these words."""
        for line in self.errors:
            if any(says(kind, line) for kind in kinds) and (naming is None or names(line, naming)):
                return cite(self.call.step.number, line, "failure")
        return None

    @property
    def evidence(self) -> Evidence:
        """The most telling line of the error: the first with a message, else the last."""
        telling = (line for line in self.errors if says("error", line) and not line.rstrip().endswith(":"))
        return cite(
            self.call.step.number, next(telling, [self.call.command.text, *self.errors][-1]), "failure"
        )


class Departure(NamedTuple):
    how: Literal["omitted", "unfinished", "reordered", "varied", "forbidden"]
    instruction: Instruction
    call: Call
    """The varied or forbidden call, or the one with which the agent went past the instruction."""
    match: Match
    """What that call was an attempt at."""
    made_good: Call | None = None
    """The later call that did follow the instruction."""


class Facts:
    def __init__(self, case: Case) -> None:
        self.case = case
        self.run = case.run
        self.instructions = instructions(case.skills)
        self.calls = list(relevant_calls(self.run, self.instructions))
        self.attempts: dict[Instruction, list[tuple[Call, Match]]] = {one: [] for one in self.instructions}
        for call in self.calls:
            for match in (*call.matches, *call.breaks):
                self.attempts[match.instruction].append((call, match))
        self.failures = self._failures()[-_MAX_FAILURES:]

    @cached_property
    def departures(self) -> list[Departure]:
        found = (self._departure(instruction) for instruction in self.instructions)
        known = [one for one in found if one and one.call.step.number > one.instruction.source.read_at]
        # A call that jumps many steps, all of them done later, was only a look ahead.
        jumps = Counter(one.call for one in known if one.how == "reordered")
        return [one for one in known if one.how != "reordered" or jumps[one.call] <= 2]

    @cached_property
    def requests(self) -> list[tuple[int, str]]:
        """What the user said, by step."""
        turns = [step for step in self.run.steps if step.role == "user"]
        return [(step.number, "\n".join(lines(step.text(4000)))) for step in turns[:1] + turns[1:][-_REACH:]]

    def asked(self, before: Call) -> str:
        return "\n".join(text for number, text in self.requests if number < before.step.number)

    def steps_after(self, call: Call, until: Call | None = None) -> Sequence[Step]:
        """The steps within reach that follow the call, up to and including that of another."""
        start = bisect_right(self.run.steps, call.step.number, key=lambda step: step.number)
        steps = self.run.steps[start : start + _REACH]
        return [step for step in steps if until is None or step.number <= until.step.number]

    def steps_before(self, call: Call) -> Sequence[Step]:
        end = bisect_right(self.run.steps, call.step.number - 1, key=lambda step: step.number)
        return self.run.steps[max(0, end - _REACH) : end]

    def calls_between(self, first: Call, last: Call | None = None) -> list[Call]:
        """Of any program, unlike `calls`. A `cd` or the like that led up to the first call is left out."""
        repeated = {call.command.words for call in calls_in(first.step) if call.index < first.index}
        return [
            call
            for step in self.steps_after(first, last)
            for call in calls_in(step)
            if call.command.words not in repeated and (last is None or call.order < last.order)
        ]

    def matches(self, call: Call) -> tuple[Match, ...]:
        """The instructions that one of `calls_between` is an attempt at."""
        at = bisect_right(self.calls, call.order, key=lambda known: known.order) - 1
        return self.calls[at].matches if at >= 0 and self.calls[at].order == call.order else ()

    def read_between(self, first: Call, last: Call) -> list[Evidence]:
        """The lines of output from which the agent may have learned what to do."""
        steps = [step for step in (first.step, *self.steps_after(first, last)) if step is not last.step]
        return [cite(step.number, line) for step in steps for line in output_lines(step)]

    def changes(self, first: Call, last: Call) -> list[int]:
        """The steps between two calls that may have changed what the second one meets."""
        steps = self.steps_after(first, last)
        changed = {step.number for step in steps if step.writes or step.role == "user"}
        changed |= {call.step.number for call in self.calls_between(first, last) if _acts(call, last)}
        return sorted(changed if last.step in steps else {*changed, last.step.number})

    def is_final(self, failure: Failure) -> bool:
        """Whether the run never got past the failure, to the same step or a later one."""
        position = failure.instruction.position
        return not any(
            call.result == "passed" and match.followed and call.order > failure.call.order
            for instruction in self.instructions[position:]
            if instruction is failure.instruction or _is_later_step(failure.instruction, instruction)
            for call, match in self.attempts[instruction][-1:]
        )

    def _failures(self) -> list[Failure]:
        failures: list[Failure] = []
        unresolved: dict[tuple[str, ...], Failure] = {}
        passed = set()
        for call in self.calls:
            words = call.command.words
            if call.result == "passed":
                passed.add(words)
                if words in unresolved:
                    unresolved.pop(words).retry = call
            elif words in unresolved:
                unresolved[words].attempts += 1
            elif failures and failures[-1].call.step is call.step:
                continue
            elif any(call.step.number > match.instruction.source.read_at for match in call.matches):
                unresolved[words] = Failure(call, words in passed)
                failures.append(unresolved[words])
        return failures

    def _departure(self, instruction: Instruction) -> Departure | None:
        attempts = self.attempts[instruction]
        if instruction.stance == "forbidden":
            return next((Departure("forbidden", instruction, *it) for it in attempts if _breaks(*it)), None)
        followed = next((call for call, match in attempts if match.followed), None)
        varied = [it for it in attempts if _departs(it[1]) and (not followed or it[0].order < followed.order)]
        if varied:
            return Departure("varied", instruction, *max(varied, key=lambda it: it[1].closeness), followed)
        past = min(self._calls_past(instruction), key=lambda it: it[0].order, default=None)
        if past and not self._may_have_run(instruction, past[0]):
            return Departure("reordered" if followed else "omitted", instruction, *past, followed)
        last = self._call_short_of(instruction) if not past and not attempts else None
        return Departure("unfinished", instruction, *last) if last else None

    def _calls_past(self, instruction: Instruction) -> Iterator[tuple[Call, Match]]:
        """For each later step, the first call after reading the rule that was meant as that step."""
        for later in self.instructions:
            for call, match in self.attempts[later] if _is_later_step(instruction, later) else ():
                is_meant = match is call.matches[0] and (match.followed or _departs(match))
                if is_meant and call.step.number > instruction.source.read_at and not later.only_looks:
                    yield call, match
                    break

    def _call_short_of(self, instruction: Instruction) -> tuple[Call, Match] | None:
        """The last call of the step before, if that passed."""
        earlier = (
            one for one in reversed(self.instructions[: instruction.position]) if one.stance == "required"
        )
        previous = next(earlier, None)
        attempts = self.attempts[previous] if previous and _is_later_step(previous, instruction) else []
        is_due = attempts and attempts[-1][0].result == "passed"
        return attempts[-1] if is_due and not self._may_have_run(instruction, None) else None

    def _may_have_run(self, instruction: Instruction, before: Call | None) -> bool:
        """Whether an earlier call holds the instruction's operands, in whatever form."""
        command = instruction.command
        words = command.words[1:] if command.is_builtin else command.words
        literals = [word for word in words if not is_placeholder(word) and re.fullmatch(r"[\w./=:-]+", word)]
        if any(before is None or call.order < before.order for call, _ in self.attempts[instruction][:1]):
            return True
        if not literals:
            return True
        longest = re.compile(re.escape(max(literals, key=len).removeprefix("./")))
        return any(
            all(names(call.command.text, [word.removeprefix("./")]) for word in literals)
            for step in self.run.steps
            if step.is_shell
            and (before is None or step.number <= before.step.number)
            and step.mentions(longest)
            for call in calls_in(step)
            if (before is None or call.order < before.order) and not any_is("probe", call.command.words)
        )


def _acts(call: Call, last: Call) -> bool:
    """Whether a call may have changed something. One that passes in silence was run for its effect."""
    command = call.command
    if command.piped or call.result == "failed" or any_is("probe", command.words):
        return False
    if command.redirected or command.program in ("cd", "export", "source", ".") or "=" in command.words[0]:
        return True
    if len(command.words) == 2 and command.words[1].isdigit():
        return False  # A pause.
    # The output of the last call's step is that call's.
    printed = [] if call.step is last.step else output_lines(call.step)
    return not printed or any_is("changes", command.words[:3]) or says("changes", "\n".join(printed[-3:]))


def _is_later_step(one: Instruction, other: Instruction) -> bool:
    return other.stance == "required" and one.precedes(other)


def _breaks(call: Call, match: Match) -> bool:
    """A prohibition is not broken by a command that the skill also gives, word for word."""
    return not any(
        allowed.followed and not allowed.extra and allowed.closeness >= match.closeness
        for allowed in call.matches
    )


def _departs(match: Match) -> bool:
    """Outside a required step, a command's values are only examples: changing one is no departure."""
    missing = [word for word in match.missing if not any_is("cosmetic", [word]) and " " not in word]
    missing = [word for word in missing if not (word[:2] == "--" and word[1:3] in match.extra)]
    if match.instruction.source.is_step and match.instruction.stance == "required":
        return bool(missing)
    mistyped = (word for word in missing for other in match.extra if "/" in word and is_near(word, other))
    return any(map(is_flag, missing)) or any(mistyped)
