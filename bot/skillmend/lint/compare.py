"""Where two versions of a document differ, by rule and by line."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from skillmend.skill.document import Document, Rule

# Matching is quadratic at worst, and an edit that has changed this many lines is over any budget.
_MAX_MATCHED = 500


class Hunk(NamedTuple):
    old: range
    new: range


class Comparison:
    """Lines are compared without indentation and step numbers, so that renumbering costs nothing."""

    def __init__(self, before: Document, after: Document) -> None:
        self.before = before
        self.after = after
        self.rules = hunks(*([(rule.kind, rule.text) for rule in side.rules] for side in (before, after)))
        self._old, self._new = _significant_lines(before), _significant_lines(after)
        old_indexes, new_indexes = list(self._old), list(self._new)
        self._lines = [
            ([old_indexes[at] for at in hunk.old], [new_indexes[at] for at in hunk.new])
            for hunk in hunks(list(self._old.values()), list(self._new.values()))
        ]

    @property
    def changed_rules(self) -> int:
        return sum(max(len(hunk.old), len(hunk.new)) for hunk in self.rules)

    @property
    def changed_characters(self) -> int:
        pairs: list[tuple[str, str]] = []
        for old, new in self._lines:
            removed, added = [self._old[index] for index in old], [self._new[index] for index in new]
            line_for_line = len(removed) == len(added)
            pairs += (
                zip(removed, added, strict=True) if line_for_line else [("".join(removed), "".join(added))]
            )
        return sum(max(map(len, _differing(*pair))) for pair in pairs)

    @property
    def only_adds(self) -> bool:
        return not any(hunk.old for hunk in self.rules) and not any(old for old, _ in self._lines)

    @property
    def first_line(self) -> int:
        """Where the new version starts to differ."""
        return min(_differing(self.before.lines, self.after.lines).new.start + 1, len(self.after.lines)) or 1

    def first_reparsed(self) -> tuple[Rule, int] | None:
        """A rule whose own lines are untouched but which is no longer what it was, and its line now."""
        removed, added = ({index for hunk in self._lines for index in hunk[side]} for side in (0, 1))
        moved_to = dict(
            zip(sorted(self._old.keys() - removed), sorted(self._new.keys() - added), strict=True)
        )
        rule_at = {
            index: rule for rule in self.after.rules for index in range(rule.block.start, rule.block.end)
        }
        survivors = {rule.identity for rule in self.after.rules}
        untouched = [
            (rule, rule_at.get(moved_to[rule.block.start]))
            for rule in self.before.rules
            if rule.block.start in moved_to and removed.isdisjoint(range(rule.block.start, rule.block.end))
        ]
        sharers = Counter(now for _, now in untouched)
        for rule, now in untouched:
            # A rule that merely gained lines keeps its kind and place, and takes in no other rule.
            only_grew = now and sharers[now] == 1 and (now.kind, now.headings) == (rule.kind, rule.headings)
            if rule.identity not in survivors and not only_grew:
                return rule, moved_to[rule.block.start] + 1
        return None


def _significant_lines(document: Document) -> dict[int, str]:
    margin = re.compile(r"^[\ufeff\s>]*(?:\d+(?=[.)]\s))?")
    return {
        index: words
        for index, line in enumerate(document.lines)
        if index not in document.appendix_lines and (words := margin.sub("", line).rstrip())
    }


def _differing(old: Sequence[object], new: Sequence[object]) -> Hunk:
    """What is left of two sequences between their common start and their common end."""
    shortest = min(len(old), len(new))
    start = next((at for at in range(shortest) if old[at] != new[at]), shortest)
    end = next((at for at in range(shortest - start) if old[~at] != new[~at]), shortest - start)
    return Hunk(range(start, len(old) - end), range(start, len(new) - end))


def hunks(old: Sequence[object], new: Sequence[object]) -> list[Hunk]:
    middle = _differing(old, new)
    if not (middle.old and middle.new) or len(set(old) ^ set(new)) > _MAX_MATCHED:
        return [middle] if middle.old or middle.new else []
    from difflib import SequenceMatcher

    start = middle.old.start
    matcher = SequenceMatcher(None, old[start : middle.old.stop], new[start : middle.new.stop])
    return [
        Hunk(range(start + old_start, start + old_end), range(start + new_start, start + new_end))
        for operation, old_start, old_end, new_start, new_end in matcher.get_opcodes()
        if operation != "equal"
    ]
