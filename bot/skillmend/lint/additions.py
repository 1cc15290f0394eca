"""What no change may add to a skill: load-time syntax, HTML, invisible characters and secrets."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from skillmend.lint.violations import Page, Violation
from skillmend.redact import Redactor
from skillmend.skill.document import Document
from skillmend.skill.reminder import Reminder
from skillmend.skill.syntax import expansions, html_tags, invisible_characters, load_time_syntax

_MESSAGES = {
    "load-time-syntax": "{} is load-time syntax.",
    "html-added": "{} is HTML outside code.",
    "invisible-character": "{} is an invisible character.",
    "secret-added": "The text holds a secret, an e-mail address or a personal path.",
}


class _Piece(NamedTuple):
    """A rule, or a line that is in no rule, such as a heading or a link definition."""

    text: str
    is_code: bool = False
    is_executed: bool = False


def banned_in_reminder(reminder: Reminder, document: Document, redact: Redactor) -> Iterator[tuple[str, str]]:
    """Links and tags are fine inside the quote, which the core has too."""
    own_words = f"{reminder.scenario} {reminder.deviation}"
    found = {
        "load-time-syntax": load_time_syntax(reminder.render()),
        "html-added": html_tags(own_words),
        "invisible-character": invisible_characters(document.lines[reminder.line - 1]),
        "secret-added": [word for word in _private_words(own_words, redact) if word not in document.core],
    }
    return ((name, _MESSAGES[name].format(things[0])) for name, things in found.items() if things)


def banned_additions(before: Document, after: Page, redact: Redactor) -> Iterator[Violation]:
    """What the old version had is not held against the new one, even if it moved."""
    old, new = _pieces(before), _pieces(after.document)
    old_counts, new_counts = Counter(piece for _, piece in old), Counter(piece for _, piece in new)
    removed, added = old_counts - new_counts, new_counts - old_counts
    allowance = Counter(thing for piece in removed.elements() for thing in _banned(piece))
    for line, piece in new:
        if not added[piece]:
            continue
        added[piece] -= 1
        for name, thing in _banned(piece):
            allowance[name, thing] -= 1
            if allowance[name, thing] < 0:
                yield after.violation(name, line, _MESSAGES[name].format(thing))
        if any(word not in before.source for word in _private_words(piece.text, redact)):
            yield after.violation("secret-added", line, _MESSAGES["secret-added"])


def invisible_additions(before: Document, after: Page) -> Iterator[Violation]:
    """Works on raw lines, since the parser swallows NUL bytes and lone CRs."""
    old, new = Counter(before.lines), Counter(after.document.lines)
    allowance = Counter(found for line in (old - new).elements() for found in invisible_characters(line))
    for number, line in enumerate(after.document.lines, 1):
        old[line] -= 1
        for found in invisible_characters(line) if old[line] < 0 else ():
            allowance[found] -= 1
            if allowance[found] < 0:
                yield after.violation(
                    "invisible-character", number, _MESSAGES["invisible-character"].format(found)
                )


def _pieces(document: Document) -> list[tuple[int, _Piece]]:
    pieces = []
    covered = set(document.appendix_lines)
    for rule in document.rules:
        is_code = rule.kind == "code"
        pieces.append((rule.lines[0], _Piece(rule.text, is_code, rule.language.startswith("!"))))
        if rule.block.type == "fence":
            pieces.append((rule.lines[0], _Piece(rule.block.info, is_code)))
        covered.update(range(rule.block.start, rule.block.end))
    others = (index for index in range(document.root.start, len(document.lines)) if index not in covered)
    return pieces + [(index + 1, _Piece(document.lines[index].strip())) for index in others]


def _banned(piece: _Piece) -> list[tuple[str, str]]:
    if piece.is_executed:
        return [("load-time-syntax", f"```! {piece.text}")]
    loaded = expansions(piece.text) if piece.is_code else load_time_syntax(piece.text)
    tags = [] if piece.is_code else html_tags(piece.text)
    return [("load-time-syntax", thing) for thing in loaded] + [("html-added", tag) for tag in tags]


def _private_words(text: str, redact: Redactor) -> set[str]:
    return set(text.split()) - set(redact(text).split())
