"""What must hold of a defect, discovery or optimization: a small edit that leaves the rest as it was."""

from collections.abc import Iterator

from skillmend.config import Settings
from skillmend.lint.additions import banned_additions
from skillmend.lint.compare import Comparison
from skillmend.lint.lapse import reminders_only_in
from skillmend.lint.violations import Page, Violation
from skillmend.redact import Redactor
from skillmend.signal import Kind
from skillmend.skill.appendix import is_stale, quoted_rule
from skillmend.skill.catalog import Skill

_SMALL_SKILL = 10


def body_faults(
    before: Skill, after: Skill, files: list[str], kind: Kind, settings: Settings
) -> Iterator[Violation]:
    comparisons = [Comparison(before.version(file), after.version(file)) for file in files]
    for comparison in comparisons:
        old, page = comparison.before, Page.of(after, comparison.after)
        if old.frontmatter != page.document.frontmatter:
            only_breaks = old.frontmatter.splitlines() == page.document.frontmatter.splitlines()
            message = f"The edit changes {'the line endings of ' if only_breaks else ''}the frontmatter."
            yield page.violation("frontmatter-changed", comparison.first_line, message)
        yield from banned_additions(old, page, Redactor(settings.redact))
        if reparsed := comparison.first_reparsed():
            yield page.reparsed(*reparsed)
    first = Page.of(after, comparisons[0].after)
    for name, message in _size_faults(before, comparisons, kind, settings):
        yield first.violation(name, comparisons[0].first_line, message)
    yield from _reminder_faults(before, after)


def _size_faults(
    before: Skill, comparisons: list[Comparison], kind: Kind, settings: Settings
) -> Iterator[tuple[str, str]]:
    rules = sum(comparison.changed_rules for comparison in comparisons)
    characters = sum(comparison.changed_characters for comparison in comparisons)
    total = sum(len(document.rules) for document in {before.main, *(one.before for one in comparisons)})
    limit = settings.max_rules if total <= _SMALL_SKILL else min(settings.max_rules, (total - 1) // 2)
    if rules > limit:
        yield "over-budget", f"The edit changes {rules} rules; the limit is {limit}."
    if characters > settings.max_characters:
        yield (
            "over-budget",
            f"The edit changes {characters:,} characters; the limit is {settings.max_characters:,}.",
        )
    if kind is Kind.DISCOVERY:
        if not all(comparison.only_adds for comparison in comparisons):
            yield "not-one-new-rule", "A discovery may not change or remove what is there."
        elif rules != 1:
            yield "not-one-new-rule", f"A discovery adds one rule; this adds {rules}."


def _reminder_faults(before: Skill, after: Skill) -> Iterator[Violation]:
    page = Page.of(after, after.main)
    removed = reminders_only_in(before.main, after.main)
    for reminder in removed:
        old, new = quoted_rule(before, reminder), quoted_rule(after, reminder)
        if old and new and old.text == new.text and not is_stale(after, reminder):
            message = f"The reminder of rule {old.number} changes or goes, though the rule stays."
            yield page.removal("reminder-changed", reminder.line, message, reminder.render())
    old_texts = (
        {rule.text for document in before.documents() for rule in document.rules} if removed else set()
    )
    # A reminder's own words may name a command of another rule, and have to follow that too.
    reworded = {reminder.quote for reminder in removed if is_stale(after, reminder)}
    for at, reminder in enumerate(reminders_only_in(after.main, before.main)):
        rule = quoted_rule(after, reminder)
        if at >= len(removed) or (rule and rule.text in old_texts and reminder.quote not in reworded):
            message = "This reminder does not follow an edited rule."
            yield page.violation("reminder-changed", reminder.line, message)
