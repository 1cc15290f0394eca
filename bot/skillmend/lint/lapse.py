"""What must hold of a lapse: one reminder comes or changes, and the core stays."""

from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile, groupby, zip_longest

from skillmend.lint.compare import hunks
from skillmend.lint.violations import Page, Violation
from skillmend.skill.appendix import quoted_rule
from skillmend.skill.catalog import Skill
from skillmend.skill.document import Document
from skillmend.skill.reminder import HEADINGS, Reminder

_LINE_BREAKS = ("\n", "\r\n")


def lapse_faults(before: Skill, after: Skill) -> Iterator[Violation]:
    page = Page.of(after, after.main)
    if fault := _core_fault(before.main, page) or _parse_fault(before.main, page):
        yield fault
    added, removed = reminders_only_in(after.main, before.main), reminders_only_in(before.main, after.main)
    if len(added) != 1:
        end = after.main.appendices[0].end if after.main.appendices else len(after.main.lines) or 1
        message = f"A lapse adds or updates one reminder; this has {len(added)}."
        if not after.main.appendices:
            heading = HEADINGS[after.main.language]
            message += f" There is no heading `## {heading}`, or a fence that was never closed hides it."
        yield page.violation("reminder-count", added[1].line if added else end, message)
    for reminder in removed:
        if len(removed) > len(added) or not any(_updates(new, reminder, after) for new in added):
            message = "A lapse may not remove a reminder."
            yield page.removal("reminder-removed", reminder.line, message, reminder.render())


def reminders_only_in(document: Document, other: Document) -> list[Reminder]:
    others = Counter(reminder._replace(line=0) for reminder in other.reminders)
    only = []
    for reminder in document.reminders:
        others[reminder._replace(line=0)] -= 1
        if others[reminder._replace(line=0)] < 0:
            only.append(reminder)
    return only


def _updates(new: Reminder, old: Reminder, skill: Skill) -> bool:
    rule = quoted_rule(skill, old)
    # One whose quote was stale in the base can be told only by its scenario.
    return quoted_rule(skill, new) is rule if rule else new.scenario == old.scenario


def _core_fault(before: Document, after: Page) -> Violation | None:
    old, new = _core_lines(before), _core_lines(after.document)
    if [text for _, text in old] == [text for _, text in new]:
        return None
    # New text also shifts the line breaks beside it, so a difference in the words is looked for first.
    worded = ([(line, text.strip()) for line, text in side if text.strip()] for side in (old, new))
    gone, come = _differing_lines(*worded)
    rule = "A lapse may not change the core"
    if come:
        was = before.excerpt(gone[0]) if gone else ""
        return after.violation("core-changed", come[0], f"{rule}, and this line is not the base's.", was)
    if gone:
        return after.removal("core-changed", gone[0], f"{rule}, and a line is gone.", before.excerpt(gone[0]))
    gone, come = _differing_lines(old, new)
    line = min((come or gone)[0], len(after.document.lines))
    return after.violation("core-changed", line, f"{rule}, and the spacing or line endings differ here.")


def _differing_lines(old: list[tuple[int, str]], new: list[tuple[int, str]]) -> tuple[list[int], list[int]]:
    """The line numbers, on each side, of the first stretch that differs."""
    for hunk in hunks([text for _, text in old], [text for _, text in new]):
        return [old[at][0] for at in hunk.old], [new[at][0] for at in hunk.new]
    return [], []


def _core_lines(document: Document) -> list[tuple[int, str]]:
    """The numbered lines of the core, less the line breaks that touch the appendix or its future place."""
    core = []
    for in_appendix, group in groupby(
        enumerate(document.lines, 1), lambda pair: pair[0] - 1 in document.appendix_lines
    ):
        run = [] if in_appendix else list(group)
        if run and run[0][0] > 1:
            run = list(dropwhile(lambda pair: pair[1] in _LINE_BREAKS, run))
        if run and (run[-1][0] < len(document.lines) or not document.appendices):
            while run and run[-1][1] in _LINE_BREAKS:
                run.pop()
            run[-1:] = [(number, line.removesuffix("\n").removesuffix("\r")) for number, line in run[-1:]]
        core += run
    return core


def _parse_fault(before: Document, after: Page) -> Violation | None:
    """The same bytes can parse otherwise, as when a reminder takes in the paragraph under it."""
    for old, new in zip_longest(before.rules, after.document.rules):
        if not (old and new and old.identity == new.identity):
            line = new.lines[0] if new else len(after.document.lines)
            return after.reparsed(old or new, line)
    return None
