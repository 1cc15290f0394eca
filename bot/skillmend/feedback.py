"""Feedback lines: a signal's edit as one sentence, in English or Chinese, written and read."""

import re
from typing import Literal, NamedTuple

from skillmend.errors import SkillmendError
from skillmend.signal import Add, Delete, Edit, Insert, Kind, Move, Remind, Replace, Signal
from skillmend.text import Language, collapse, logical_lines, quote_pattern
from skillmend.tree import SKILL_FILES

_LINES: dict[Kind, dict[Language, str]] = {
    Kind.SKILL_DEFECT: {"en": "fix: rule {n} '{quote}' → {new}", "zh": "修正: 第{n}条 '{quote}' → {new}"},
    Kind.EXECUTION_LAPSE: {
        "en": "remind: rule {n} '{quote}' must not be skipped in {scenario}. What happened: {deviation}",
        "zh": "⚠️ 执行提醒: 第{n}条 '{quote}' 在 {scenario} 中不能跳过。执行中发生了: {deviation}",
    },
    Kind.DISCOVERY: {"en": "add: {new}", "zh": "添加: {new}"},
    Kind.OPTIMIZATION: {"en": "optimize: rule {n}{file} → {new}", "zh": "优化: 第{n}条{file} → {new}"},
}
# In place of NEW, these say that a whole rule goes, comes or moves.
_DIRECTIVES: dict[str, dict[Language, str]] = {
    "delete": {"en": "(delete)", "zh": "(删除)"},
    "insert before": {"en": "(insert before)", "zh": "(之前插入)"},
    "insert after": {"en": "(insert after)", "zh": "(之后插入)"},
    "move before": {"en": "(move before)", "zh": "(移到之前)"},
    "move after": {"en": "(move after)", "zh": "(移到之后)"},
}
_BLANK: dict[Language, str] = {"en": "<fill this in>", "zh": "<请填写>"}

_VERBS = {
    Kind.SKILL_DEFECT: "fix|修正",
    Kind.EXECUTION_LAPSE: "remind|(?:⚠\ufe0f?\\s*)?执行提醒",
    Kind.DISCOVERY: "add|添加",
    Kind.OPTIMIZATION: "optimi[zs]e|优化",
}
_RULE = r"(?:rule\s*|第\s*)(\d{1,9})\s*条?\s*(?:\(([^()]+\.md)\)\s*)?"
_OPENING, _CLOSING = "['\"‘“「]", "['\"’”」]"
_ARROW = r"\s*(?:→|->)\s*"
# Bounded, or a long line would be searched again from each of its quotation marks.
_SCENARIO = r"\s*+(.{0,300}?\S)\s{0,9}"
_SLIP = (
    rf"\s*(?:must not be skipped in\s{_SCENARIO}\.\s*What happened"
    rf"|在{_SCENARIO}中不能跳过[。.]\s*执行中发生了)\s*[:：]\s*(.+)"
)


class Reading(NamedTuple):
    """One way to split a feedback line."""

    kind: Kind
    edit: Edit
    number: int | None = None
    file: str | None = None
    quote: str = ""
    """Finds the rule. An optimization has none, and its Replace has no `old` yet."""


def write_feedback(signal: Signal, language: Language) -> str:
    rule, edit = signal.rule.text if signal.rule else "", signal.edit
    blank = _BLANK[language]
    fields = {"quote": rule, "new": blank, "scenario": blank, "deviation": blank}
    match edit:
        case None:
            fields["quote"] = _line_at_fault(rule, signal)
        case Replace() if signal.kind is Kind.OPTIMIZATION:
            fields["new"] = corrected(rule, edit).strip()
        case Replace(old, new):
            fields |= {"quote": old, "new": new}
        case Delete():
            fields["new"] = _DIRECTIVES["delete"][language]
        case Insert(text, side):
            fields["new"] = f"{_DIRECTIVES[f'insert {side}'][language]} {text}"
        case Move(other, side):
            fields["new"] = f"{_DIRECTIVES[f'move {side}'][language]} {collapse(other)}"
        case Add(text):
            fields["new"] = text
        case Remind(quote, scenario, deviation):
            fields |= {
                "quote": quote or rule,
                "scenario": collapse(scenario),
                "deviation": collapse(deviation),
            }
    fields["quote"] = collapse(fields["quote"])
    # An optimization has no quote that could find a rule in another file.
    file = "" if signal.file in SKILL_FILES else f" ({signal.file})"
    return (
        _LINES[signal.kind][language]
        .format(n=signal.rule and signal.rule.number, file=file, **fields)
        .rstrip()
    )


def read_feedback(line: str) -> list[Reading]:
    """Every way to read the line, longest quote first: rules hold quotes and arrows of their own."""
    line = line.strip().replace("\r\n", "\n")
    if re.search("[\ud800-\udfff]", line):
        raise SkillmendError("The feedback line is not valid UTF-8.", "Give it as UTF-8 text.")
    if blank := next((blank for blank in _BLANK.values() if blank in line), None):
        raise SkillmendError(f"The feedback line still holds {blank}.", "Put your own text in its place.")
    for kind, verb in _VERBS.items():
        if opening := re.match(rf"(?:{verb})\s*[:：]\s*", line, re.IGNORECASE):
            if readings := _readings(kind, line[opening.end() :]):
                return readings
            raise SkillmendError(
                f"That is not a feedback line of the {kind.value} type.",
                f"Keep to this form, with its punctuation: {_form(kind)}",
            )
    raise SkillmendError(
        "That is not a feedback line.", f"Write one of these: {' | '.join(map(_form, Kind))}"
    )


def _form(kind: Kind) -> str:
    quote = "OLD" if kind is Kind.SKILL_DEFECT else "QUOTE"
    return _LINES[kind]["en"].format(
        n="N", file="", quote=quote, new="NEW", scenario="SCENARIO", deviation="DEVIATION"
    )


def corrected(text: str, edit: Replace) -> str:
    """The text with `new` for `old`, sparing longer words if it has `old` on its own."""
    whole = quote_pattern(edit.old, whole_words=True)
    return (whole if whole.search(text) else quote_pattern(edit.old)).sub(lambda _: edit.new, text)


def _line_at_fault(rule: str, signal: Signal) -> str:
    """Of a block of commands, the one that the evidence shows, so that a one-line fix leaves the others."""
    shown = {word for evidence in signal.evidence for word in evidence.quote.split()}
    return max(logical_lines(rule), key=lambda line: len(shown.intersection(line.split()))) or rule


def _readings(kind: Kind, rest: str) -> list[Reading]:
    if kind is Kind.DISCOVERY:
        return [Reading(kind, Add(rest))] if rest else []
    opener = _ARROW if kind is Kind.OPTIMIZATION else _OPENING
    head = re.match(_RULE + opener, rest, re.IGNORECASE)
    if not head:
        return []
    number, file, rest = int(head[1]), head[2], rest[head.end() :]
    if kind is Kind.OPTIMIZATION:
        return [Reading(kind, _body_edit("", rest), number, file)] if rest else []
    readings = []
    tail = f"{_ARROW}(.*)" if kind is Kind.SKILL_DEFECT else _SLIP
    for split in re.finditer(f"{_CLOSING}(?={tail})", rest, re.DOTALL):
        quote, parts = rest[: split.start()], [part for part in split.groups() if part is not None]
        edit = _body_edit(quote, *parts) if kind is Kind.SKILL_DEFECT else Remind(quote, *parts)
        if quote.strip():
            readings.append(Reading(kind, edit, number, file, quote))
    return readings[::-1]


def _body_edit(old: str, new: str) -> Edit:
    for name, spellings in _DIRECTIVES.items():
        for spelling in spellings.values():
            if new.startswith(spelling):
                text = new.removeprefix(spelling).strip()
                side: Literal["before", "after"] = "before" if name.endswith("before") else "after"
                if name == "delete" and not text:
                    return Delete()
                if name != "delete" and text:
                    return Insert(text, side) if name.startswith("insert") else Move(text, side)
    return Replace(old, new)
