"""Markdown in which other people's text stays text, and the marked sections that the bot rewrites."""

import re
from collections.abc import Iterable

from skillmend.text import clip, collapse, mask_code_spans

_JOINER = "\u2060"
_HIDDEN = re.compile(
    "[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)
# Code is no shelter from these: a squash can make the body a commit message, and logs and markers
# are read as plain text. A joiner after the first character breaks each and cannot be seen.
_LIVE = re.compile(
    r"(?<![a-z0-9])@(?=[a-z0-9])"
    r"|(?<![a-z])(?=(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)\b[:\s]*(?:[\w./-]{0,140}#\d|gh-\d|https?://))[cfr]"
    r"|<(?=!--\s*/?skillmend)"
    r"|\[(?=skillmend |(?:skip|no) (?:ci|actions)\]|(?:ci|actions) skip\])"
    r"|^(?=skill(?:-signal[\w-]*)?:|co-authored-by:|skip-checks:)[sc]"
    r"|t(?=his reverts commit)"
    r"|^[ \t]*:(?=:)|#(?=#\[)",
    re.IGNORECASE | re.MULTILINE,
)
_WORD = re.compile(r"""([^\s`'"()，。；：（）「」]+)""")
_LINKED = re.compile(r"@\w|#\d|://|www\.|\bgh-\d", re.IGNORECASE)
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "`": "'"}


def block(text: str, language: str = "text") -> str:
    text = _defused(text.replace("\r\n", "\n").strip("\n"))
    fence = "`" * max(3, _longest_backticks(text) + 1)
    return f"{fence}{language}\n{text}\n{fence}"


def code(text: str) -> str:
    text = _defused(collapse(text))
    ticks = "`" * (_longest_backticks(text) + 1)
    return f"{ticks} {text} {ticks}" if len(ticks) > 1 or not text else f"`{text}`"


def prose(text: str, limit: int = 1000) -> str:
    """One line that keeps its code spans. Nothing else in it is Markdown, and nothing is a link."""
    text = _defused(clip(collapse(text), limit))
    written = ""
    for run in re.finditer(r"(\0+)|[^\0]+", mask_code_spans(text, "\0")):
        piece = text[run.start() : run.end()]
        parts = [code(piece.strip("`"))] if run[1] else map(_plain, _WORD.split(piece))
        for part in parts:
            # Backticks that touch would make one delimiter of two.
            written += f" {part}" if written.endswith("`") and part.startswith("`") else part
    return written


def quotation(text: str, limit: int) -> str:
    """Unlike a block, it wraps. No line of it starts a list or underlines a heading."""
    lines = (prose(line, limit) for line in clip(text, limit).split("\n") if line.strip())
    return "  \n".join("> " + re.sub(r"^(\d*)([-+=.)])", r"\1\\\2", line) for line in lines)


def restored(text: str) -> str:
    """Text as it was before it was quoted, for when a maintainer pastes it back."""
    return text.replace(_JOINER, "")


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(filter(None, parts))


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def folded(summary: str, content: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{content}\n\n</details>"


def section(name: str, content: str) -> str:
    return f"<!-- skillmend:{name} -->\n\n{content}\n\n<!-- /skillmend:{name} -->"


def sections(text: str) -> dict[str, str]:
    """Each whole section, markers included, by name."""
    found = re.finditer(
        r"^<!-- skillmend:(\w+) -->.*?^<!-- /skillmend:\1 -->", text, re.MULTILINE | re.DOTALL
    )
    return {one[1]: one[0] for one in found}


def with_sections(text: str, new: str) -> str:
    """Put the sections of `new` in place of their namesakes, or at the end. All else stays."""
    old = sections(text)
    for name, whole in sections(new).items():
        text = text.replace(old[name], whole, 1) if name in old else paragraphs(text, whole)
    return text


def with_section(text: str, name: str, content: str) -> str:
    """Rewrite a section at any depth. A text that lacks it stays as it is."""
    pattern = rf"^<!-- skillmend:{name} -->.*?^<!-- /skillmend:{name} -->"
    return re.sub(pattern, lambda _: section(name, content), text, flags=re.MULTILINE | re.DOTALL)


def _plain(text: str) -> str:
    if _LINKED.search(restored(text)):
        bare = text.rstrip(".,;:")
        return code(bare) + text[len(bare) :]
    return re.sub(r"[&<>`\\*_\[\]|~$#]", lambda mark: _ENTITIES.get(mark[0], f"\\{mark[0]}"), text)


def _defused(text: str) -> str:
    return _LIVE.sub(rf"\g<0>{_JOINER}", _HIDDEN.sub("\ufffd", text))


def _longest_backticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
