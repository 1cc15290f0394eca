"""The gate: a body edit of large effect is kept only if it scores higher than what it replaces."""

from skillmend.gate.effect import is_large

__all__ = ["is_large"]
