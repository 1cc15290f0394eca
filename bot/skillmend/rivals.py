"""Signals on one rule share an id. These tell one fault, however it is worded, from two."""

import re
from collections import Counter
from collections.abc import Callable

from skillmend.feedback import corrected
from skillmend.signal import Delete, Insert, Kind, Move, Replace, Signal
from skillmend.text import code_spans

# A flag or a path is one word, and so is each Chinese character.
_WORD = re.compile(r"(?a:(?<![\w./-])[\w./-]*\w)|\w")


def are_rivals(one: Signal, other: Signal) -> bool:
    """Whether they are about different faults, so that neither bears the other out."""
    if not one.rule or one.kind is Kind.EXECUTION_LAPSE:
        return False
    if not (one.edit and other.edit):
        mine, theirs = _blamed_flags(one), _blamed_flags(other)
        return bool(mine and theirs) and mine.isdisjoint(theirs)
    if isinstance(one.edit, Move) or isinstance(other.edit, Move):
        return type(one.edit) is not type(other.edit)
    mine, theirs = _removed(one), _removed(other)
    if mine and theirs:
        return mine.isdisjoint(theirs)
    mine, theirs = _added(one, _code_words), _added(other, _code_words)
    if mine and theirs:
        # `make test` and `make install` are two steps.
        return 2 * len(mine & theirs) <= min(len(mine), len(theirs))
    mine, theirs = _added(one, _words), _added(other, _words)
    return bool(mine or theirs) and mine.isdisjoint(theirs)


def goes_beyond(one: Signal, other: Signal) -> bool:
    """Whether `one` has something that would be lost if only the edit of `other` were made."""
    return are_rivals(one, other) or not _removed(one) <= _removed(other)


def _removed(signal: Signal) -> set[str]:
    before, after = _texts(signal)
    return set(_words(before) - _words(after))


def _added(signal: Signal, words: Callable[[str], Counter[str]]) -> set[str]:
    before, after = _texts(signal)
    return set(words(after) - words(before))


def _texts(signal: Signal) -> tuple[str, str]:
    """The rule, and what the edit leaves in its place."""
    rule = signal.rule.text if signal.rule else ""
    match signal.edit:
        case Replace() as edit:
            return rule, corrected(rule, edit)
        case Insert(text):
            return rule, f"{rule}\n{text}"
        case Delete():
            return rule, ""
    return rule, rule


def _blamed_flags(signal: Signal) -> set[str]:
    """With no fix to go by: the rule's flags that the error names."""
    errors = _words(" ".join(cited.quote for cited in signal.evidence if cited.shows == "failure"))
    return {word for word in _words(_texts(signal)[0]) if word.startswith("-") and word in errors}


def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(text))


def _code_words(text: str) -> Counter[str]:
    return _words(" ".join(code_spans(text)))
