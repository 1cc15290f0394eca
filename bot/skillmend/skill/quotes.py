"""Legal quotes: the parts of a rule that keep its meaning when a reminder repeats them."""

import re
from collections.abc import Iterable
from itertools import takewhile

from skillmend.errors import Held
from skillmend.skill.document import Rule
from skillmend.skill.polarity import forbidding_lead_ins, is_counter_example, labels_bad, prohibits
from skillmend.skill.reminder import MAX_LENGTHS
from skillmend.text import collapse, logical_lines, mask_code_spans

# A question runs on to its answer: "Push to main? No."
_SENTENCE_END = r"[.!][*_]* (?=[*_\[]*[A-Z])|[。！][*_]* ?"
_ABBREVIATION = (
    r"(?i)(?:\b(?:e\.g|i\.e|etc|vs|cf|no|fig|approx|incl|esp|resp|mrs?|ms|dr|st|inc|ltd|[a-z]|\d+)|\.)\.$"
)
# A sentence that opens so says little without the one before it.
_LEANS_BACK = (
    r"\W*(?:(?:It|This|That|These|Those|They|Both|So|Then|Otherwise|Instead|But|Or|Also"
    r"|If (?:so|not|it|they))\b|这|它|此|否则|因此|所以|然后|但)"
)
# And one that opens so takes back part of it.
_RESTRICTS = r"\W*(?:(?:But|Except|Unless|However|Only (?:if|when|on|after))\b|但|不过|除非|ただし)"
_POINTS_AHEAD = r"(?i)[:：]|\b(?:following|these|below|this\W*$)|以下|下列|^\W*\w+\W*$(?<![。])"
_URGES = r"(?i)forget|skip|忘|跳过"  # "Don't forget:" forbids nothing.
_GOOD_LABEL = r"(?i)[✅✓]|\b(?:good|correct|right|instead|better|do:)|正确|推荐"
_TRAILING_COMMENT = r" (?:#|//) (.*)"
_COMMENT = r"\s*(?:#|//|--\s|/\*|<!--|;)"
_CLOSERS = {"(": ")", "[": "]", "（": "）", "「": "」", "“": "”"}


def is_legal(quote: str, rule: Rule) -> bool:
    quote, prefix = collapse(quote), _prefix(rule)
    if not quote.startswith(prefix) or is_counter_example(rule):
        return False
    body = quote.removeprefix(prefix)
    if rule.kind == "code":
        return any(
            body in (line, f"`{line}`", collapse(line.replace(" \\ ", " "))) for line in _code_quotes(rule)
        )
    flat = rule.flat
    bounds = _sentence_bounds(rule)
    ends = {end for _, end in bounds}
    return any(flat.startswith(body, start) and start + len(body) in ends for start, _ in bounds)


def owner(quote: str, rules: Iterable[Rule]) -> Rule | None:
    """The rule that the quote legally quotes; of several, one that it quotes whole, else the first."""
    words = quote.strip("` ").split()
    quoted = [rule for rule in rules if words and words[-1] in rule.text and is_legal(quote, rule)]
    return min(quoted, key=lambda rule: rule.flat != collapse(quote), default=None)


def widen(quote: str, rule: Rule) -> str:
    """The shortest legal quote of the rule that covers the given words."""
    if is_counter_example(rule):
        raise Held(
            f"Rule {rule.number} is a bad example or stands under a negative heading, so a quote of it "
            "would read as advice. Remind of a rule that says what to do."
        )
    prefix = _prefix(rule)
    wanted = collapse(quote).removeprefix(prefix)
    # A rule that is too long to quote whole is stood for by its first part that fits.
    room = MAX_LENGTHS["quote"] - len(prefix)
    covering = _covering_code(wanted, rule) if rule.kind == "code" else _covering_sentences(wanted, rule)
    if not covering:
        raise Held(f"That part of rule {rule.number} is empty or a bad example, so it cannot be quoted.")
    return prefix + next((part for part in covering if len(part) <= room), covering[0])


def _prefix(rule: Rule) -> str:
    return "".join(f"{collapse(lead_in)} " for lead_in in forbidding_lead_ins(rule))


def _covering_sentences(wanted: str, rule: Rule) -> list[str]:
    flat, bounds = rule.flat, _sentence_bounds(rule)
    at = flat.find(wanted)
    low, high = (at, at + len(wanted)) if wanted and at >= 0 else (0, len(flat))
    touched = [(start, end) for start, end in bounds if start < high and end > low]
    first = bounds.index(touched[0])
    while first and re.match(_LEANS_BACK, flat[bounds[first][0] :]):
        first -= 1
    following = bounds[bounds.index(touched[-1]) + 1 :]
    touched += takewhile(lambda span: re.match(_RESTRICTS, flat[span[0] : span[1]]), following)
    return [flat[start:end] for start in (bounds[first][0], touched[0][0]) for _, end in reversed(touched)]


def _covering_code(wanted: str, rule: Rule) -> list[str]:
    quotes = _code_quotes(rule)
    holding = sorted((line for line in quotes if wanted in line), key=len)
    if holding and wanted != rule.flat:
        return holding[:1]
    if wanted in rule.flat and not holding:
        quotes = [line for line in quotes if line in wanted]
    return sorted(quotes, key=lambda line: line != rule.flat and bool(re.match(_COMMENT, line)))


def _code_quotes(rule: Rule) -> list[str]:
    """The whole block, then its logical lines. What a comment marks as wrong is in neither."""
    quotes: list[str] = []
    is_bad = has_bad = False
    for line in logical_lines(rule.text):
        is_comment = bool(re.match(_COMMENT, line))
        if is_comment or line.endswith((":", "：")) or labels_bad(line):
            warns = prohibits(line) and not re.search(_URGES, line)
            is_bad = labels_bad(line) or warns or (is_bad and is_comment and not re.search(_GOOD_LABEL, line))
        elif not line:
            is_bad = False
        if is_bad or _is_marked_bad(line, rule.language):
            has_bad = True
        else:
            quotes.append(line)
    return list(filter(None, quotes if has_bad else [rule.flat, *quotes]))


def _is_marked_bad(line: str, language: str) -> bool:
    """By a comment at its end, or as the line that a diff removes."""
    comment = re.search(_TRAILING_COMMENT, line)
    return bool(comment and labels_bad(comment[1])) or (language == "diff" and line.startswith("-"))


def _sentence_bounds(rule: Rule) -> list[tuple[int, int]]:
    """Spans of the collapsed text. Where an end is in doubt, the sentence runs on."""
    flat = rule.flat
    if rule.kind == "row":
        return [(0, len(flat))]
    masked = mask_code_spans(flat, "X")
    bounds, start = [], 0
    for found in re.finditer(_SENTENCE_END, masked):
        sentence = masked[start : found.end()].rstrip()
        if re.search(_ABBREVIATION, sentence[-12:]) or _is_open(sentence) or found.end() == len(flat):
            continue
        if _governs_the_rest(sentence):
            break
        bounds.append((start, start + len(sentence)))
        start = found.end()
    return [*bounds, (start, len(flat))]


def _is_open(sentence: str) -> bool:
    unpaired = any(sentence.count(mark) % 2 for mark in ('"', "**", "~~"))
    return unpaired or any(sentence.count(left) > sentence.count(right) for left, right in _CLOSERS.items())


def _governs_the_rest(sentence: str) -> bool:
    """As in "Never do these: Push to main. Delete tags.", where the second sentence is forbidden too."""
    points_on = re.search(_POINTS_AHEAD, sentence)
    return labels_bad(sentence) or bool(points_on and prohibits(sentence[: points_on.end()]))
