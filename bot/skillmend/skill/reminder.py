"""The text of the appendix: its heading and its one-line reminders."""

import re
from typing import NamedTuple

from skillmend.text import Language, code_spans, mask_code_spans, quote_pattern

HEADINGS: dict[Language, str] = {"en": "⚠️ Execution reminders", "zh": "⚠️ 执行提醒"}
TEMPLATES: dict[Language, str] = {
    "en": '- **{scenario}**: "{quote}" must not be skipped. Common slip: {deviation}',
    "zh": "- **{scenario}**：「{quote}」不可跳过。常见偏差：{deviation}",
}
MAX_LENGTHS = {"scenario": 60, "quote": 500, "deviation": 200}

_START = r"[-*] \*\*((?:(?!\*\*).)+)\*\*"
_FORMS: dict[Language, str] = {
    "en": rf'{_START}: "(.+)" must not be skipped\. Common slip: (\S.*)',
    "zh": rf"{_START}：(.+)不可跳过。常见偏差：(\S.*)",
}
_TERM = r"""(?ax)
    \]\([^)]*\)? | \]\[[^\]]*\] | &\#?\w+; | `                       # link targets, entities, stray backticks
  | \b[a-z][\w+.-]*://[!-~]*[\w/]                                    # URLs
  | (?<![\w\xc0-\u036f-]) (?:--\w|-[A-Za-z])[\w-]*                   # flags, though not in pré-commit
  | (?<![\w.~$:-]) [\w.~$:-]* (?:[/\\][\w.~$-]*\w)+ /?               # paths
  | (?<![\w.-]) [\w.-]+/ (?!\w)                                      # folders
  | (?<![\w.-]) (?:[\w-]+(?:\.[\w-]+)*)? \.[A-Za-z]\w+               # file and host names
  | (?<![\w.-]) (?:[\w-]{2,}\.[a-z] | \d+(?:\.\d+){3}) \b            # main.c, though not e.g.; addresses
"""
_NOT_A_PATH = r"and/or|[A-Z]+/[A-Z]+|[\d/]+"


class Reminder(NamedTuple):
    scenario: str
    quote: str
    deviation: str
    language: Language
    line: int = 0

    def render(self) -> str:
        return TEMPLATES[self.language].format(**self._asdict())


def heading_language(heading: str) -> Language | None:
    """The language of the appendix that this heading opens, if it opens one."""
    # Editors drop the emoji's variation selector at times.
    plain = heading.replace("\ufe0f", "")
    return next(
        (language for language, text in HEADINGS.items() if text.replace("\ufe0f", "") == plain), None
    )


def read_reminder(text: str, line: int) -> Reminder | None:
    if len(text.splitlines()) != 1:
        return None
    for language, form in _FORMS.items():
        if found := re.fullmatch(form, text.rstrip(" ")):
            scenario, quote, deviation = found.groups()
            if language == "zh" and quote.startswith("「") and quote.endswith("」"):
                quote = quote[1:-1]
            return Reminder(scenario, quote, deviation, language, line)
    return None


def foreign_terms(reminder: Reminder, core: str) -> list[str]:
    """The code spans, flags, paths and links in a reminder's own words that the core lacks."""
    terms = []
    for words in (reminder.scenario, reminder.deviation):
        terms += code_spans(words)
        terms += re.findall(_TERM, mask_code_spans(words, " "))
    return [
        term
        for term in dict.fromkeys(terms)
        if term == "`" or not (re.fullmatch(_NOT_A_PATH, term) or _mentions(core, term))
    ]


def _mentions(core: str, term: str) -> bool:
    # A file may be named without its folder.
    return any(quote_pattern(start + term, whole_words=True).search(core) for start in ("", "./")) or bool(
        re.search(rf"/{re.escape(term)}(?a:(?![\w-]))", core)
    )
