"""From a command that failed and one that passed, to the least edit of the rule."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from skillmend.judge.builtin.calls import Call
from skillmend.judge.builtin.facts import Facts, Failure
from skillmend.judge.builtin.instructions import Instruction
from skillmend.judge.builtin.match import template
from skillmend.judge.builtin.wording import any_is, is_evasive, names, tokens
from skillmend.judge.shell import PLACEHOLDER, is_flag
from skillmend.signal import Replace
from skillmend.text import quote_pattern

_ROOTED = r"""(?:^|[\s="'])/"""
_OF_ONE_RUN = re.compile(
    r"^(?:/home/|/Users/|/tmp/|/root/|~|\.\./)|\b(?=[a-f]*\d)[0-9a-f]{7,}\b|\b20\d\d-?\d\d-?\d\d"
)


class Variant(NamedTuple):
    """A call that passed where the skill's own form had failed."""

    call: Call
    removed: tuple[str, ...]
    added: tuple[str, ...]
    edit: Replace | None
    """None when the difference cannot be written without this run's values."""
    old: set[str]
    """The parts of the removed words that the added ones lack."""
    new: set[str]


class _Hunk(NamedTuple):
    """The words from `start` up to `end` of the skill's command give way to `new` of the variant's."""

    start: int
    end: int
    new: range


def variants(facts: Facts, failure: Failure) -> list[Variant]:
    """Those that do the same job: no probe, no weakened form, no other step of the skill."""
    failed = failure.call.command
    found: dict[tuple[str, ...], Variant] = {}
    for call in facts.remedies(failure):
        words = call.command.words
        fresh = [word for word in words if word not in failed.words]
        is_kin = call.command.program == failed.program or (len(words) > 1 and words[1:] == failed.words[1:])
        is_step = any(match.followed and not match.extra for match in call.matches)
        if is_step or not is_kin or call.command.piped or is_evasive(fresh):
            continue
        if (hunks := list(_hunks(failure, call))) and (variant := _variant(facts, failure, call, hunks)):
            found.setdefault(variant.removed + variant.added, variant)
    return list(found.values())


def generalise(text: str, values: dict[str, str]) -> str:
    """Put the skill's placeholders back for the values that this run gave them."""
    holders = {value: holder for holder, value in values.items()}
    any_value = "|".join(map(re.escape, sorted(holders, key=len, reverse=True)))
    edge = rf"(?:(?<![A-Za-z0-9])|(?<=\bv))(?:{any_value})(?![A-Za-z0-9])"
    return re.sub(edge, lambda found: holders[found[0]], text) if holders else text


def is_of_one_run(word: str, facts: Facts, instruction: Instruction, call: Call) -> bool:
    """Whether a word belongs to this run's task or machine, and not in a skill."""
    if is_flag(word) or names(instruction.source.document.source, [word]):
        return False
    return bool(_OF_ONE_RUN.search(word)) or names(facts.timeline.asked(call), [word])


def _least_edit(facts: Facts, instruction: Instruction, hunks: list[_Hunk], text: str) -> Replace | None:
    """Turn the command into `text` by the least span that is safe.

    The editor repeats the edit wherever the span recurs, so the span has to be wrong wherever it does.
    """
    if any(hunk.start == hunk.end or not hunk.new for hunk in hunks):
        return rewritten(instruction, text)
    command = instruction.command
    first, last = min(hunk.start for hunk in hunks), max(hunk.end for hunk in hunks) - 1
    if first and is_flag(command.words[first - 1]) and command.words[first].isalnum():
        first -= 1
    word = command.words[first]
    says_enough = (is_flag(word) and (first < last or len(word) > 2)) or re.search(r"[/=]|\w\.\w", word)
    span = quote_pattern(command.source(first, last), whole_words=True)
    others = (it.command for it in facts.instructions if it.command.words[:2] != command.words[:2])
    is_safe = says_enough and not any(span.search(other.text) for other in others)
    low = command.spans[first][0] if is_safe else 0
    end = command.spans[last][1]
    return Replace(command.text[low:end], text[low:].removesuffix(command.text[end:]))


def rewritten(instruction: Instruction, new: str) -> Replace | None:
    """Put `new` for the whole command. None if its rule also has those words as part of a longer one."""
    old = instruction.command.text
    is_unique = len(quote_pattern(old, whole_words=True).findall(instruction.source.rule.text)) <= 1
    return Replace(old, new) if is_unique else None


def _hunks(failure: Failure, call: Call) -> Iterator[_Hunk]:
    """The differences, less the agent's own additions and its values for placeholders."""
    pairs, wanted = failure.match.pairs, failure.instruction.command.words
    words = call.command.words
    for tag, low, high, first, last in SequenceMatcher(None, failure.call.command.words, words).get_opcodes():
        if tag == "insert" and not all(any_is("cosmetic", [word]) for word in words[first:last]):
            at = max((pairs[index] + 1 for index in range(low) if index in pairs), default=0)
            yield _Hunk(at, at, range(first, last))
        elif tag == "replace" and high - low == last - first:
            for index, new in zip(range(low, high), range(first, last), strict=True):
                if index in pairs and not template(wanted[pairs[index]]).fullmatch(words[new]):
                    yield _Hunk(pairs[index], pairs[index] + 1, range(new, new + 1))
        elif tag in ("replace", "delete") and (own := [pairs[at] for at in range(low, high) if at in pairs]):
            yield _Hunk(min(own), max(own) + 1, range(first, last))


def _variant(facts: Facts, failure: Failure, call: Call, hunks: list[_Hunk]) -> Variant | None:
    instruction = failure.instruction
    command = instruction.command
    removed = [word for hunk in hunks for word in command.words[hunk.start : hunk.end]]
    added = [call.command.words[index] for hunk in hunks for index in hunk.new]
    kept = len(command.words) - len(removed)
    swaps_subcommand = len(removed) > 1 and removed[0] == command.words[1] and not is_flag(removed[0])
    has_flag = any(map(is_flag, removed))
    is_other_job = (swaps_subcommand and has_flag) or not (added or has_flag)
    if is_other_job or len(removed) > min(kept + 1, 3) or len(added) > min(kept + 2, 4):
        return None
    text, spans = command.text, [*command.spans, command.spans[-1]]
    is_general = True
    for hunk in sorted(hunks, key=lambda hunk: hunk[:2], reverse=True):
        new = _written(facts, failure, call, hunk)
        is_general = is_general and new is not None
        low, high = spans[hunk.start][0], spans[max(hunk.end - 1, 0)][1]
        if hunk.start == hunk.end:
            text = f"{text[:high]} {new}{text[high:]}" if hunk.start else f"{new} {text}"
        else:
            text = text[:low] + new + text[high:] if new else (text[:low].rstrip(" =") + text[high:]).lstrip()
    edit = _least_edit(facts, instruction, hunks, text) if is_general and text != command.text else None
    return Variant(call, tuple(removed), tuple(added), edit, tokens(removed, added), tokens(added, removed))


def _written(facts: Facts, failure: Failure, call: Call, hunk: _Hunk) -> str | None:
    """The hunk's new words as the skill should have them, or None if that cannot be told."""
    if not hunk.new:
        return ""
    command, values = call.command, failure.match.values
    text = generalise(command.source(hunk.new[0], hunk.new[-1]), values)
    for index in hunk.new:
        word = generalise(command.words[index], values)
        is_value = index > 0 and command.words[index - 1].startswith("--")
        if (is_value or not word.isalpha()) and is_of_one_run(word, facts, failure.instruction, call):
            if not (is_value and index - 1 in hunk.new):
                return None
            text = text.replace(word, f"<{command.words[index - 1][2:]}>")
    old = " ".join(failure.instruction.command.words[hunk.start : hunk.end])
    is_rooted_here = bool(re.search(_ROOTED, text)) and not re.search(_ROOTED, old)
    return text if all(holder in text for holder in PLACEHOLDER.findall(old)) and not is_rooted_here else None
