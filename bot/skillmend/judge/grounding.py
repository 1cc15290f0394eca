"""The commands, flags, paths and URLs that a fix brings in, and whether anything vouches for them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from skillmend.judge.shell import PLACEHOLDER, parse
from skillmend.text import SHELL_FENCES, code_spans

_FENCE = re.compile(r"^ *(`{3,}|~{3,}) *(\w*).*\n((?s:.*?))\n *\1", re.MULTILINE)
# `$(…)` is a command, not a placeholder.
_WILDCARD = re.compile(rf"(?!\$\()(?:{PLACEHOLDER.pattern})|\*+")
_URL = re.compile(r"\b(?:[a-z][a-z0-9+]{1,15}://|www\.)[\w.~:/?#@!$&+,;=%\0-]*[\w/\0]", re.ASCII)
_FLAG = re.compile(r"(?<![\w\0-])--[A-Za-z][\w-]*", re.ASCII)
_SHORT_FLAG = re.compile(r"(?<=[\s`])-[A-Za-z]+(?![A-Za-z_-])")
_SLASHED = re.compile(r"(?<![\w.~\0/@+-])[\w.~\0@+-]*/[\w.~\0/@+-]*", re.ASCII)
_FILE = re.compile(r"(?<![^\s=`])[\w-]+\.[a-z][a-z0-9]{0,5}(?![^\s`])", re.ASCII)
_PROSE_PATH = re.compile(r"^(?:~|\.{0,2})/\.?\w|/[\w-]+\.[a-z]\w{0,5}$|^\.\w+/")
_NAME = re.compile(r"[a-z][a-z0-9_-]*")


class Term(NamedTuple):
    text: str
    parts: tuple[str, ...]
    """They have to occur together in one passage: a command and its usage text, a folder and its listing."""

    def beyond(self, text: str) -> "Term":
        """A path or URL less the parts that the text has: mending its port needs no proof of its host."""
        is_address = "/" in self.text
        return Term(self.text, tuple(part for part in self.parts if not (is_address and _occurs(part, text))))


def terms_of(text: str, language: str | None = None) -> list[Term]:
    """The terms in Markdown or, given its language, in code. A placeholder stands for anything."""
    if language is not None:
        return list(_code_terms(text, language))
    prose = _FENCE.sub(" ", text)
    return [
        *(term for fence in _FENCE.finditer(text) for term in _code_terms(fence[3], fence[2])),
        *(term for span in code_spans(prose) for term in _code_terms(span, "")),
        *_literal_terms(_WILDCARD.sub("\0", prose), is_shell=False),
    ]


def ungrounded(terms: Iterable[Term], passages: Iterable[str]) -> list[str]:
    """The terms that no passage holds. Reads only as many passages as it needs."""
    missing = list(dict.fromkeys(terms))
    for passage in passages if missing else ():
        missing = [term for term in missing if not all(_occurs(part, passage) for part in term.parts)]
        if not missing:
            break
    return list(dict.fromkeys(term.text for term in missing))


def _code_terms(code: str, language: str) -> Iterator[Term]:
    is_shell = language.lower() in SHELL_FENCES
    literal = _WILDCARD.sub("\0", code)
    yield from _literal_terms(literal, is_shell)
    if not is_shell:
        return
    yield from (_term(name, [name]) for name in _FILE.findall(literal))
    for script in (code, *re.findall(r"\$\(([^()]+)\)", code)):
        for command in parse(script):
            words = [word for word in command.words if "=" not in word[1:]]
            if words and _NAME.fullmatch(words[0]) and words[1:2] != ["="] and not command.is_builtin:
                names = [word for word in words[:2] if _NAME.fullmatch(word)]
                yield _term(" ".join(names), names)


def _literal_terms(text: str, is_shell: bool) -> Iterator[Term]:
    for url in _URL.findall(text):
        authority, _, rest = url.split("://", 1)[-1].partition("/")
        yield _term(url, [part.strip("/.") for part in (*re.split("[:\0]", authority), *rest.split("\0"))])
    text = _URL.sub(" ", text)
    for flag in _FLAG.findall(text) + (_SHORT_FLAG.findall(f" {text}") if is_shell else []):
        yield _term(flag, [flag.rstrip("-")])
    for path in (found.rstrip(".") for found in _SLASHED.findall(text)):
        if is_shell or _PROSE_PATH.search(path):
            yield _term(path, [part.strip(".~-") for part in re.split("[/\0]", path)])


def _term(text: str, parts: Iterable[str]) -> Term:
    return Term(text.replace("\0", "…"), tuple(filter(None, parts)))


def _occurs(part: str, passage: str) -> bool:
    """Not as a piece of something longer: `--force-with-lease` does not vouch for `--force`."""
    if part not in passage:
        return False
    if part.startswith("-"):
        return re.search(rf"(?<![A-Za-z0-9-]){re.escape(part)}(?![A-Za-z_-])", passage) is not None
    before = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt]))" if part[0].isalnum() else ""
    after = "(?![A-Za-z0-9])" if part[-1].isalnum() else ""
    return re.search(before + re.escape(part) + after, passage) is not None
