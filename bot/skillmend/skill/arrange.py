"""Inserting, deleting and moving whole blocks. Each function returns the file's new source."""

import re
from itertools import pairwise
from typing import Literal, NamedTuple

from skillmend.errors import Held
from skillmend.skill.blocks import (
    CODE,
    ITEM_MARKER,
    LISTS,
    Block,
    continuation,
    is_blank,
    margin,
)
from skillmend.skill.document import Document, Rule, introduces

Side = Literal["before", "after"]


class Span(NamedTuple):
    """Neighbouring children of one block, which come, go and move together."""

    parent: Block
    first: Block
    last: Block


def insert(document: Document, beside: Span, text: str, side: Side) -> str:
    lines = list(document.lines)
    written = _written_as_sibling(document, beside, text)
    gap = _gap(document, beside)
    at = beside.first.start if side == "before" else beside.last.end
    lines[at:at] = written + gap if side == "before" else gap + written
    if beside.parent.type != "ordered_list":
        return "".join(lines)
    items = _items(document, beside.parent)
    items.insert(beside.parent.children.index(beside.first) + (side == "after"), written + gap)
    return _relisted(document, beside.parent, items)


def delete(document: Document, span: Span) -> str:
    if span.parent.type == "ordered_list":
        items = _items(document, span.parent)
        del items[span.parent.children.index(span.first)]
        return _relisted(document, span.parent, items)
    lines = list(document.lines)
    start, end = span.first.start, span.last.end
    if span.last is span.parent.children[-1]:
        while start > span.parent.start and is_blank(lines[start - 1]):
            start -= 1
    elif start == span.parent.start or is_blank(lines[start - 1]):
        while is_blank(lines[end]):
            end += 1
    del lines[start:end]
    return "".join(lines)


def move(document: Document, span: Span, beside: Span, side: Side) -> str:
    if span.parent is not beside.parent or span.first is beside.first:
        raise Held("The two rules are not in one list. Move the step by hand.")
    if span.parent.type in LISTS:
        order = [item for item in span.parent.children if item is not span.first]
        order.insert(order.index(beside.first) + (side == "after"), span.first)
        items = _items(document, span.parent)
        return _relisted(document, span.parent, [items[span.parent.children.index(item)] for item in order])
    moved, gap = document.lines[span.first.start : span.last.end], _gap(document, beside)
    line_index = beside.first.start if side == "before" else beside.last.end
    remainder = delete(document, span)
    removed_above = len(document.source) - len(remainder) if line_index > span.first.start else 0
    offset = sum(map(len, document.lines[:line_index])) - removed_above
    arrival = "".join(moved + gap if side == "before" else gap + moved)
    return remainder[:offset] + arrival + remainder[offset:]


def step_of(rule: Rule, *, as_row: bool = True) -> Span:
    """What a new or moved step stands beside: a list item, a row, or a block together with its lead-in."""
    block = rule.block.item or rule.block
    if rule.kind == "row":
        block = (
            rule.block if as_row else next(outer for outer in rule.block.ancestors() if outer.type == "table")
        )
    return _with_lead_in(block)


def _with_lead_in(block: Block) -> Span:
    assert block.parent
    siblings = block.parent.children
    first = last = siblings.index(block)
    if block.type in (*CODE, "table") and first and introduces(siblings[first - 1]):
        first -= 1
    elif (
        introduces(block) and last + 1 < len(siblings) and siblings[last + 1].type in (*CODE, *LISTS, "table")
    ):
        last += 1
    return Span(block.parent, siblings[first], siblings[last])


def extent_of(rule: Rule) -> Span:
    """What goes when the rule is deleted: the rule, and any container that it alone fills."""
    block, item = rule.block, rule.block.item
    if item and block.parent is item:
        opener, *rest = item.children
        is_one_step = len(rest) == 1 and rest[0].type in CODE and introduces(opener)
        if is_one_step:
            block = item
        elif block is opener and rest:
            raise Held(f"Rule {rule.number} has other rules nested under it. Delete or move those first.")
    while block.parent and block.parent.type not in ("root", "tbody") and len(block.parent.children) == 1:
        block = block.parent
    assert block.parent
    return Span(block.parent, block, block)


def _written_as_sibling(document: Document, beside: Span, text: str) -> list[str]:
    indent = opening = continuation(margin(document.lines, beside.first))
    if beside.parent.type in LISTS:
        line = document.lines[beside.first.start].removeprefix("\ufeff")[len(indent) :]
        marker = re.match(rf"{ITEM_MARKER}(?: {{1,4}}(?! )|\t)?", line)
        opening += marker[0].ljust(len(marker[0].strip()) + 1) if marker else "- "
        indent = continuation(opening)
    first, *rest = text.split("\n")
    return [line.rstrip() + document.newline for line in (opening + first, *(indent + line for line in rest))]


def _gap(document: Document, span: Span) -> list[str]:
    """The blank line between siblings. Tables and tight lists have none."""
    neighbours = span.parent.children
    is_loose = any(left.end < right.start for left, right in pairwise(neighbours))
    if span.parent.type == "tbody" or (span.parent.type in LISTS and not is_loose):
        return []
    return [continuation(margin(document.lines, span.first)).rstrip() + document.newline]


def _items(document: Document, items: Block) -> list[list[str]]:
    """Each item's lines, with the blank ones that part it from the next."""
    *inner, last = items.children
    starts = [item.start for item in items.children]
    parted = [
        document.lines[item.start : following] for item, following in zip(inner, starts[1:], strict=True)
    ]
    return [*parted, document.lines[last.start : last.end] + _gap(document, Span(items, last, last))]


def _relisted(document: Document, old: Block, items: list[list[str]]) -> str:
    numbers = [int(item.info) for item in old.children if item.info]
    # A list written 1. 1. 1. leaves the counting to the renderer.
    if numbers and (len(numbers) == 1 or len(set(numbers)) > 1):
        renumbered = [_numbered(item, numbers[0] + index) for index, item in enumerate(items)]
        _require_uncited(document, old, {item[0] for item in renumbered})
        items = renumbered
    lines = [line for item in items for line in item]
    while is_blank(lines[-1]):
        lines.pop()
    return "".join(document.lines[: old.start] + lines + document.lines[old.end :])


def _numbered(item: list[str], number: int) -> list[str]:
    """Going from 9 to 10 widens the marker, and the item's other lines must keep up."""
    digits = re.search(r"\d+", item[0])
    assert digits
    at, growth = digits.start(), len(str(number)) - len(digits[0])

    def shifted(line: str) -> str:
        if is_blank(line) or line[at : at + 2].strip():
            return line
        return line[:at] + " " * max(growth, 0) + line[at + max(-growth, 0) :]

    return [f"{item[0][:at]}{number}{item[0][digits.end() :]}", *map(shifted, item[1:])]


def _require_uncited(document: Document, items: Block, unchanged: set[str]) -> None:
    """Renumbering would leave "see step 3" pointing at the wrong step."""
    shifted = [item.info for item in items.children if document.lines[item.start] not in unchanged]
    if not shifted:
        return
    citation = re.compile(
        rf"(?i)(?:\bsteps? |步骤\s*)(?:{'|'.join(shifted)})(?!\d)|第\s*(?:{'|'.join(shifted)})\s*步"
    )
    if any(citation.search(heading.text) for heading in document.headings):
        return  # Such words mean the numbered headings.
    if citing := next((rule for rule in document.rules if citation.search(rule.text)), None):
        raise Held(
            f"The edit renumbers steps that rule {citing.number} cites by number. "
            "Make it by hand, with the citation."
        )
