"""What a redaction rule is. Every pattern bounds or forbids backtracking, which keeps it linear."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

MARK = "[redacted]"


def hide(match: re.Match[str], group: str = "secret", length: int | None = None) -> str:
    """The match, with the group (or its first `length` characters) replaced."""
    start = match.start(group) - match.start()
    return match[0][:start] + MARK + match[0][start + (length or len(match[group])) :]


class Rule(NamedTuple):
    hints: tuple[str, ...]
    """Lower-case words, one of which any match holds: most text then needs no pattern at all."""
    pattern: str
    replace: Callable[[re.Match[str]], str] = hide
    sign: str = ""
    """For a slow pattern, a quick one that picks out the lines, in lower case, on which it could match."""

    def apply(self, text: str) -> str:
        replaced = partial(re.sub, self.pattern, self.replace)
        if not self.sign:
            return replaced(text)
        shows = re.compile(self.sign).search
        return "\n".join([replaced(line) if shows(line.lower()) else line for line in text.split("\n")])
