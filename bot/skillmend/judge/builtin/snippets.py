"""Code in another language than the shell's, which the agent copied from the skill and then had to mend."""

import re
from collections.abc import Iterator
from itertools import product

from skillmend.judge.builtin.answers import defect
from skillmend.judge.builtin.calls import calls_in, cite, error_lines, reports_error
from skillmend.judge.builtin.instructions import Source
from skillmend.judge.builtin.match import is_near
from skillmend.judge.builtin.timeline import Timeline
from skillmend.judge.builtin.wording import names, says
from skillmend.judge.case import Case
from skillmend.run.model import Step
from skillmend.signal import Evidence, Replace, Signal
from skillmend.skill.polarity import is_counter_example
from skillmend.text import SHELL_FENCES

_NOT_CODE = {*SHELL_FENCES, "text"}
_LAST_STEPS = 100
_INPUT_LIMIT = 20_000
_TOKEN = re.compile(r"\w+|[^\w\s]")
_BLAMED = re.compile(r"""['"`‘]([\w.]+)['"`’]|: ([\w.]+)$""")


def outdated_snippets(case: Case, timeline: Timeline) -> Iterator[Signal]:
    sources = [
        Source(applied, document, rule)
        for applied in case.skills
        for document in applied.documents
        for rule in document.rules
        if rule.kind == "code" and rule.language not in _NOT_CODE and not is_counter_example(rule)
    ]
    for step in case.run.steps[-_LAST_STEPS:] if sources else ():
        if step.is_shell and (step.failed or reports_error(step)):
            for line in (line for line in error_lines(step) if says("outdated", line)):
                blamed = ["".join(found).rpartition(".")[2] for found in _BLAMED.findall(line)]
                yield from _copied(timeline, step, cite(step.number, line, "failure"), blamed[:4], sources)


def _copied(
    timeline: Timeline, failed: Step, error: Evidence, blamed: list[str], sources: list[Source]
) -> Iterator[Signal]:
    """The rule that holds a blamed word in the same surroundings as the agent's code does."""
    written = [step for step in (*timeline.before(failed), failed) if step.writes or step.is_shell]
    for word, source in product(blamed, sources):
        copies = [step for step in written if step.number > source.read_at and not step.shows_skill]
        # The surroundings run from the word before it to the marks that follow it.
        uses = re.findall(rf"(\w+[^\w\n]+)({re.escape(word)})\b([^\w\s]{{0,2}})", source.rule.text)
        for use, step in product(uses, copies):
            if copy := _phrase(use[0], re.escape(word), use[2]).search(step.text(_INPUT_LIMIT)):
                yield _mended(timeline, failed, source, use, [cite(step.number, copy[0]), error])
                return


def _mended(
    timeline: Timeline, failed: Step, source: Source, old: tuple[str, str, str], evidence: list[Evidence]
) -> Signal:
    before, word, after = old
    other = _phrase(before, rf"(?!{re.escape(word)}\b)(\w+)", after)
    commands = {call.command.program for call in calls_in(failed) if call.result != "passed"}
    mend = None
    for step in timeline.after(failed):
        if found := other.search(step.text(_INPUT_LIMIT)) if step.writes or step.is_shell else None:
            mend = found, step
        passes = [it for it in calls_in(step) if it.command.program in commands and it.result == "passed"]
        if mend and passes:
            edit = Replace(before + word + after, before + mend[0][1] + after)
            new, seen = mend[0][1], (failed, *timeline.after(failed))
            is_read = any(names(it.output(4000), [new]) for it in seen if it.number < mend[1].number)
            # The names in data differ from task to task.
            is_local = says("data", evidence[-1].quote) or timeline.is_peculiar(failed, step)
            random = is_local or not (is_read or is_near(word, new))
            evidence += [cite(mend[1].number, mend[0][0]), passes[-1].cited()]
            return defect(source, edit, evidence, "refused", "cured", random=random, cure=new)
    return defect(source, None, evidence, "refused")


def _phrase(before: str, middle: str, after: str) -> re.Pattern[str]:
    """Matches whatever the spacing and the kind of quotes."""

    def loose(text: str) -> list[str]:
        return [r"\\?['\"]" if token in "'\"" else re.escape(token) for token in _TOKEN.findall(text)]

    return re.compile(r"\s*".join([*loose(before), rf"\b{middle}\b", *loose(after)]))
