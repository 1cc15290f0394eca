"""Access to wording.toml, and the two ways in which one text can point at another."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from skillmend.judge.shell import is_flag
from skillmend.text import Language, clip, collapse


@cache
def _data() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("wording.toml").read_text(encoding="utf-8"))


@cache
def _compile(lines: str) -> re.Pattern[str]:
    # ASCII, so that a word also ends where Chinese begins.
    return re.compile(f"(?:(?<![a-z])|(?![a-z]))(?:{'|'.join(lines.splitlines())})", re.I | re.A | re.M)


def pattern(name: str) -> re.Pattern[str]:
    return _compile(_data()["reads"][name])


def says(name: str, text: str) -> bool:
    return bool(pattern(name).search(text))


def any_is(name: str, words: Iterable[str]) -> bool:
    return any(pattern(name).match(word) for word in words)


def is_evasive(words: Sequence[str]) -> bool:
    """Whether they make a command pass without doing its job."""
    return any(any_is(kind, words) for kind in ("probe", "looks", "weaker"))


def prevents(step: str, symptom: str) -> bool:
    pairs = _data()["prevents"]
    return any(_compile(it["step"]).search(step) and _compile(it["symptom"]).search(symptom) for it in pairs)


def write(name: str, language: Language, **values: str) -> str:
    return str(_data()["writes"][name][language == "zh"]).format(**values)


def code(text: str) -> str:
    """The text as a short code span, for a note."""
    return f"`{clip(collapse(text).replace('`', ''), 100)}`"


def terms(text: str) -> set[str]:
    """What a text is about: the stems of its words, and its pairs of Chinese characters."""
    found = re.findall(r"[a-z]{3,}", text.lower()) + re.findall(r"(?=([一-鿿]{2}))", text)
    filler = pattern("filler")
    return {re.sub(r"(?<=...)(ing|ed|es|e|s)$", "", word)[:5] for word in found if not filler.match(word)}


def tokens(words: Iterable[str], unlike: Iterable[str] = ()) -> set[str]:
    """The parts of some words that other words lack: of two addresses, perhaps only the port."""
    mine, theirs = (set(re.findall(r"-{0,2}\w[\w-]*", " ".join(side))) for side in (words, unlike))
    return mine - theirs


def names(text: str, words: Iterable[str]) -> bool:
    """Whether the text holds one of the words, whole. A flag may be quoted in place of its dashes."""
    for word in words:
        lead = "(?:--?|['\"‘`])" if is_flag(word) else ""
        if re.search(rf"(?<![\w-]){lead}{re.escape(word.lstrip('-') or word)}(?![\w-])", text, re.ASCII):
            return True
    return False
