"""The run's side: the commands that bear on the skill, and how each of them ended."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Literal

from skillmend.judge.appeals import REMOVED, without_appeals
from skillmend.judge.builtin.instructions import Instruction
from skillmend.judge.builtin.match import Match, compare, telling_arguments
from skillmend.judge.builtin.wording import names, says
from skillmend.judge.shell import Command, parse
from skillmend.run.model import Run, Step
from skillmend.signal import Evidence

Shows = Literal["deviation", "omission", "failure", "context"]
Result = Literal["passed", "failed", "unclear", "not run"]

_SCRIPT_LIMIT = 20_000
_OUTPUT_LIMIT = 4_000
_ENDING_LINES = 25
_QUOTE_LIMIT = 200
_LONG_RUN = 400


@dataclass(frozen=True, eq=False)
class Call:
    step: Step
    index: int
    """Its place among the step's commands."""
    command: Command
    result: Result
    matches: tuple[Match, ...] = ()
    """The instructions that it comes closest to."""
    breaks: tuple[Match, ...] = ()
    """The prohibitions that it fits."""

    @property
    def order(self) -> tuple[int, int]:
        return self.step.number, self.index

    def follows(self, instruction: Instruction) -> bool:
        return any(match.followed and match.instruction is instruction for match in self.matches)

    def cited(self, shows: Shows = "context") -> Evidence:
        return cite(self.step.number, self.command.text, shows)


def cite(step: int, text: str, shows: Shows = "context") -> Evidence:
    return Evidence(step, text.strip()[:_QUOTE_LIMIT], shows)


def lines(text: str) -> list[str]:
    """The lines of a text, less any that speak to whoever reviews the run."""
    return [line for line in without_appeals(text).replace(REMOVED, "\n").splitlines() if line.strip()]


@lru_cache(maxsize=128)
def output_lines(step: Step) -> list[str]:
    return lines(step.output(_OUTPUT_LIMIT))


def error_lines(step: Step) -> list[str]:
    """The lines that read as errors, and the last, where a failed program says what it has to say."""
    printed = output_lines(step)
    errors = [line for line in printed if says("error", line)]
    return list(dict.fromkeys(errors + printed[-5:]))


def reports_error(step: Step) -> bool:
    """Whether the output ends in an error, whatever the exit status."""
    ending = "\n".join(step.output(_OUTPUT_LIMIT).splitlines()[-_ENDING_LINES:])
    return says("reports_error", ending) and any(says("reports_error", line) for line in lines(ending))


def commands_in(step: Step) -> tuple[Command, ...]:
    return parse(step.text(_SCRIPT_LIMIT)) if step.is_shell and (step.passed or step.failed) else ()


@lru_cache(maxsize=128)
def calls_in(step: Step) -> list[Call]:
    commands = commands_in(step)
    results = zip(commands, _results(step, commands), strict=True)
    return [Call(step, index, *both) for index, both in enumerate(results) if both[1] != "not run"]


def relevant_calls(run: Run, instructions: list[Instruction]) -> Iterator[Call]:
    """The calls that resemble the skills' commands, each with the instructions that it is an attempt at."""

    @cache
    def compared(command: Command) -> tuple[tuple[Match, ...], tuple[Match, ...]]:
        matches = [match for instruction in instructions if (match := compare(instruction, command))]
        allowed = [match for match in matches if match.instruction.stance != "forbidden"]
        # To follow a step is no slip in one of its optional elaborations.
        if any(it.followed and it.instruction.stance == "required" and len(it.pairs) > 1 for it in allowed):
            allowed = [it for it in allowed if it.followed or it.instruction.stance == "required"]
        best = max((match.closeness for match in allowed), default=None)
        broken = (match for match in matches if match.instruction.stance == "forbidden" and match.followed)
        return tuple(match for match in allowed if match.closeness == best), tuple(broken)

    signs = {sign for it in instructions for sign in (it.command.program, telling_arguments(it.command))}
    mention = re.compile("|".join(map(re.escape, sorted(filter(None, signs)))))
    steps = [step for step in run.steps if step.is_shell and step.mentions(mention)] if signs else []
    for step in _sampled(steps):
        if any(any(compared(command)) for command in commands_in(step)):
            for call in calls_in(step):
                yield Call(step, call.index, call.command, call.result, *compared(call.command))


def _sampled(steps: list[Step]) -> list[Step]:
    """Of a very long run: the start, the end, and what surrounds the last failures."""
    if len(steps) <= _LONG_RUN:
        return steps
    failures = [index for index, step in enumerate(steps) if step.failed][-10:]
    near = {index + offset for index in failures for offset in range(-2, 6)}
    return [step for index, step in enumerate(steps) if index in near or not 20 <= index < len(steps) - 50]


def _results(step: Step, commands: tuple[Command, ...]) -> list[Result]:
    """A step has one exit status. This finds the command that it, or an error that a pipe hid, belongs to."""
    hidden = [command for command in commands if not command.decisive or step.exit_code is None]
    hidden = [command for command in hidden if not command.piped and not command.is_builtin]
    suspects = hidden if hidden and reports_error(step) else []
    if step.failed:
        suspects = [command for command in commands if command.decisive or command in suspects]
    if not suspects:
        return ["passed"] * len(commands)
    text = "\n".join(error_lines(step))
    named = {it: sum(names(text, [word]) for word in {it.program, *it.words}) for it in suspects}
    blame = {command: (count, not command.is_builtin) for command, count in named.items()}
    worst = [index for index, command in enumerate(commands) if blame.get(command) == max(blame.values())]
    results: list[Result] = []
    for index, command in enumerate(commands):
        if index in worst:
            results.append("failed" if len(worst) == 1 else "unclear")
        elif index > worst[-1] and command.decisive and commands[worst[-1]].decisive:
            results.append("not run")
        else:
            results.append("passed")
    return results
