"""What reflection arrives at."""

import msgspec

from skillmend.signal import Signal
from skillmend.text import Language
from skillmend.tree import Change


class Usage(msgspec.Struct, frozen=True):
    """What a model judge spent."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
        )


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    """A signal with its change (proposed), or with the reason that it has none (held)."""

    signal: Signal
    language: Language
    change: Change | None = None
    reason: str = ""
    already_applied: bool = False
    """Held only because the skill already says what the edit would make it say."""
    repeats_reminder: bool = False
    """A lapse on a rule that has a reminder already: the rule itself may need rewriting."""
    also_in: tuple[str, ...] = ()
    """`path:line` of the places, in this skill or another, that still have the corrected words."""


class Findings(msgspec.Struct, frozen=True, kw_only=True):
    findings: tuple[Finding, ...] = ()
    """Most frequent first."""
    notes: tuple[str, ...] = ()
    """Why something gave no signal."""
    errors: tuple[str, ...] = ()
    """Runs of a batch that could not be read or judged."""
    runs: int = 0
    usage: Usage = Usage()
