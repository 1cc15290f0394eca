"""Replacing words inside a rule, and inside the other rules that repeat them."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from skillmend.errors import Held
from skillmend.signal import Replace
from skillmend.skill.blocks import continuation, margin, with_checkbox_of, without_marker
from skillmend.skill.document import Document, Rule
from skillmend.skill.facts import Fact, Mention, is_fact, mentions
from skillmend.text import collapse, quote_pattern

_CELL_BORDER = r"(?<!\\)\|"


class Rewrite(NamedTuple):
    rule: Rule
    lines: str
    """What takes the place of the rule's source lines."""
    text: str
    """What the rule should then read."""


def own_mentions(document: Document, rule: Rule, edit: Replace) -> list[Mention]:
    """Where the edit's own rule is to change. Nowhere, if it already says `new` wherever it says `old`."""
    text = _without_markers(document, rule)
    places = _not_yet_fixed(mentions(rule, text, edit.old) or _within_words(rule, text, edit), edit)
    if len(places) > 1:
        fact = Fact(edit, places[0])
        if not is_fact(edit.old) or not all(fact.is_meant_by(place, document) for place in places[1:]):
            raise Held(
                f"Rule {rule.number} has the quoted words {len(places)} times. Quote more, to show which."
            )
    return places


def repeats(document: Document, source: Mention, edit: Replace) -> list[Rewrite]:
    """The same correction, in each other rule that states the same fact."""
    fact, pattern = Fact(edit, source), quote_pattern(edit.old)
    rewrites = []
    for rule in document.rules:
        if rule is not source.rule and pattern.search(rule.text):
            unfixed = _not_yet_fixed(mentions(rule, _without_markers(document, rule), edit.old), edit)
            if places := fact.repeats_in(rule, unfixed, document):
                rewrites.append(rewrite(document, places, edit.new))
    return rewrites


def _within_words(rule: Rule, text: str, edit: Replace) -> list[Mention]:
    """A fix may quote part of a word. Once it is made, it must not go on to `--env-file` for `--env`."""
    places = [Mention(rule, found) for found in quote_pattern(edit.old).finditer(text)]
    if places and not edit.new.strip():
        raise Held(f"Rule {rule.number} has the quoted words only inside a longer word. Quote all of it.")
    is_made = edit.new not in edit.old and quote_pattern(edit.new, whole_words=True).search(text)
    return [] if is_made else places


def _not_yet_fixed(places: list[Mention], edit: Replace) -> list[Mention]:
    """Leaves out an `old` that is part of `new`, so that a second application adds nothing."""
    text = places[0].found.string if places else ""
    done = [found.span() for found in quote_pattern(edit.new).finditer(text)]
    return [
        place
        for place in places
        if not any(start <= place.found.start() and place.found.end() <= end for start, end in done)
    ]


def _without_markers(document: Document, rule: Rule) -> str:
    """The rule's source lines with fences, list markers and quote markers blanked, offsets intact."""
    lines = document.lines[rule.block.start : rule.block.end]
    texts = [""] * (rule.block.type == "fence") + rule.text.split("\n") + [""] * len(lines)
    blanked = []
    for line, text in zip(lines, texts, strict=False):
        width = len(line.rstrip()) - len(text.strip())
        blanked.append(" " * width + line[width:])
    return "".join(blanked)


def rewrite(document: Document, mentioned: list[Mention], new: str) -> Rewrite:
    """Put `new` at each of these places of one rule."""
    rule, places = mentioned[0].rule, [mention.found for mention in mentioned]
    source = "".join(document.lines[rule.block.start : rule.block.end])
    text = words = places[0].string
    indent, is_code = continuation(margin(document.lines, rule.block)), rule.kind == "code"
    for place in reversed(places):
        written = _fitted(new, rule, place[0])
        start, end = place.span() if written else _with_spare_space(words, *place.span(), is_code=is_code)
        if "\n" in written:
            first, *rest = written.split("\n")
            laid_out = first + "".join(document.newline + (indent + line).rstrip() for line in rest)
        else:
            laid_out = _rewrapped(place, source, written, is_code=is_code)
        source = source[:start] + laid_out + source[end:]
        text = text[:start] + written + text[end:]
    if rule.kind == "row" and len(re.findall(_CELL_BORDER, text)) != len(re.findall(_CELL_BORDER, rule.text)):
        raise Held(f"Rule {rule.number} is a table row, and the edit changes its columns. Keep each `|`.")
    return Rewrite(rule, source, text.strip())


def _fitted(new: str, rule: Rule, old: str) -> str:
    """The new text, less the markers that the rule's place supplies."""
    new = new.replace("\r\n", "\n").strip()
    if rule.kind == "row":
        return collapse(new if re.search(_CELL_BORDER, old) else re.sub(_CELL_BORDER, r"\\|", new))
    if collapse(old) != rule.flat:
        return new
    if rule.kind == "code":
        fenced = re.fullmatch(r"(?s)(`{3,})[^`\n]*\n(.*)\n\1", new)
        return fenced[2] if fenced else new
    return with_checkbox_of(old, without_marker(new)) if rule.block.item else new


def _rewrapped(place: re.Match[str], source: str, new: str, *, is_code: bool) -> str:
    """Give a one-line text the line breaks of what it replaces, between words that were neighbours there."""
    spaces = re.compile(r"\s+").finditer(place.string, *place.span())
    old_words, old_gaps = place[0].split(), [source[slice(*space.span())] for space in spaces]
    words, gaps = new.split(), re.findall(r"\s+", new)
    if len(words) == len(old_words) and not is_code:
        gaps = old_gaps
    else:
        known: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for pair, gap in zip(_neighbours(old_words), old_gaps, strict=True):
            known[pair].append(gap)
        gaps = [
            known[pair].pop(0) if known[pair] else gap
            for pair, gap in zip(_neighbours(words), gaps, strict=True)
        ]
    return "".join(word + gap for word, gap in zip(words, [*gaps, ""], strict=False))


def _neighbours(words: list[str]) -> list[tuple[str, str]]:
    # A backslash continues its line, whatever follows.
    return [(left, "" if left == "\\" else right) for left, right in pairwise(words)]


def _with_spare_space(words: str, start: int, end: int, *, is_code: bool) -> tuple[int, int]:
    """Widen a removal over the space beside it, or over its whole line if nothing else is on it."""
    line_start, line_end = words.rfind("\n", 0, start) + 1, words.find("\n", end) + 1
    before, rest = words[line_start:start], words[end:line_end] if is_code else words[end:]
    if before.strip():
        return start - (before.endswith(" ") and not rest[:1].isalnum()), end
    return (start, end + len(rest) - len(rest.lstrip())) if rest.strip() else (line_start, line_end)
