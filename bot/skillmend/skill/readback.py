"""Parsing an edited file again, to see that it reads as meant."""

from collections.abc import Iterable

from skillmend.errors import Held
from skillmend.skill.document import Document, Rule, parse
from skillmend.skill.polarity import is_warning
from skillmend.text import collapse

Meaning = list[tuple[str, str]]
"""Each rule's kind and words, whatever its layout."""


def meaning(rules: Iterable[Rule]) -> Meaning:
    return [(rule.kind, rule.flat) for rule in rules]


def says(document: Document, text: str) -> bool:
    """Whether the document has the text, as one rule or as several in a row."""
    flats = [rule.flat for rule in document.rules]
    forms = ([collapse(text)], [rule.flat for rule in parse(text).rules])
    return any(form and flats[at : at + len(form)] == form for form in forms for at in range(len(flats)))


def checked(before: Document, source: str, expected: Meaning, *, new_appendix: bool = False) -> str:
    """The source, if it parses to exactly the expected rules under the same headings."""
    after = parse(source, before.file)
    headings = [heading.text for heading in before.headings]
    kept = [heading.text for heading in after.headings][: len(headings) if new_appendix else None]
    if meaning(after.rules) == expected and kept == headings:
        return source
    if before.rules and _is_open_fence(last := before.rules[-1]):
        raise Held(
            f"The code fence on line {last.lines[0]} of {before.file} is never closed. Close it first."
        )
    raise Held("The edit would not parse as meant: it would change the Markdown around it. Make it by hand.")


def rearranged(before: Document, source: str, expected: Meaning) -> str:
    """`checked`, and no rule has lost or gained a lead-in such as "Never:" as its neighbours came or went."""
    after = parse(checked(before, source, expected), before.file)
    unmoved = {(rule.text, rule.lead_ins) for rule in after.rules}
    by_text = {rule.text: rule for rule in after.rules}
    for rule in before.rules:
        now = None if (rule.text, rule.lead_ins) in unmoved else by_text.get(rule.text)
        if now and is_warning(now) != is_warning(rule):
            raise Held(
                f"The edit would reverse rule {rule.number}, by changing the words that lead in to it. "
                "Make it by hand."
            )
    return source


def _is_open_fence(rule: Rule) -> bool:
    first, last = rule.lines
    return rule.block.type == "fence" and last - first <= rule.block.content.count("\n")
