"""Small operations on text that every layer needs."""

import re
from typing import Literal

Language = Literal["en", "zh"]

SHELL_FENCES = frozenset(
    {"", "bash", "sh", "zsh", "shell", "console", "terminal", "powershell", "pwsh", "cmd"}
)

# An escaped backtick opens no span, so escapes are matched too, and passed over.
_CODE_SPAN = re.compile(r"\\[\\`]|(`++)(?:(.+?)(?<!`)\1(?!`))?", re.DOTALL)


def collapse(text: str) -> str:
    """One line with single spaces: the form in which quotes are compared."""
    return " ".join(text.split())


def clip(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def code_spans(markdown: str) -> list[str]:
    return [match[2].strip() for match in _CODE_SPAN.finditer(markdown) if match[2]]


def mask_code_spans(markdown: str, filler: str = "x") -> str:
    """Overwrite code spans, keeping every offset, so that a search sees only prose."""
    return _CODE_SPAN.sub(lambda match: filler * len(match[0]) if match[2] else match[0], markdown)


def logical_lines(code: str) -> list[str]:
    """Each line together with those that a backslash continues it on, collapsed."""
    return [collapse(line) for line in re.split(r"(?<!\\)\n", code)]


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def quote_pattern(quote: str, *, whole_words: bool = False) -> re.Pattern[str]:
    """Matches the quote however its whitespace is laid out.

    With `whole_words`, `--env` is found in neither `--env-file` nor `x--env`, and `a/b` not in `x/a/b.md`.
    """
    words = quote.split()
    pattern = r"\s+".join(map(re.escape, words)) or "(?!)"
    if whole_words and words:
        # ASCII only: Chinese puts no spaces around a word.
        if re.match(r"(?a)[\w./-]", words[0]):
            pattern = rf"(?a:(?<![\w/-])(?<!\w\.)){pattern}"
        if re.match(r"(?a)\w", words[-1][-1]):
            pattern = rf"{pattern}(?a:(?![\w-]|\.\w))"
    return re.compile(pattern)
