"""What the bot remembers between runs: each signal, where it was seen and how far it got."""

from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec.structs import replace

from skillmend.findings import Finding
from skillmend.rivals import are_rivals
from skillmend.signal import Add, Signal

VERSION = 1
_MAX_SIGHTINGS = 30
_MAX_HELD = 500
_MAX_BATCHES = 10

Stage = Literal["held", "waiting", "open", "merged", "rejected", "reverted"]
PullState = Literal["open", "merged", "rejected", "withdrawn"]
"""A person rejects a pull request; the bot withdraws one."""


class Origin(msgspec.Struct, frozen=True):
    """Where some findings come from: an issue, a maintainer's command, a batch or a terminal."""

    key: str
    link: str = ""
    runs: int = 0
    """How many were judged."""
    shard: str = ""
    """Tells the jobs of one batch apart."""


class Sighting(msgspec.Struct, frozen=True):
    origin: str
    link: str
    shown: int
    """The runs that showed the signal and were not known before."""
    judged: int
    after: int = 0
    """The number of the signal's pull request, if that was closed by then."""
    requested: bool = False
    after_merge: bool = False


class Outcome(msgspec.Struct, frozen=True):
    """What became of a pull request."""

    number: int
    url: str
    state: PullState


class Record(msgspec.Struct, frozen=True):
    signal: Signal
    """Its runs are in the order of the sightings."""
    stage: Stage = "held"
    """An open record holds one of its skill's places, from just before its pull request is made."""
    pull: Outcome | None = None
    """Its latest pull request. The ledger keeps only closed ones; GitHub lists the open ones."""
    sightings: tuple[Sighting, ...] = ()
    also_in: tuple[str, ...] = ()

    @property
    def judged(self) -> int:
        """The M of "N of M runs": every run of the origins in which the signal was seen."""
        by_origin = {one.origin: one.judged for one in self.sightings if one.shown}
        return max(sum(by_origin.values()), len(self.signal.runs))

    @property
    def links(self) -> list[str]:
        return list(dict.fromkeys(one.link for one in self.sightings if one.link))

    @property
    def is_merged(self) -> bool:
        return self.pull is not None and self.pull.state == "merged"

    @property
    def is_requested(self) -> bool:
        """A maintainer has asked for it since its last pull request was closed."""
        return any(one.requested for one in self._latest)

    @property
    def came_back(self) -> bool:
        """A new run has shown it since its last pull request was merged."""
        return any(one.shown and one.after_merge for one in self._latest)

    @property
    def has_recurred(self) -> bool:
        return any(one.shown and one.after_merge for one in self.sightings)

    def is_from(self, origin: Origin) -> bool:
        return any(one.origin == origin.key for one in self.sightings)

    def seen(self, finding: Finding, origin: Origin, *, keep_edit: bool) -> "Record":
        """With one more sighting, unless it is known. A signal with no run is a person's request."""
        old, new = self.signal, finding.signal
        if are_rivals(old, new):
            is_stuck = not old.edit or old.hold
            gives_way = self.stage == "held" and not keep_edit and (finding.change or is_stuck)
            if gives_way if new.runs else not self.is_from(origin):
                return self._given_to(finding).seen(finding, origin, keep_edit=False)
            return self
        fresh = tuple(run for run in dict.fromkeys(new.runs) if run not in old.runs)
        is_news = bool(fresh) or not self.is_from(origin)
        if not new.runs:
            signal = replace(new, evidence=old.evidence, run_name=old.run_name) if is_news else old
        else:
            signal = old if keep_edit or self.is_requested else new.joined(old)
        sightings, runs = self.sightings, old.runs + fresh
        if is_news:
            sightings = self._with_sighting(origin, len(new.runs), len(fresh))
        if len(sightings) > _MAX_SIGHTINGS:
            sightings, runs = sightings[1:], runs[sightings[0].shown :]
        also_in = self.also_in if signal is old else finding.also_in
        return replace(self, signal=replace(signal, runs=runs), sightings=sightings, also_in=also_in)

    def recounted(self, origin: Origin) -> "Record":
        """With the size that a batch has now that more of its jobs have reported."""
        sightings = (
            replace(one, judged=origin.runs) if one.origin == origin.key else one for one in self.sightings
        )
        return replace(self, sightings=tuple(sightings))

    def _given_to(self, rival: Finding) -> "Record":
        """The old sightings support nothing now. They are kept so that a re-run of one is no news."""
        sightings = tuple(replace(one, link="", shown=0, requested=False) for one in self.sightings)
        signal = replace(rival.signal, runs=())
        return replace(self, signal=signal, sightings=sightings, also_in=rival.also_in)

    def _with_sighting(self, origin: Origin, shown: int, fresh: int) -> tuple[Sighting, ...]:
        # A run that an earlier issue has reported is not judged twice over.
        judged = origin.runs if origin.shard or self.is_from(origin) else origin.runs - shown + fresh
        sighting = Sighting(origin.key, origin.link, fresh, judged, self._closed, not shown, self.is_merged)
        last = self.sightings[-1] if self.sightings else None
        if last and (last.origin, last.after) == (sighting.origin, sighting.after):
            return (*self.sightings[:-1], replace(sighting, shown=last.shown + fresh))
        return (*self.sightings, sighting)

    @property
    def _closed(self) -> int:
        return self.pull.number if self.pull and self.pull.state != "open" else 0

    @property
    def _latest(self) -> list[Sighting]:
        return [one for one in self.sightings if one.after >= self._closed]


class Ledger(msgspec.Struct, frozen=True):
    version: int = VERSION
    records: dict[str, Record] = {}
    """By signal id, oldest first."""
    batches: dict[str, dict[str, int]] = {}
    """The runs judged, by batch and then by shard."""

    @property
    def adds_to_pulls(self) -> bool:
        """Whether it knows something that the pull requests and their commits do not."""
        return bool(self.batches) or any(
            (one.stage in ("held", "waiting") and not one.pull) or len(one.links) > 1
            for one in self.records.values()
        )

    def with_records(self, changed: Iterable[Record]) -> "Ledger":
        records = self.records | {record.signal.id: record for record in changed}
        held = [key for key, record in records.items() if record.stage == "held" and not record.pull]
        for key in held[:-_MAX_HELD]:
            del records[key]
        return replace(self, records=records)

    def counting(self, origin: Origin) -> tuple["Ledger", Origin]:
        """Add a shard to its batch. The origin that comes back stands for the whole batch so far."""
        if not origin.shard:
            return self, origin
        shards = self.batches.get(origin.key, {}) | {origin.shard: origin.runs}
        batches = dict(list((self.batches | {origin.key: shards}).items())[-_MAX_BATCHES:])
        whole = replace(origin, runs=sum(shards.values()))
        recounted = (record.recounted(whole) for record in self.records.values())
        return replace(self, batches=batches).with_records(recounted), whole

    def placed(self, signal: Signal) -> Signal:
        """A feedback line cannot name a discovery's section, but the held discovery that it repeats can."""
        if signal.runs or not isinstance(signal.edit, Add) or signal.edit.section:
            return signal
        for known in (record.signal for record in self.records.values()):
            if (
                known.folder == signal.folder
                and isinstance(known.edit, Add)
                and known.edit.text == signal.edit.text
            ):
                return replace(signal, file=known.file, edit=known.edit)
        return signal
