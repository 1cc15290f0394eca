"""The two sides aligned: which of the skill's commands were tried, which failed, and how it ended."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from skillmend.judge.builtin.calls import Call, cite, error_lines, relevant_calls
from skillmend.judge.builtin.departures import Attempts, Departure, departures
from skillmend.judge.builtin.instructions import Instruction, instructions
from skillmend.judge.builtin.match import Match
from skillmend.judge.builtin.timeline import Timeline
from skillmend.judge.builtin.wording import code, names, pattern, says, terms
from skillmend.judge.case import Case
from skillmend.signal import Evidence

_MAX_FAILURES = 20
_LONG_FLAG = re.compile(r"--[\w-]+", re.ASCII)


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
    def errors(self) -> list[Evidence]:
        return [cite(self.call.step.number, line, "failure") for line in error_lines(self.call.step)]

    @cached_property
    def _messages(self) -> list[tuple[Evidence, str]]:
        """The errors without the names of the call's flags: an echoed `--locked` tells of no lock."""
        flags = {word.partition("=")[0] for word in self.call.command.words}
        return [
            (it, _LONG_FLAG.sub(lambda m: "--x" if m[0] in flags else m[0], it.quote)) for it in self.errors
        ]

    @property
    def evidence(self) -> Evidence:
        """The most telling line of the error: the first with a message, else the last."""
        messages = [it for it in self.errors if not it.quote.endswith(":")]
        telling = (it for kind in ("reports_error", "error") for it in messages if says(kind, it.quote))
        return next(telling, messages[-1] if messages else self.call.cited("failure"))

    @property
    def is_noise(self) -> bool:
        return bool(self.saying("environment", "transient", "outage"))

    def saying(self, *kinds: str) -> Evidence | None:
        return next((it for it, said in self._messages if any(says(kind, said) for kind in kinds)), None)

    def naming(self, words: Collection[str], kind: str = "") -> Evidence | None:
        named = (it for it in self.errors if names(it.quote, words) and not says("usage", it.quote))
        return next((it for it in named if not kind or says(kind, it.quote)), None)

    def __str__(self) -> str:
        call = self.call
        return f"{code(call.command.text)} ({self.instruction.source}) failed at step {call.step.number}"


class Facts:
    def __init__(self, case: Case) -> None:
        self.run = case.run
        self.timeline = Timeline(case.run)
        self.instructions = instructions(case.skills)
        self.attempts: Attempts = {instruction: [] for instruction in self.instructions}
        self._calls = {call.order: call for call in relevant_calls(case.run, self.instructions)}
        for call in self._calls.values():
            for match in (*call.matches, *call.breaks):
                self.attempts[match.instruction].append((call, match))
        self.failures = self._failures()[-_MAX_FAILURES:]

    @cached_property
    def departures(self) -> list[Departure]:
        return departures(self.run, self.attempts)

    def remedies(self, failure: Failure) -> list[Call]:
        """The calls that passed between a failure and its retry, less those that the skill forbids."""
        calls = self.timeline.calls_between(failure.call, failure.retry)
        aligned = (self._calls.get(call.order, call) for call in calls)
        return [call for call in aligned if call.result == "passed" and not call.breaks]

    def is_final(self, failure: Failure) -> bool:
        """Whether the run never got past the failure, to the same step or a later one."""
        return not failure.retry and not any(
            call.result == "passed" and match.followed and call.order > failure.call.order
            for instruction, attempts in self.attempts.items()
            for call, match in attempts[-1:]
            if instruction is failure.instruction
            or (failure.instruction.precedes(instruction) and instruction.advances)
        )

    def skipped_before(self, failure: Failure) -> Departure | None:
        """A departure from a step that the failing command may build on."""
        failing = failure.instruction
        for departure in self.departures:
            step = departure.instruction
            # "Before a commit" makes a rule of another section no part of this job.
            until = step.source.section != failing.source.section and pattern("deadline").search(step.prose)
            is_due = not until or terms(until[0]) & terms(" ".join([failing.about, *failing.source.section]))
            if step.stance == "required" and not step.only_looks and step.precedes(failing) and is_due:
                return departure
        return None

    def is_astray(self, failure: Failure) -> bool:
        """Whether it ran elsewhere than its rule says, or in a subfolder that the skill never names."""
        instruction, folder = failure.instruction, self.timeline.folder(failure.call)
        if instruction.place and instruction.place.folder:
            return not _is_same_folder(folder, instruction.place.folder)
        if not re.match(r"\w(?!:)", folder):
            return False
        # The folder is right if a command found its paths there, or this one passed on the same operands.
        for call in () if instruction.place else self._calls.values():
            has_paths = "/" in call.command.text and any(it.followed and not it.extra for it in call.matches)
            is_proof = has_paths or call.command.operands == failure.call.command.operands
            if is_proof and call.result == "passed" and self.timeline.folder(call) == folder:
                return False
        entered = re.findall(r"\bcd (?:\./)?([\w./-]*\w)", instruction.source.document.source)
        return not any(_is_same_folder(folder, it) for it in entered)

    def _failures(self) -> list[Failure]:
        failures: list[Failure] = []
        unresolved: dict[tuple[str, ...], Failure] = {}
        passed = set()
        for call in self._calls.values():
            words = call.command.words
            is_new_step = not failures or failures[-1].call.step is not call.step
            if call.result == "passed":
                passed.add(words)
                if words in unresolved:
                    unresolved.pop(words).retry = call
            elif words in unresolved:
                unresolved[words].attempts += 1
            elif is_new_step and any(call.step.number > it.instruction.source.read_at for it in call.matches):
                unresolved[words] = Failure(call, words in passed)
                failures.append(unresolved[words])
        return failures


def _is_same_folder(one: str, other: str) -> bool:
    """Either may be written from further up."""
    return f"/{one}".endswith(f"/{other}") or f"/{other}".endswith(f"/{one}")
