"""Writing the appendix: adding a reminder, and keeping reminders in step with the rules that they quote."""

from skillmend.feedback import corrected
from skillmend.signal import Edit, Remind, Replace
from skillmend.skill.blocks import is_blank
from skillmend.skill.catalog import Skill
from skillmend.skill.document import Rule
from skillmend.skill.polarity import prohibits
from skillmend.skill.quotes import owner, widen
from skillmend.skill.reminder import HEADINGS, MAX_LENGTHS, Reminder, foreign_terms
from skillmend.skill.syntax import load_time_syntax
from skillmend.text import Language, collapse

_STILL_ALIKE = 0.5


def quoted_rule(skill: Skill, reminder: Reminder) -> Rule | None:
    owners = (owner(reminder.quote, document.rules) for document in skill.documents())
    return next(filter(None, owners), None)


def unknown_terms(skill: Skill, reminder: Reminder) -> list[str]:
    """The code spans, flags, paths and links in a reminder's own words that no file of the skill has."""
    unknown = foreign_terms(reminder, skill.main.core)
    return unknown and foreign_terms(reminder, "\n".join(document.core for document in skill.documents()))


def reminder_of(skill: Skill, rule: Rule) -> Reminder | None:
    return next((reminder for reminder in skill.main.reminders if quoted_rule(skill, reminder) is rule), None)


def compose(rule: Rule, edit: Remind, language: Language) -> Reminder:
    return Reminder(collapse(edit.scenario), _quote(edit.quote, rule), collapse(edit.deviation), language)


def with_reminder(skill: Skill, reminder: Reminder) -> str:
    """SKILL.md with the reminder added, or put in the place of the one that its rule has."""
    document = skill.main
    lines, newline = list(document.lines), document.newline
    rule = quoted_rule(skill, reminder)
    if earlier := rule and reminder_of(skill, rule):
        lines[earlier.line - 1] = _rewritten(lines[earlier.line - 1], reminder)
    elif document.reminders:
        lines.insert(document.reminders[-1].line, reminder.render() + newline)
    elif document.appendices:
        at = document.appendices[0].end
        crowded = at < len(lines) and not is_blank(lines[at])
        lines.insert(at, newline + reminder.render() + newline + newline * crowded)
    else:
        gap = newline if lines[-1].strip() else ""
        lines.append(f"{gap}## {HEADINGS[reminder.language]}{newline}{newline}{reminder.render()}{newline}")
    return "".join(lines)


def following_the_rules(before: Skill, after: Skill, edit: Edit) -> str:
    """The edited SKILL.md, with each reminder that the edit made stale requoted or dropped."""
    document = after.main
    lines = list(document.lines)
    for old, reminder in zip(before.main.reminders, document.reminders, strict=False):
        if is_stale(after, reminder) and not is_stale(before, old):
            requoted = _requoted(after, reminder, edit)
            lines[reminder.line - 1] = _rewritten(lines[reminder.line - 1], requoted) if requoted else ""
    heading = document.appendices[0] if document.reminders else None
    if heading and not "".join(lines[heading.end :]).strip():
        return "".join(lines[: heading.start]).rstrip("\r\n") + document.newline
    return "".join(lines)


def is_stale(skill: Skill, reminder: Reminder) -> bool:
    return not quoted_rule(skill, reminder) or bool(unknown_terms(skill, reminder))


def _requoted(skill: Skill, reminder: Reminder, edit: Edit) -> Reminder | None:
    """A reminder survives a correction of its words. After a rewrite, its slip may no longer apply."""
    from difflib import SequenceMatcher

    if not isinstance(edit, Replace):
        return None
    requoted = reminder._replace(quote=collapse(corrected(reminder.quote, edit)))
    if unknown_terms(skill, requoted):
        scenario, deviation = (
            collapse(corrected(words, edit)) for words in (reminder.scenario, reminder.deviation)
        )
        requoted = requoted._replace(scenario=scenario, deviation=deviation)
    likeness = SequenceMatcher(None, reminder.quote, requoted.quote, autojunk=False).ratio()
    if likeness < _STILL_ALIKE or prohibits(reminder.quote) != prohibits(requoted.quote):
        return None
    rule = quoted_rule(skill, requoted)
    is_alone = rule and reminder_of(skill, rule) in (None, reminder)
    fits = all(len(getattr(requoted, part)) <= limit for part, limit in MAX_LENGTHS.items())
    return requoted if is_alone and fits and not unknown_terms(skill, requoted) else None


def _quote(words: str, rule: Rule) -> str:
    quote = widen(words, rule)
    # Outside a fence, `npm install @scope/name` would read as an import.
    return f"`{quote}`" if rule.kind == "code" and "`" not in quote and load_time_syntax(quote) else quote


def _rewritten(line: str, reminder: Reminder) -> str:
    return reminder.render() + line[len(line.rstrip("\r\n")) :]
