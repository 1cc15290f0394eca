"""What happened around a call: what the user asked, what the agent read, and what may have changed."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

from skillmend.judge.builtin.calls import Call, calls_in, cite, lines, output_lines
from skillmend.judge.builtin.wording import any_is, pattern, says
from skillmend.run.model import Run, Step
from skillmend.signal import Evidence

_REACH = 30
"""How many steps away something may still be about a call. It keeps the cost linear."""
_CD = re.compile(r"\bcd ")


class Timeline:
    def __init__(self, run: Run) -> None:
        self._steps, self._report = run.steps, run.report

    @cached_property
    def requests(self) -> list[tuple[int, str]]:
        """What the user said, by step: the task, and the latest turns."""
        turns = [step for step in self._steps if step.role == "user"]
        return [(step.number, "\n".join(lines(step.text(4000)))) for step in turns[:1] + turns[1:][-_REACH:]]

    def asked(self, before: Call) -> str:
        return "\n".join(text for number, text in self.requests if number < before.step.number)

    def before(self, step: Step) -> Sequence[Step]:
        end = self._index_after(step) - 1
        return self._steps[max(0, end - _REACH) : end]

    def after(self, step: Step, until: Call | None = None) -> Sequence[Step]:
        """Up to and including the step of `until`."""
        start = self._index_after(step)
        steps = self._steps[start : start + _REACH]
        return [later for later in steps if until is None or later.number <= until.step.number]

    def calls_between(self, first: Call, last: Call | None = None) -> list[Call]:
        """Of any program. A `cd` or the like that also led up to the first call is left out."""
        repeated = {call.command.words for call in calls_in(first.step)[: first.index]}
        return [
            call
            for step in self.after(first.step, last)
            for call in calls_in(step)
            if call.command.words not in repeated and (last is None or call.order < last.order)
        ]

    def read_between(self, first: Call, last: Call) -> list[Evidence]:
        """The lines of output from which the agent may have learned what to do."""
        steps = [step for step in (first.step, *self.after(first.step, last)) if step is not last.step]
        return [cite(step.number, line) for step in steps for line in output_lines(step)]

    def changes(self, first: Call, last: Call) -> list[int]:
        """The steps between two calls that may have changed what the second one meets."""
        steps = self.after(first.step, last)
        changed = {step.number for step in steps if edits(step) or step.role == "user"}
        changed |= {call.step.number for call in self.calls_between(first, last) if _acts(call, last)}
        return sorted(changed if last.step in steps else {*changed, last.step.number})

    def has_own_work(self, call: Call) -> bool:
        """Whether the agent wrote files, or the user spoke again, shortly before: either may be at fault."""
        later_turns = {number for number, _ in self.requests[1:]}
        return any(edits(step) or step.number in later_turns for step in self.before(call.step))

    def is_peculiar(self, failed: Step, passed: Step) -> bool:
        """Whether the user, or what the agent saw on its way to a cure, points to this machine."""
        between = (it for it in (failed, *self.after(failed)) if it.number < passed.number and it.tool)
        seen = (text for step in between for text in (step.text(500), *output_lines(step)))
        return says("own_machine", "\n".join([self._report, *(text for _, text in self.requests), *seen]))

    def folder(self, call: Call) -> str:
        """Where the call ran: relative to where the agent began, if the log shows that."""
        before, start = self.before(call.step), call.step.folder
        # A call that names its folder has a shell of its own, so no `cd` reaches into it or out of it.
        shared = (step for step in before if not start and step.mentions(_CD) and not step.folder)
        earlier = (it for step in (*shared, call.step) for it in calls_in(step) if it.order < call.order)
        moves = (it.command for it in earlier if it.command.program == "cd" and it.result == "passed")
        folder = posixpath.normpath(start)
        # The same `cd` twice shows a shell that starts anew for each call.
        for move, _ in groupby(it.words[-1] for it in moves):
            folder = posixpath.normpath(posixpath.join(folder, move)) if re.match(r"[\w.]", move) else move
        top = next((step.folder for step in before if step.folder), "")
        return folder.removeprefix(f"{top.rstrip('/')}/") if top.startswith("/") else folder

    def _index_after(self, step: Step) -> int:
        return bisect_right(self._steps, step.number, key=lambda other: other.number)


def edits(step: Step) -> bool:
    """Whether the agent wrote into a file, with a tool or through the shell."""
    return step.writes or (step.is_shell and step.mentions(pattern("edits")))


def _acts(call: Call, last: Call) -> bool:
    """Whether a call may have changed something. One that passes in silence was run for its effect."""
    command = call.command
    is_pause = len(command.words) == 2 and command.words[1].isdigit()
    if command.piped or is_pause or call.result == "failed" or any_is("probe", command.words):
        return False
    if command.redirected or command.program in ("cd", "export", "source", "."):
        return True
    # The output of the last call's step is that call's.
    printed = [] if call.step is last.step else output_lines(call.step)
    return not printed or any_is("changes", command.words[:3]) or says("changed", "\n".join(printed[-3:]))
