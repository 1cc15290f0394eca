"""Replacing words inside rules, and finding the other rules that repeat a wrong fact."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from skillmend.errors import Held
from skillmend.signal import Replace
from skillmend.skill.blocks import continuation, margin, without_marker
from skillmend.skill.document import Document, Rule
from skillmend.skill.polarity import is_counter_example, is_forbidden_item, prohibits
from skillmend.text import code_spans, collapse, logical_lines, quote_pattern

_NAME_LIKE = r"(?a)\w[/_.=:-]\w|^/\w|\w/$|^--\w"
_CELL_BORDER = r"(?<!\\)\|"


class Rewrite(NamedTuple):
    rule: Rule
    lines: str
    """What takes the place of the rule's source lines."""
    text: str
    """What the rule should then read."""


def is_fact(old: str) -> bool:
    """Whether the words are particular enough to mean the same wherever they stand. "30" and "-f" are not."""
    is_phrase = (len(old.split()) > 1 and len(old) >= 7) or len(re.findall("[ぁ-鿿]", old)) >= 4
    return is_phrase or (len(old) >= 5 and bool(re.search(_NAME_LIKE, old)))


def rewrite(document: Document, rule: Rule, edit: Replace) -> Rewrite | None:
    """None if the rule already says `new` wherever it says `old`."""
    words = _without_markers(document, rule)
    whole = list(quote_pattern(edit.old, whole_words=True).finditer(words))
    places = _not_yet_fixed(whole or list(quote_pattern(edit.old).finditer(words)), edit)
    if len(places) > 1 and not is_fact(edit.old):
        raise Held(f"Rule {rule.number} has the quoted words {len(places)} times. Quote more, to show which.")
    return _splice(document, rule, places, edit.new) if places else None


def repeats(document: Document, target: Rule, edit: Replace) -> list[Rewrite]:
    """The same correction, in each other rule that states the same fact."""
    pattern = quote_pattern(edit.old, whole_words=True)
    rewrites = []
    for rule in document.rules:
        if rule is target or not pattern.search(rule.text) or not _states_the_same(rule, target, edit):
            continue
        if places := _not_yet_fixed(list(pattern.finditer(_without_markers(document, rule))), edit):
            rewrites.append(_splice(document, rule, places, edit.new))
    return rewrites


def _states_the_same(rule: Rule, target: Rule, edit: Replace) -> bool:
    old, new = collapse(edit.old), collapse(edit.new)
    extends = old in new
    contrasts = not extends and new not in old and new in rule.flat
    if contrasts or _warns_against(rule, old) != _warns_against(target, old):
        return False
    if rule.flat == target.flat:
        return True
    commands, own = _commands_with(rule, old), _commands_with(target, old)
    if extends or not new:
        # Adding to one command, or taking from it, says nothing of another that merely starts alike.
        return bool(commands) and commands <= own
    if old.startswith("-"):
        # A flag is a fact about one program.
        return _programs(commands) <= _programs(own)
    return old != target.flat or target.kind == "code"


def _programs(commands: set[str]) -> set[str]:
    return {command.split()[0] for command in commands if not command.startswith("-")}


def _warns_against(rule: Rule, words: str) -> bool:
    clause = re.split(r"[.;,] |[。；，]", rule.flat.partition(words)[0])[-1]
    return is_counter_example(rule) or is_forbidden_item(rule) or (rule.kind != "code" and prohibits(clause))


def _commands_with(rule: Rule, words: str) -> set[str]:
    commands = logical_lines(rule.text) if rule.kind == "code" else code_spans(rule.text)
    return {collapse(command) for command in commands if words.strip("`") in collapse(command)}


def _not_yet_fixed(places: list[re.Match[str]], edit: Replace) -> list[re.Match[str]]:
    """Leaves out an `old` that is part of `new`, so that a second application adds nothing."""
    done = [found.span() for found in quote_pattern(edit.new).finditer(places[0].string)] if places else []
    return [
        place
        for place in places
        if not any(start <= place.start() and place.end() <= end for start, end in done)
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


def _splice(document: Document, rule: Rule, places: list[re.Match[str]], new: str) -> Rewrite:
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
    return without_marker(new) if rule.block.item else new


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
