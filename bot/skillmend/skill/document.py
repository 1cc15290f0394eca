"""One Markdown file of a skill, read into numbered rules, headings and reminders."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from skillmend.signal import Anchor
from skillmend.skill.blocks import CODE, LISTS, Block, frontmatter_length, parse_blocks, split_lines
from skillmend.skill.reminder import Reminder, heading_language, read_reminder
from skillmend.text import Language, collapse, mask_code_spans, quote_pattern
from skillmend.tree import SKILL_FILES

_INTRODUCES = re.compile(
    r"""
      [:：][*_\s]*$                     # ends in a colon
    | ^\W*\*\*[^*]{1,40}\*\*\W*$        # a bold label
    | ^\W*\w+(?:\W+\w+)?\W*$(?<![.。])  # a label of one or two words
    | ^<[\w-]+>$                        # an opening tag
    | \b(?:the\ following|of\ these|do\ th(?:is|ese)|like\ this|below)\b[^.]*\.?\W*$
    | (?:以下|下列|如下|次の)[^。]*。?$
    """,
    re.IGNORECASE | re.VERBOSE,
)


class Heading(NamedTuple):
    level: int
    text: str
    line: int
    path: tuple[str, ...]
    """The headings that it stands under, then its own text."""


@dataclass(eq=False, slots=True)
class Rule:
    number: int
    file: str
    kind: Literal["paragraph", "row", "code"]
    text: str
    """The source without list markers, quote markers and fences."""
    headings: tuple[str, ...]
    lead_ins: tuple[str, ...]
    """The paragraphs that introduce the lists, table or code block around it, outermost first."""
    block: Block = field(repr=False)
    copies: int = 1

    @property
    def lines(self) -> tuple[int, int]:
        return self.block.start + 1, self.block.end

    @property
    def flat(self) -> str:
        return collapse(self.text)

    @property
    def lead_in(self) -> str:
        return self.lead_ins[-1] if self.lead_ins else ""

    @property
    def language(self) -> str:
        """The word after a fence's opening."""
        return self.block.info.split()[0].lower() if self.kind == "code" and self.block.info.strip() else ""

    @property
    def columns(self) -> list[str]:
        """The header cells of a row's table."""
        tables = [block for block in self.block.ancestors() if block.type == "table"]
        return [cell.content for table in tables for cell in table.children[0].children[0].children]

    @property
    def step(self) -> bool:
        return any(block.type == "ordered_list" for block in self.block.ancestors())

    @property
    def identity(self) -> tuple[str, str, tuple[str, ...]]:
        """Equal for a rule that parses the same in two versions of its file."""
        return self.kind, self.text, self.headings

    @property
    def anchor(self) -> Anchor:
        return Anchor(self.number, self.lines, self.text, self.copies)


class Document:
    def __init__(self, source: str, file: str) -> None:
        self.file = file
        self.source = source
        self.lines = split_lines(source)
        body_start = frontmatter_length(self.lines)
        self.frontmatter = "".join(self.lines[:body_start])
        self.root = parse_blocks(self.lines, body_start)
        self.rules: list[Rule] = []
        self.headings: list[Heading] = []
        self.reminders: list[Reminder] = []
        self.appendices: list[Block] = []
        """The appendix headings. A sound skill has one at most."""
        self.strays: list[Block] = []
        """List items under the appendix that are no well-formed reminders. They are core."""
        self._read_body()
        copies = Counter(rule.text for rule in self.rules)
        for rule in self.rules:
            rule.copies = copies[rule.text]

    def locate(self, quote: str, number: int | None = None) -> Rule | None:
        """The one rule that holds the quote. The number only chooses among several."""
        holders = self.holders(quote)
        numbered = [rule for rule in holders if rule.number == number]
        whole = [rule for rule in holders if rule.flat == collapse(quote)]
        return next((found[0] for found in (numbered, holders, whole) if len(found) == 1), None)

    def holders(self, quote: str) -> list[Rule]:
        pattern = quote_pattern(quote)
        return [rule for rule in self.rules if pattern.search(rule.text)]

    def anchored(self, anchor: Anchor) -> Rule | None:
        """The rule that still reads as the anchor does; of several, the nearest."""
        wanted = collapse(anchor.text)
        same = [rule for rule in self.rules if rule.flat == wanted]
        if len(same) < anchor.copies:
            return None
        return min(same, key=lambda rule: abs(rule.number - anchor.number))

    def excerpt(self, line: int) -> str:
        return self.lines[line - 1].rstrip("\r\n") if 0 < line <= len(self.lines) else ""

    @cached_property
    def appendix_lines(self) -> frozenset[int]:
        """The indexes of the lines that are not core: the appendix heading and the reminders."""
        heading = [index for block in self.appendices[:1] for index in range(block.start, block.end)]
        return frozenset([*heading, *(reminder.line - 1 for reminder in self.reminders)])

    @cached_property
    def core(self) -> str:
        return "".join(line for index, line in enumerate(self.lines) if index not in self.appendix_lines)

    @cached_property
    def newline(self) -> str:
        return "\r\n" if self.source.count("\r\n") * 2 > self.source.count("\n") else "\n"

    @cached_property
    def language(self) -> Language:
        """That of the appendix, else that of the prose. Anything but Chinese gets English."""
        if self.appendices:
            return heading_language(self.appendices[0].content) or "en"
        prose = " ".join(mask_code_spans(rule.text, " ") for rule in self.rules if rule.kind != "code")
        han, kana, words = (len(re.findall(unit, prose)) for unit in ("[一-鿿]", "[ぁ-ヿ]", "[A-Za-z]+"))
        return "zh" if han > words and kana * 5 < han else "en"

    def _read_body(self) -> None:
        path: tuple[str, ...] = ()
        open_headings: dict[int, str] = {}
        in_appendix = False
        for block, lead_in in _with_lead_ins(self.root):
            if block.type == "heading":
                level = int(block.info)
                open_headings = {outer: text for outer, text in open_headings.items() if outer < level}
                open_headings[level] = block.content
                path = tuple(open_headings.values())
                self.headings.append(Heading(level, block.content, block.start + 1, path))
                in_appendix = (
                    self.file in SKILL_FILES and level == 2 and bool(heading_language(block.content))
                )
                if in_appendix:
                    self.appendices.append(block)
            else:
                for part in self._take_reminders(block) if in_appendix and block.type in LISTS else [block]:
                    self._read_rules(part, path, lead_in)

    def _take_reminders(self, items: Block) -> list[Block]:
        """Record the list's reminders, and return its other items."""
        others = []
        for item in items.children:
            one_line = item.end - item.start == 1
            if one_line and (reminder := read_reminder(self.excerpt(item.end), item.end)):
                self.reminders.append(reminder)
            else:
                others.append(item)
        self.strays += others
        return others

    def _read_rules(self, block: Block, headings: tuple[str, ...], lead_ins: tuple[str, ...]) -> None:
        if block.type == "paragraph":
            self._add_rule("paragraph", block.content, block, headings, lead_ins)
        elif block.type in CODE:
            self._add_rule("code", block.content.removesuffix("\n"), block, headings, lead_ins)
        elif block.type == "tr":
            row = self.lines[block.start].lstrip(" \t>").rstrip()
            self._add_rule("row", row, block, headings, lead_ins)
        elif block.type != "thead":
            for child, lead_in in _with_lead_ins(block):
                self._read_rules(child, headings, lead_ins + lead_in)

    def _add_rule(
        self,
        kind: Literal["paragraph", "row", "code"],
        text: str,
        block: Block,
        headings: tuple[str, ...],
        lead_ins: tuple[str, ...],
    ) -> None:
        self.rules.append(Rule(len(self.rules) + 1, self.file, kind, text, headings, lead_ins, block))


@lru_cache(maxsize=64)  # The editor and the linter read the same two versions of a file.
def parse(source: str, file: str = "SKILL.md") -> Document:
    return Document(source, file)


def introduces(block: Block) -> bool:
    """Whether the block is a paragraph that leads in to the one after it."""
    # The ending decides, and a short tail keeps the search cheap.
    return block.type == "paragraph" and bool(
        _INTRODUCES.search(block.content, max(0, len(block.content) - 120))
    )


def _with_lead_ins(parent: Block) -> Iterator[tuple[Block, tuple[str, ...]]]:
    """Each child, with the paragraph that introduces it, if any. Code blocks in a row share theirs."""
    previous = None
    lead_in: tuple[str, ...] = ()
    for block in parent.children:
        if not (previous and previous.type in CODE and block.type in CODE):
            lead_in = (previous.content,) if previous and introduces(previous) else ()
        yield block, lead_in
        previous = block
