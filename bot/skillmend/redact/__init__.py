"""Takes secrets and personal details out of text.

Fixes are copied from run text, so ordinary commands, placeholders and hashes must survive.
"""

import os
import re
from collections.abc import Sequence

from skillmend.redact import commands, labelled, personal, tokens
from skillmend.redact.rule import MARK as MARK

_RULES = (*tokens.RULES, *labelled.RULES, *commands.RULES, *personal.RULES, tokens.ANY_PROVIDER)
_HINTED = [(hint, rule) for rule in _RULES for hint in rule.hints]


class Redactor:
    """`redact` for many texts: it reads the environment and compiles the user's patterns once."""

    def __init__(self, extra: Sequence[str] = ()) -> None:
        values = {value.strip() for key, value in os.environ.items() if labelled.names_secret(key)}
        # A short value, such as "test", would take ordinary words with it.
        secrets = [value for value in values if len(value) >= 8 and not labelled.is_placeholder(value)]
        self._values = sorted(secrets, key=lambda value: (-len(value), value))
        self._patterns = [re.compile(pattern) for pattern in extra]

    def __call__(self, text: str) -> str:
        # One redaction can uncover another, by ending a word. Real text settles after one pass.
        for _ in range(4):
            before, text = text, self._once(text)
            if text == before:
                break
        return text

    def _once(self, text: str) -> str:
        for value in self._values:
            text = text.replace(value, MARK)
        lowered = text.lower()
        for rule in dict.fromkeys([rule for hint, rule in _HINTED if hint in lowered]):
            text = rule.apply(text)
        for pattern in self._patterns:
            text = MARK.join(pattern.sub(lambda match: match[0] and MARK, part) for part in text.split(MARK))
        return text


def redact(text: str, extra: Sequence[str] = ()) -> str:
    """Replace each secret, home folder name, e-mail address and match of `extra` with the mark."""
    return Redactor(extra)(text)


def is_redacted(text: str) -> bool:
    """Whether something was taken out, so that the text is no longer fit to copy into a skill."""
    return MARK in text
