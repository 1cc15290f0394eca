"""Choosing where a discovery goes."""

import math
import re
from collections import Counter
from typing import NamedTuple

from skillmend.errors import Held
from skillmend.skill.arrange import Span
from skillmend.skill.blocks import LISTS, Block
from skillmend.skill.document import Document
from skillmend.skill.polarity import is_negative_heading
from skillmend.text import collapse


class _Section(NamedTuple):
    path: tuple[str, ...]
    blocks: list[Block]


def end_of_section(document: Document, heading: str, text: str) -> Span:
    """The block after which a new rule goes. With no heading given, the section most like the text."""
    sections = _sections(document)
    open_sections = [section for section in sections if not any(map(is_negative_heading, section.path))]
    if not heading:
        return _end(document, _most_alike(document, open_sections or sections, text))
    wanted = [_plain(part) for part in re.split(r" [>›] ", heading)]
    named = [section for section in sections if [*map(_plain, section.path[-len(wanted) :])] == wanted]
    named = named or [
        section for section in sections if section.path and wanted[-1] in _plain(section.path[-1])
    ]
    if not named:
        known = ", ".join(section.path[-1] for section in sections if section.path)
        raise Held(f"{document.file} has no section {heading!r}. Name one of these: {known}.")
    return _end(document, _most_alike(document, named, text))


def _plain(heading: str) -> str:
    return collapse(re.sub(r"[#*`]", "", heading)).casefold()


def _sections(document: Document) -> list[_Section]:
    sections = [_Section((), [])]
    headings = iter(document.headings)
    for block in document.root.children:
        if block.type == "heading":
            sections.append(_Section(next(headings).path, []))
        if block.type != "hr":
            sections[-1].blocks.append(block)
    body = [
        section for section in sections if section.blocks and section.blocks[0] not in document.appendices
    ]
    if not body:
        raise Held(f"{document.file} has no body to add a rule to. Write its first rule by hand.")
    return body


def _most_alike(document: Document, sections: list[_Section], text: str) -> _Section:
    """Rare words count most. With nothing in common, the last section wins."""
    vocabularies = [
        _words("".join(document.lines[section.blocks[0].start : section.blocks[-1].end]))
        for section in sections
    ]
    spread = Counter(word for words in vocabularies for word in words)
    wanted = _words(text)
    scores = [
        math.fsum(1 / spread[word] for word in words & wanted) / math.sqrt(len(words) + 10)
        for words in vocabularies
    ]
    return sections[max(range(len(sections)), key=lambda index: (scores[index], index))]


def _words(text: str) -> set[str]:
    return {*re.findall(r"[a-z0-9]{4,}", text.lower()), *re.findall("(?=([一-鿿]{2}))", text)}


def _end(document: Document, section: _Section) -> Span:
    """A closing list takes the rule as one more item, unless a lead-in says what its items are."""
    last = section.blocks[-1]
    if last.type in LISTS:
        first_rule = next((rule for rule in document.rules if rule.block.start >= last.start), None)
        if first_rule and not first_rule.lead_ins:
            return Span(last, last.children[-1], last.children[-1])
    return Span(document.root, last, last)
