"""Every violation's name and remedy."""

from typing import NamedTuple

from skillmend.skill.catalog import Skill
from skillmend.skill.document import Document, Rule

REMEDIES = {
    "unreadable-file": "Save the file as UTF-8 text of at most 8 MiB.",
    "conflicting-types": "Make the label, branch, description and trailers agree, or split the pull request.",
    "multiple-signals": "Open one pull request for each signal.",
    "out-of-bounds": "Move the change to this file to a pull request of its own.",
    "file-mode": "Keep the file a regular file, with its name and mode.",
    "core-changed": "Undo this. If the rule is wrong, fix it in a pull request of its own, as a defect.",
    "rule-reparsed": "Check the fences, indentation, headings and blank lines around the edit.",
    "reminder-count": "Add or update exactly one reminder.",
    "reminder-removed": "Restore the reminder, and remove it in a pull request of its own.",
    "frontmatter-changed": "Undo this, and change the frontmatter in a pull request of its own.",
    "over-budget": "Make the edit smaller, or make it in an ordinary pull request.",
    "not-one-new-rule": "Add a single paragraph, list item, row or code block, and leave the rest alone.",
    "reminder-changed": "Undo this. A new reminder is a lapse, in a pull request of its own.",
    "load-time-syntax": "Remove it, since agents run or expand it on loading. An @name is safe in backticks.",
    "html-added": "Remove it, or put it in backticks.",
    "invisible-character": "Remove the character.",
    "secret-added": "Put a placeholder in its place, and revoke it if it is a real secret.",
    "duplicate-appendix": "Keep one appendix heading, with all the reminders under it.",
    "malformed-reminder": "Write it on one line, in exactly that form, or move it above the appendix.",
    "reminder-too-long": "Shorten it.",
    "illegal-quote": "Quote a current rule, whole sentences of it or a line of code, or drop the reminder.",
    "new-term-in-reminder": "Describe the slip without it: a reminder may not teach anything new.",
    "duplicate-reminder": "Merge the two reminders into one.",
    "too-many-reminders": "Drop a reminder that is no longer needed, or work it into its rule.",
}


class Violation(NamedTuple):
    name: str
    file: str
    line: int
    message: str
    excerpt: str = ""
    was: str = ""
    """The base's line, where it was changed or removed."""

    @property
    def remedy(self) -> str:
        return REMEDIES[self.name]


class Page(NamedTuple):
    """A document and its path in the repository."""

    path: str
    document: Document

    @classmethod
    def of(cls, skill: Skill, document: Document) -> "Page":
        return cls(skill.path(document.file), document)

    def reparsed(self, rule: Rule, line: int) -> Violation:
        message = (
            f"Rule {rule.number} is untouched, but is now another kind of block or under another heading."
        )
        return self.violation("rule-reparsed", line, message)

    def violation(self, name: str, line: int, message: str, was: str = "") -> Violation:
        return Violation(name, self.path, line, message, self.document.excerpt(line), was)

    def removal(self, name: str, line: int, message: str, was: str) -> Violation:
        """Points at the place of something that is gone."""
        return Violation(name, self.path, max(1, min(line, len(self.document.lines))), message, "", was)
