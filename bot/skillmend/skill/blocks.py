"""Markdown's block structure, tied to source lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from markdown_it import MarkdownIt

# With HTML on, a tag such as <Good> above a fence swallows it, and later fences pair wrongly.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable(["inline", "text_join"])
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_CHECKBOX = re.compile(r"\[[ xX]\] ")

LISTS = ("bullet_list", "ordered_list")
CODE = ("fence", "code_block")
ITEM_MARKER = r"(?:[-*+]|\d{1,9}[.)])"


@dataclass(eq=False, slots=True)
class Block:
    """Covers `lines[start:end]`, without the blank lines after it."""

    type: str
    start: int
    end: int
    parent: "Block | None" = field(default=None, repr=False)
    children: list["Block"] = field(default_factory=list, repr=False)
    content: str = ""
    info: str = ""
    """A fence's info string, an ordered item's number, or a heading's level."""

    def ancestors(self) -> Iterator["Block"]:
        block = self.parent
        while block:
            yield block
            block = block.parent

    @property
    def item(self) -> "Block | None":
        """The innermost list item around it."""
        return next((block for block in self.ancestors() if block.type == "list_item"), None)


def split_lines(source: str) -> list[str]:
    """Lines with their endings, split where CommonMark splits them and nowhere else."""
    return _LINE.findall(source)


def is_blank(line: str) -> bool:
    return not line.strip(" \t>\r\n")


def frontmatter_length(lines: list[str]) -> int:
    if not lines or lines[0].lstrip("\ufeff").rstrip() != "---":
        return 0
    return next((index + 1 for index in range(1, len(lines)) if lines[index].rstrip() in ("---", "...")), 0)


def parse_blocks(lines: list[str], skip: int = 0) -> Block:
    """The tree of blocks, leaving out the first `skip` lines."""
    root = current = Block("root", skip, len(lines))
    for token in _PARSER.parse(("\n" * skip + "".join(lines[skip:])).removeprefix("\ufeff")):
        if token.type == "inline":
            current.content = token.content
        elif token.nesting < 0:
            current = current.parent or root
        else:
            start, end = token.map or (current.start, current.end)
            while end > start + 1 and is_blank(lines[end - 1]):
                end -= 1
            info = token.tag[1] if token.type == "heading_open" else token.info
            block = Block(token.type.removesuffix("_open"), start, end, current, [], token.content, info)
            current.children.append(block)
            if token.nesting > 0:
                current = block
    return root


def margin(lines: list[str], block: Block) -> str:
    """The indentation and container markers before the block, on its first line."""
    line = lines[block.start].removeprefix("\ufeff")
    if block.type == "code_block":
        return line[: max(0, len(line.rstrip()) - len(block.content.partition("\n")[0].rstrip()))]
    width = 0
    for outer in reversed(list(block.ancestors())):
        opens_here = outer.type == "list_item" and outer.start == block.start
        marker = ITEM_MARKER if opens_here else ">" if outer.type == "blockquote" else ""
        if found := re.compile(rf"[ \t]*{marker}").match(line, width):
            width = found.end()
    return line[: len(line) - len(line[width:].lstrip(" \t"))]


def continuation(margin: str) -> str:
    """What a later line of the same block starts with: quote markers stay, list markers become spaces."""
    return re.sub(r"[^>\t]", " ", margin)


def without_marker(item: str) -> str:
    return re.sub(rf"^{ITEM_MARKER} +", "", item)


def with_checkbox_of(task: str, text: str) -> str:
    """The text as an item of the same kind: in a task list, it needs a box too."""
    box = _CHECKBOX.match(task)
    return box[0] + text if box and not _CHECKBOX.match(text) else text
