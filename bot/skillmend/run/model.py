"""The normal form of a run. Raw text is private: every accessor redacts before it clips."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Literal

import msgspec

from skillmend.run.record import Entry, Load, Role
from skillmend.run.record import Outcome as Outcome
from skillmend.run.tools import folder_of
from skillmend.run.values import without_colour
from skillmend.text import collapse

Redact = Callable[[str], str]

CUT = re.compile(r"\[… [\d,]+ characters cut …\]")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
# Redaction looks this far past each end of an excerpt, so that a cut cannot split a secret.
_MARGIN = 2048


def excerpt(raw: str, redact: Redact, limit: int | None = None) -> str:
    """Redacted text of at most `limit` characters: its head and tail, with the cut marked."""

    def shown(text: str) -> str:
        return redact(_CONTROLS.sub("", without_colour(text).replace("\r\n", "\n").replace("\r", "\n")))

    if limit is None:
        return shown(raw)
    reach = limit // 2 + _MARGIN
    if len(raw) <= 2 * reach or "PRIVATE KEY" in raw:
        head = tail = shown(raw)
        size = len(head)
        if size <= limit:
            return head
    else:
        # The margins are dropped after redaction, as they may hold part of a secret.
        head, size = shown(raw[:reach])[:-_MARGIN], len(raw)
        tail = shown(raw[_word_start(raw, len(raw) - reach) :])[_MARGIN:]
    room = limit - len(_cut(size))
    if room < 2:
        return head[: max(limit - 1, 0)] + "…"[:limit]
    head, tail = head[: room - room // 2], tail[-(room // 2) :]
    return head + _cut(size - len(head) - len(tail)) + tail


@lru_cache(maxsize=1024)
def label(raw: str, redact: Redact) -> str:
    """A name or path from a log, redacted, on one short line."""
    return collapse(excerpt(raw, redact))[-200:]


def _cut(count: int) -> str:
    return f"\n[… {count:,} characters cut …]\n"


def _word_start(text: str, position: int) -> int:
    """A token can be longer than the margin, and is known only by how it starts."""
    floor = max(0, position - 8 * _MARGIN)
    return max(floor, text.rfind(" ", floor, position), text.rfind("\n", floor, position))


class Step(msgspec.Struct, frozen=True, gc=False, eq=False):
    """A message, or a tool call with its result."""

    _entry: Entry
    _redact: Redact

    def __repr__(self) -> str:
        return f"<Step {self.number}: {self.tool or self.role}>"

    @property
    def number(self) -> int:
        """From 1. A packed run keeps the original numbers, so look steps up with `Run.step`."""
        return self._entry.number

    @property
    def role(self) -> Role:
        return self._entry.role

    @property
    def tool(self) -> str:
        return label(self._entry.tool, self._redact)

    @property
    def is_error(self) -> bool:
        return self._entry.is_error

    @property
    def exit_code(self) -> int | None:
        return self._entry.exit_code

    @property
    def refused(self) -> bool:
        """A person or the runtime stopped the call, so it neither failed nor passed."""
        return self._entry.refused

    @property
    def failed(self) -> bool:
        return self._entry.has_error and not self._entry.refused

    @property
    def passed(self) -> bool:
        """The log shows that the call ended well. One with no result neither failed nor passed."""
        return self._entry.answered and not self._entry.has_error and not self._entry.refused

    @property
    def is_shell(self) -> bool:
        return self._entry.kind == "shell"

    @property
    def folder(self) -> str:
        """Where a shell call asked to start, with forward slashes, or ""."""
        raw = folder_of(self._entry.arguments) if self.is_shell else ""
        return label(raw, self._redact).replace("\\", "/")

    @property
    def writes(self) -> bool:
        """A file-editing tool."""
        return self._entry.kind == "write"

    @property
    def shows_skill(self) -> bool:
        """The output is nothing but a skill's text."""
        return self._entry.shows_skill

    def text(self, limit: int | None = None) -> str:
        """A message, or a call's input. A shell call's is exactly its command line."""
        return excerpt(self._entry.input, self._redact, limit)

    def output(self, limit: int | None = None) -> str:
        return excerpt(self._entry.output, self._redact, limit)

    def mentions(self, pattern: re.Pattern[str]) -> bool:
        """Search the raw input, to pass over steps without the cost of redacting them."""
        return bool(pattern.search(self._entry.input))

    def contains(self, quote: str) -> bool:
        """Whether the redacted input or output holds the quote, with whitespace collapsed."""
        wanted = collapse(quote)
        return bool(wanted) and any(wanted in collapse(read()) for read in (self.text, self.output))


class SkillLoad(msgspec.Struct, frozen=True, eq=False):
    """A skill that reached the agent."""

    _load: Load
    _redact: Redact

    def __repr__(self) -> str:
        return f"<SkillLoad {self.name}: {self.evidence} at step {self.step}>"

    @property
    def name(self) -> str:
        return label(self._load.name, self._redact)

    @property
    def step(self) -> int:
        """0 if the skill was there from the start."""
        return self._load.step

    @property
    def folder(self) -> str:
        """As the agent saw it, with forward slashes, or ""."""
        return label(self._load.folder, self._redact)

    @property
    def evidence(self) -> Literal["loaded", "read"]:
        return self._load.evidence

    @property
    def files(self) -> Mapping[str, int]:
        """The step at which each file was first read, by its path in the skill's folder."""
        return {label(file, self._redact): step for file, step in self._load.files.items()}

    def seen(self, file: str) -> str | None:
        """The file as the agent saw it, without line numbers; None if the log lacks its text."""
        text = self._load.texts.get(file)
        return None if text is None else excerpt(text, self._redact)

    def is_partial(self, file: str) -> bool:
        return file in self._load.partial


class Run(msgspec.Struct, frozen=True, kw_only=True, eq=False, dict=True):
    name: str
    format: str
    steps: Sequence[Step]
    tool_calls: int
    tool_errors: int
    """Results with an error flag or a non-zero exit, refusals included."""
    skills: tuple[SkillLoad, ...]
    failed_loads: tuple[str, ...]
    named_skills: tuple[str, ...]
    """Named by the reporter or the file, whether or not the log shows them loading."""
    outcome: Outcome | None
    report: str
    verifier: str
    shows_every_call: bool
    """Only then can the log prove that something was not done."""
    skipped_lines: int
    redact: Redact
    """What was applied to this run's text. Apply it to a rule before comparing the two."""
    _fingerprint: Callable[[], str]

    def __repr__(self) -> str:
        return f"<Run {self.name}: {self.format}, {len(self.steps)} steps>"

    @cached_property
    def fingerprint(self) -> str:
        """The same for one run however it was stored, named or labelled."""
        return self._fingerprint()

    @cached_property
    def _by_number(self) -> dict[int, Step]:
        return {step.number: step for step in self.steps}

    def step(self, number: int) -> Step | None:
        return self._by_number.get(number)
