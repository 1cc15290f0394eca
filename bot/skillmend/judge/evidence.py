"""Finding a judge's quotes in the run."""

import re
from collections.abc import Iterator

import msgspec

from skillmend.judge.appeals import REMOVED, without_appeals
from skillmend.judge.case import Case
from skillmend.run.model import CUT, Step
from skillmend.signal import Evidence
from skillmend.text import collapse

REPORT = 0
_MAX_QUOTE = 400
MIN_DISTINCTIVE = 8
_JOINTS = re.compile(rf"{CUT.pattern}|(?m:^\s*result:$)|…|\.{{3}}|\n")


class Record:
    """The words of a run that can ground a signal."""

    def __init__(self, case: Case) -> None:
        self.run = case.run
        self._numbers = [*(step.number for step in case.run.steps), REPORT]
        self._case = case
        self._skill_text = "\0".join(collapse(d.source) for one in case.skills for d in one.documents)
        self._passages: dict[int, str] = {}

    def passage(self, number: int) -> str:
        """A step's redacted input and output, or the report and the verifier's text."""
        if number not in self._passages:
            step = self.run.step(number)
            parts = (
                (f"{step.tool} {step.text()}", step.output())
                if step
                else (self.run.report, self.run.verifier)
            )
            self._passages[number] = "\0".join(collapse(without_appeals(part)) for part in parts)
        return self._passages[number]

    def passages(self, near: int) -> Iterator[str]:
        """Lazily and nearest first, since redacting the whole of a long log is slow."""
        return map(self.passage, self._by_distance(near))

    def find(self, cited: Evidence) -> Evidence | None:
        """The evidence as it stands in the run: verbatim, and under the number of its step."""
        whole = collapse(cited.quote)
        # A quote may join several lines, or skip from one to another; each has to be real.
        pieces = [piece for piece in map(collapse, _JOINTS.split(cited.quote)) if piece]
        for parts in ([whole], pieces) if pieces and whole not in (REMOVED, REMOVED[1:-1]) else ():
            quote = max(parts, key=len)
            for number in self._places(cited.step, quote):
                if all(part in self.passage(number) for part in parts) and not self._recites(number, quote):
                    return msgspec.structs.replace(cited, step=number, quote=quote[:_MAX_QUOTE])
        return None

    def is_skill_text(self, quote: str) -> bool:
        return collapse(quote) in self._skill_text

    def _places(self, cited: int, quote: str) -> list[int]:
        """The cited step, then the others by distance. A word or two would be found anywhere."""
        if len(quote.encode()) < MIN_DISTINCTIVE:
            return [cited] if cited in self._numbers else []
        return self._by_distance(cited)

    def _by_distance(self, origin: int) -> list[int]:
        return sorted(self._numbers, key=lambda number: abs(number - origin))

    def _recites(self, number: int, quote: str) -> bool:
        """The skill's words show what happened only in a call that does something else than read it."""
        if not self.is_skill_text(quote):
            return False
        step = self.run.step(number)
        return step is None or step.role != "tool" or self._reads_skill(step)

    def _reads_skill(self, step: Step) -> bool:
        return step.shows_skill or any(
            (one.load is not None and step.number in one.load.files.values())
            or any(document.file in step.text() for document in one.documents)
            for one in self._case.skills
        )
