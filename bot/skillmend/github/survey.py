"""Gathers what `plan` needs to know, in as few requests as will do."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from skillmend.config import Settings
from skillmend.findings import Finding
from skillmend.github.branches import Built, inspect, queued_pulls
from skillmend.github.client import Client
from skillmend.github.ledger import Ledger, Origin, Record, Sighting
from skillmend.github.plan import Branch, Step, keeps_edit, plan
from skillmend.github.pull_body import reported_in
from skillmend.github.pulls import Pull, Pulls
from skillmend.github.tip import Tip
from skillmend.github.wording import say
from skillmend.mend import decide, decide_in
from skillmend.rivals import are_rivals
from skillmend.signal import Remind
from skillmend.skill.catalog import Catalog, Skill
from skillmend.tree import Tree


class Target(NamedTuple):
    """The repository that holds the skills."""

    client: Client
    settings: Settings
    tip: Tip
    checkout: Catalog | None


class Task(NamedTuple):
    step: Step
    pull: Pull | None
    built: Built | None
    """The open pull request's commit, if that is the bot's own."""


class Survey:
    """One look at the repository. `ledger` follows the tasks as they are planned."""

    def __init__(self, target: Target, ledger: Ledger) -> None:
        self.pulls = Pulls(target.client)
        self.ledger = ledger
        self._target = target
        self._planned: set[str] = set()

    def sighted(self, findings: Collection[Finding], origin: Origin) -> list[Task]:
        """Tasks for these findings, and for those that other jobs of their batch have reported."""
        self.ledger, origin = self.ledger.counting(origin)
        news = {finding.signal.id: finding for finding in map(self._completed, findings)}
        earlier = [key for key, one in self.ledger.records.items() if origin.shard and one.is_from(origin)]

        def runs(key: str) -> set[str]:
            return {
                run for one in (self.ledger.records.get(key), news.get(key)) if one for run in one.signal.runs
            }

        ranked = sorted(dict.fromkeys([*news, *earlier]), key=lambda key: -len(runs(key)))
        return [task for key in ranked if (task := self._task(key, news.get(key), origin))]

    def unfinished(self, closed: str | None) -> list[Task]:
        """Tasks for what is open, then for what waits: requests first, then the most frequent."""
        records = self.ledger.records
        proposed = [key for key, one in records.items() if one.stage == "open" or key == closed]
        tasks = [self._task(key, ask=True) for key in dict.fromkeys([*self.pulls.open, *proposed])]
        waiting = [one for key, one in records.items() if one.stage == "waiting" and key not in self._planned]
        waiting.sort(key=lambda one: (not one.is_requested, -len(one.signal.runs)))
        tasks += [self._task(one.signal.id) for one in waiting]
        return [task for task in tasks if task]

    def _completed(self, finding: Finding) -> Finding:
        """With what the ledger adds: a discovery's section, or the repeats of a fact that is now released."""
        signal, (_, settings, _, checkout) = self.ledger.placed(finding.signal), self._target
        known = self.ledger.records.get(signal.id)
        if checkout and known and not finding.change and not are_rivals(signal, known.signal):
            finding = decide_in(checkout, signal.joined(known.signal), settings)
        return replace(finding, signal=signal)

    def _task(
        self, key: str, new: Finding | None = None, origin: Origin | None = None, *, ask: bool = False
    ) -> Task | None:
        known = self.ledger.records.get(key)
        record = known or (Record(replace(new.signal, runs=())) if new else None)
        self._planned.add(key)
        # What the ledger and the checkout say costs no request, and is enough for doing nothing.
        if record and not ask and record.stage != "open" and not (record.pull and key in self.pulls.open):
            checkout = None if record.is_merged else self._target.checkout
            tree = checkout.tree if checkout else self._target.tip
            step = self._plan(_seen(record, new, origin), tree, None, None)
            if step.action == "skip":
                return self._accept(Task(step, None, None))
        pull = self.pulls.open.get(key) or (self.pulls.latest(record.signal) if record else None)
        open_pull = pull if pull and pull.is_open else None
        built = inspect(self._target.client, open_pull.head, key) if open_pull else None
        if open_pull and built and not (known and known.stage == "open"):
            # The ledger did not see this one opened, so the commit has the last word on the edit.
            record = known or _recovered(open_pull, built, new, origin)
            record = replace(record, signal=replace(built.signal, runs=record.signal.runs), stage="open")
        if not record:
            return None
        record = _seen(replace(record, pull=pull and pull.outcome), new, origin)
        step = self._plan(record, self._target.tip, open_pull, built)
        return self._accept(Task(step, pull, built))

    def _plan(self, record: Record, tree: Tree, open_pull: Pull | None, built: Built | None) -> Step:
        finding = replace(self._decide(tree, record), also_in=record.also_in)
        record = replace(record, signal=finding.signal)
        branch = self._branch(open_pull, built, finding) if open_pull else None
        step = plan(record, finding, branch)
        if step.action == "create" and not self._has_room(record):
            return Step("skip", replace(record, stage="waiting"), finding)
        return _renumbered(step, tree) if step.action in ("create", "rebuild") else step

    def _decide(self, tree: Tree, record: Record) -> Finding:
        signal, settings = record.signal, self._target.settings
        finding = decide(tree, signal, settings)
        if finding.change or record.stage not in ("open", "waiting") or not isinstance(signal.edit, Remind):
            return finding
        # The slip may name a command that the skill has since lost. The reminder is still due.
        edit = replace(signal.edit, deviation=say(finding.language, "plain-deviation"))
        plain = decide(tree, replace(signal, edit=edit), settings)
        return plain if plain.change and not plain.repeats_reminder else finding

    def _accept(self, task: Task) -> Task:
        record = task.step.record
        if record.pull and record.pull.state == "open":
            known = self.ledger.records.get(record.signal.id)
            record = replace(record, pull=known.pull if known else None)
        self.ledger = self.ledger.with_records([record])
        if task.pull and task.step.action == "withdraw":
            self._listed[task.pull.slug].discard(task.pull.id)
        return task

    def _branch(self, pull: Pull, built: Built | None, finding: Finding) -> Branch:
        if not built or pull.base not in ("", self._target.client.default_branch):
            return "hands off"
        change = finding.change
        if change and built.makes(change) and (built.has_base_of(change) or not self.pulls.conflicts(pull)):
            return "fits"
        return "hands off" if pull.number in self._queued else "stale"

    def _has_room(self, record: Record) -> bool:
        signal, cap = record.signal, self._target.settings.max_open
        listed = self._listed[signal.slug] - {signal.id}
        claimed = {
            key: one
            for key, one in self.ledger.records.items()
            if one.stage == "open" and one.signal.slug == signal.slug and key not in (*listed, signal.id)
        }
        if len(listed) < cap <= len(listed) + len(claimed):
            # Some may have been closed with no upkeep since.
            closed = [self._closed(one) for key, one in claimed.items() if key not in self._planned]
            self.ledger = self.ledger.with_records(one for one in closed if one)
        return len(listed) + sum(self.ledger.records[key].stage == "open" for key in claimed) < cap

    def _closed(self, record: Record) -> Record | None:
        pull = self.pulls.lately_closed.get(record.signal.id)
        if not pull or pull.outcome == record.pull or pull.outcome.state == "open":
            return None
        state = pull.outcome.state
        return replace(record, pull=pull.outcome, stage="held" if state == "withdrawn" else state)

    @cached_property
    def _listed(self) -> defaultdict[str, set[str]]:
        by_skill = defaultdict(set)
        for pull in self.pulls.open.values():
            by_skill[pull.slug].add(pull.id)
        return by_skill

    @cached_property
    def _queued(self) -> set[int]:
        return queued_pulls(self._target.client)


def _recovered(pull: Pull, built: Built, new: Finding | None, origin: Origin | None) -> Record:
    """What a pull request knows of its own past, less what the present run is about to add."""
    runs = tuple(run for run in built.signal.runs if not (new and run in new.signal.runs))
    links = (link for link in reported_in(pull.body) if not (origin and link == origin.link))
    return Record(
        replace(built.signal, runs=runs), sightings=tuple(Sighting(one, one, 0, 0) for one in links)
    )


def _renumbered(step: Step, tree: Tree) -> Step:
    """A new commit gives the rule's number and lines as they are now."""
    action, record, finding = step
    signal = record.signal
    rule = signal.rule and Skill(tree, signal.folder).document(signal.file).anchored(signal.rule)
    if not rule:
        return step
    signal = replace(signal, rule=rule.anchor)
    return Step(action, replace(record, signal=signal), replace(finding, signal=signal))


def _seen(record: Record, new: Finding | None, origin: Origin | None) -> Record:
    return record.seen(new, origin, keep_edit=keeps_edit(record)) if new and origin else record
