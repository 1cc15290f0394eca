"""Comparing a skill's rules with the text that the agent saw."""

import re
from functools import cached_property
from itertools import accumulate

from skillmend.redact import MARK
from skillmend.run.model import Run, SkillLoad
from skillmend.skill.document import Document, Rule, parse
from skillmend.text import clip, collapse
from skillmend.tree import SKILL_FILES

_MARKERS = re.compile(r"^[\s>]*(?:(?:[-*+]|\d{1,9}[.)])\s+[\s>]*)*")
# What an agent's runtime fills in on loading a skill, and what redaction takes out.
_HOLE = re.compile(
    rf"\$ARGUMENTS(?:\[\d+\])?|\$\d+|\$\{{\w+\}}|\{{\{{[^{{}}]*\}}\}}|\{{baseDir\}}|!`[^`]+`|{re.escape(MARK)}"
)
_SHARE_OF_SAME_SKILL = 0.1


class Sight:
    """What the agent saw of one file. Where the log does not hold that, every rule counts as seen."""

    def __init__(self, run: Run, load: SkillLoad | None, document: Document) -> None:
        self._run = run
        self._document = document
        file = SKILL_FILES[0] if document.file in SKILL_FILES else document.file
        self._text = load.seen(file) if load else None
        self.is_partial = load is not None and load.is_partial(file)
        self.read_at = load.files.get(file, 0) if load else 0
        lines = _lines(self._text or "")
        self._flat = " ".join(lines)
        self._line_starts = {0, *accumulate(len(line) + 1 for line in lines)}

    def saw(self, rule: Rule) -> bool:
        if self._text is None or self._has_lines(rule.text):
            return True
        if rule.language == "!":  # The runtime ran the block and showed its output.
            return True
        redacted = self._run.redact(rule.text)
        ours = collapse(redacted)
        template = _HOLE.split(ours)
        return self._has_lines(redacted) or any(
            # The log may have been redacted by another hand, which took out more than we do.
            _fits(template, seen) or (seen != MARK and _fits(seen.split(MARK), ours))
            for seen in self._rules
        )

    @cached_property
    def unseen(self) -> list[Rule]:
        return [rule for rule in self._document.rules if not self.saw(rule)]

    @property
    def share_seen(self) -> float:
        """How much of the two texts is common to both, from 0 to 1."""
        ours = sum(len(rule.text) for rule in self._document.rules)
        common = ours - sum(len(rule.text) for rule in self.unseen)
        return 1 if self._text is None else common / max(ours, len(self._flat), 1)

    @property
    def is_another_skill(self) -> bool:
        """Next to nothing in common, not even earlier wordings of the rules."""
        if self.is_partial or self.share_seen >= _SHARE_OF_SAME_SKILL or not self.unseen:
            return False
        return sum(self._earlier(rule) is not None for rule in self.unseen) * 2 < len(self.unseen)

    def explain(self, rule: Rule, skill: str) -> str:
        """Why a rule that the agent did not see is not blamed."""
        subject = f"Rule {rule.number} of `{skill}` ({rule.file})"
        earlier = self._earlier(rule)
        if earlier is None and self.is_partial:
            return f"{subject} is not blamed: the agent read only part of the file, and never saw it."
        if earlier is None:
            return f"{subject} is not blamed: the agent's copy lacks it. Its install is stale; update it."
        difference = f"{subject} has changed since the run, where it read “{clip(earlier, 200)}”"
        added = _words(rule.text) - _words(earlier)
        calls = [step for step in self._run.steps if step.role == "tool" and not step.failed]
        # The run found its own way to what the rule says now.
        if added and all(any(step.mentions(re.compile(re.escape(word))) for step in calls) for word in added):
            return f"{difference}: it is already fixed."
        return f"{difference}: the agent had a stale install, or the rule was fixed later."

    @cached_property
    def _rules(self) -> list[str]:
        return [rule.flat for rule in parse(self._text or "").rules]

    def _has_lines(self, text: str) -> bool:
        """Whole lines only: a rule that has lost a clause since is a different rule."""
        wanted = " ".join(_lines(text))
        start = self._flat.find(wanted)
        while wanted and start >= 0:
            if start in self._line_starts and start + len(wanted) + 1 in self._line_starts:
                return True
            start = self._flat.find(wanted, start + 1)
        return not wanted

    @cached_property
    def _superseded(self) -> dict[str, set[str]]:
        """The words of each rule that the agent saw and the repository lacks."""
        current = {rule.flat for rule in self._document.rules}
        return {seen: _words(seen) for seen in self._rules if seen not in current}

    def _earlier(self, rule: Rule) -> str | None:
        words = _words(rule.text)
        likeness = {
            seen: 2 * len(words & theirs) / (len(words) + len(theirs) or 1)
            for seen, theirs in self._superseded.items()
        }
        closest = max(likeness, key=likeness.__getitem__, default=None)
        return closest if closest is not None and likeness[closest] >= 0.5 else None


def _lines(text: str) -> list[str]:
    stripped = (collapse(_MARKERS.sub("", line)) for line in text.split("\n"))
    return [line for line in stripped if line]


def _words(text: str) -> set[str]:
    """Scripts written without spaces count by the character."""
    return set(re.findall(r"[A-Za-z0-9_]+|[^\W\x00-\x7f]", text))


def _fits(pieces: list[str], text: str) -> bool:
    """Whether the text is these pieces in order, with anything between them."""
    if len(pieces) == 1:
        return pieces[0] == text
    first, *middle, last = (piece.strip() for piece in pieces)
    position = len(first)
    for piece in middle:
        position = text.find(piece, position)
        if position < 0:
            return False
        position += len(piece)
    return text.startswith(first) and text.endswith(last, position)
