"""Scores before and after, and what they come to."""

from math import sqrt
from statistics import mean, variance
from typing import NamedTuple

from skillmend.findings import Usage


class Comparison(NamedTuple):
    subject: str
    scorer: str
    before_scores: list[float]
    after_scores: list[float]
    usage: Usage = Usage()

    @property
    def before(self) -> float:
        return mean(self.before_scores)

    @property
    def after(self) -> float:
        return mean(self.after_scores)

    @property
    def noise(self) -> float:
        """The standard error of the gain: zero for a steady scorer, or for a single repeat."""
        sides = (self.before_scores, self.after_scores)
        return sqrt(sum(variance(scores) / len(scores) for scores in sides if len(scores) > 1))

    @property
    def passed(self) -> bool:
        return self.after - self.before > self.noise

    @property
    def result(self) -> str:
        if self.passed:
            return "a gain"
        if self.after > self.before:
            return f"a gain within the noise (±{self.noise:.3g})"
        return "a tie" if self.after == self.before else "a loss"
