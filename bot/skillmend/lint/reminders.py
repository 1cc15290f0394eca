"""What must hold of the appendix in every pull request, declared or not."""

from collections.abc import Iterator

from skillmend.config import Settings
from skillmend.errors import Held
from skillmend.lint.additions import banned_in_reminder
from skillmend.lint.violations import Page, Violation
from skillmend.redact import Redactor
from skillmend.skill.appendix import quoted_rule, unknown_terms
from skillmend.skill.catalog import Skill
from skillmend.skill.document import Rule
from skillmend.skill.quotes import widen
from skillmend.skill.reminder import MAX_LENGTHS, Reminder


def appendix_faults(skill: Skill, settings: Settings) -> Iterator[Violation]:
    document = skill.main
    page = Page.of(skill, document)
    for heading in document.appendices[1:]:
        yield page.violation("duplicate-appendix", heading.start + 1, "The skill has a second appendix.")
    for item in document.strays:
        form = Reminder("SCENARIO", "QUOTE", "DEVIATION", document.language).render()
        problem = "runs over several lines" if item.end - item.start > 1 else "is not a reminder"
        yield page.violation(
            "malformed-reminder", item.start + 1, f"This item {problem}. The form is: {form}"
        )
    for reminder in document.reminders[settings.max_reminders :]:
        message = f"The skill has {len(document.reminders)} reminders; the cap is {settings.max_reminders}."
        yield page.violation("too-many-reminders", reminder.line, message)
    redact = Redactor(settings.redact)
    reminded: dict[Rule, int] = {}
    for reminder in document.reminders:
        rule = quoted_rule(skill, reminder)
        if not rule:
            yield page.violation("illegal-quote", reminder.line, _why_illegal(skill, reminder))
        elif (first := reminded.setdefault(rule, reminder.line)) != reminder.line:
            message = f"Rule {rule.number} already has the reminder on line {first}."
            yield page.violation("duplicate-reminder", reminder.line, message)
        for name, message in _wording_faults(skill, reminder, redact):
            yield page.violation(name, reminder.line, message)


def _why_illegal(skill: Skill, reminder: Reminder) -> str:
    rule = next((rule for document in skill.documents() for rule in document.holders(reminder.quote)), None)
    if not rule:
        return "The quote is not the wording of any rule of the skill."
    try:
        legal = widen(reminder.quote, rule)
    except Held as held:
        return str(held)
    return f"The quote takes rule {rule.number} out of context. A legal one is: {legal}"


def _wording_faults(skill: Skill, reminder: Reminder, redact: Redactor) -> Iterator[tuple[str, str]]:
    for part, limit in MAX_LENGTHS.items():
        if (length := len(getattr(reminder, part))) > limit:
            yield "reminder-too-long", f"The {part} has {length} characters; the limit is {limit}."
    if terms := unknown_terms(skill, reminder):
        yield "new-term-in-reminder", f"The reminder brings in {', '.join(terms)}, which the skill lacks."
    yield from banned_in_reminder(reminder, skill.main, redact)
