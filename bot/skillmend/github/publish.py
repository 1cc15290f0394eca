"""Publishing: plan on one look at the repository, claim the plan in the ledger, then carry it out."""

import hashlib
from collections.abc import Callable, Iterable
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from skillmend.config import Settings
from skillmend.errors import SkillmendError
from skillmend.findings import Finding, Findings
from skillmend.git import Git
from skillmend.github.client import ApiError, Client, Refused
from skillmend.github.execute import Executor
from skillmend.github.ledger import Origin, Outcome, Sighting
from skillmend.github.ledger_store import Store
from skillmend.github.plan import Action, Step
from skillmend.github.survey import Survey, Target, Task
from skillmend.github.tip import Tip
from skillmend.github.wording import say
from skillmend.rivals import are_rivals, goes_beyond
from skillmend.signal import Remind, Signal

_ROUNDS = 20


class Published(NamedTuple):
    finding: Finding
    """As decided with every run that is known, on the skill as it is now."""
    state: str
    """open, waiting, held, merged, rejected, reverted or withdrawn."""
    pull: Outcome | None = None
    judged: int = 0
    came_back: bool = False
    warning: str = ""
    action: Action = "skip"
    behind: Outcome | None = None
    """The open pull request that fixes another fault of the same rule."""
    wider: Signal | None = None
    """The run's own fix, if it changes more of the rule than the one that stands."""

    @property
    def signal(self) -> Signal:
        return self.finding.signal

    @property
    def is_pending(self) -> bool:
        return self.state in ("open", "waiting", "held")

    @property
    def url(self) -> str:
        return self.pull.url if self.pull else ""

    @property
    def detail(self) -> str:
        return self.finding.reason if self.state in ("held", "withdrawn") else self.warning


class Publication(NamedTuple):
    published: tuple[Published, ...] = ()
    warnings: tuple[str, ...] = ()
    runs: int = 0
    """Judged, by every job of the batch so far."""


class Audience(NamedTuple):
    """Whom a run tells what it has done."""

    announce: Callable[[Publication], None] = lambda _: None
    """Called again if a concurrent run may have changed what there is to say."""
    follow_up: Callable[[Published, Iterable[Sighting]], None] = lambda *_: None
    """A pull request has opened, for a finding that these reports showed."""


def publish_findings(client: Client, findings: Findings, settings: Settings) -> list[Published]:
    """For a terminal, where there is no issue to name."""
    origin = Origin(fingerprint([one.signal for one in findings.findings]), runs=findings.runs)
    git = Git.discover(Path.cwd())
    tip = Tip(client, git, git.work_tree() if git else None)
    publication = publish(Target(client, settings, tip, None), findings, origin, Audience())
    return [one._replace(warning=" ".join(publication.warnings)) for one in publication.published]


def publish(
    target: Target, findings: Findings, origin: Origin, audience: Audience, *, withhold: bool = False
) -> Publication:
    """With `withhold`, nothing of the runs but the edits reaches the target."""
    # A request that was refused must not displace an edit that stands, and a doubtful edit stays private.
    apart = [
        one
        for one in findings.findings
        if not one.change and (not one.signal.runs or (withhold and one.signal.hold))
    ]
    own = {one.signal.id: one for one in findings.findings if one not in apart}
    shared = [_withheld(one) if withhold else one for one in own.values()]
    held = tuple(Published(one, "held", judged=origin.runs) for one in apart)

    def conclude(publication: Publication) -> Publication:
        published = (_with_own_evidence(one, own.get(one.signal.id)) for one in publication.published)
        publication = publication._replace(published=(*published, *held))
        audience.announce(publication)
        return publication

    if not shared and not origin.shard:
        return conclude(Publication(runs=origin.runs))
    return _reconcile(target, lambda survey: survey.sighted(shared, origin), origin, audience, conclude)


def upkeep(target: Target, closed: str | None, audience: Audience) -> Publication:
    """Rebuild or withdraw what the base has overtaken, and let waiting findings in."""
    return _reconcile(
        target, lambda survey: survey.unfinished(closed), Origin(""), audience, lambda done: done
    )


def fingerprint(value: object) -> str:
    """A key that does not give away what it stands for."""
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:12]


def _reconcile(
    target: Target,
    choose: Callable[[Survey], list[Task]],
    origin: Origin,
    audience: Audience,
    conclude: Callable[[Publication], Publication],
) -> Publication:
    def on_open(step: Step, pull: Outcome) -> None:
        earlier = (one for one in step.record.sightings if one.origin != origin.key)
        audience.follow_up(_published(step, pull), earlier)

    publication = None
    for _ in range(_ROUNDS):
        store = Store(target.client)
        survey = Survey(target, store.ledger)
        tasks = choose(survey)
        if not store.save(survey.ledger):
            continue
        executor = Executor(target, survey.pulls, on_open)
        published = _execute(executor, tasks)
        warnings = tuple(dict.fromkeys(filter(None, [store.warning, *executor.warnings])))
        publication = conclude(Publication(published, warnings, survey.ledger.counting(origin)[1].runs))
        # A run that saved meanwhile may have overwritten this one's save, or had its own text covered up.
        if store.is_current():
            break
    if publication is None:
        raise ApiError("Too many other runs are writing skillmend's ledger.", "Run this one again.")
    return publication


def _execute(executor: Executor, tasks: Iterable[Task]) -> tuple[Published, ...]:
    published, failures = [], []
    for task in tasks:
        try:
            published.append(_published(task.step, executor.run(task)))
        except SkillmendError as error:
            is_of_one_branch = isinstance(error, Refused) and error.status == HTTPStatus.UNPROCESSABLE_ENTITY
            if isinstance(error, ApiError) and not is_of_one_branch:
                raise
            failures.append(error)  # The other signals need not wait for this one.
    if failures:
        raise failures[0]
    return tuple(published)


def _published(step: Step, pull: Outcome | None) -> Published:
    action, record, finding = step
    state = pull.state if pull and action == "withdraw" else record.stage
    pull = None if state in ("held", "waiting") else pull
    return Published(finding, state, pull, record.judged, record.came_back, action=action)


def _withheld(finding: Finding) -> Finding:
    signal, edit = finding.signal, finding.signal.edit
    if isinstance(edit, Remind) and signal.runs:
        words = (say(finding.language, f"plain-{part}") for part in ("scenario", "deviation"))
        edit = Remind(edit.quote, *words)
    evidence = tuple(replace(cited, quote="") for cited in signal.evidence)
    return replace(finding, signal=replace(signal, edit=edit, evidence=evidence, run_name="", why=""))


def _with_own_evidence(published: Published, own: Finding | None) -> Published:
    """An issue is told what its own run shows, not what the first run to show the signal did."""
    if not own:
        return published
    if are_rivals(own.signal, published.signal):
        finding = replace(own, change=None, reason=own.reason or say("en", "known-rival"))
        return Published(finding, "held", behind=published.pull if published.state == "open" else None)
    if published.state == "merged" and published.came_back and own.change:
        # The same rule again, perhaps for another fault. A maintainer may want this run's edit.
        return published._replace(
            finding=replace(own, signal=replace(own.signal, runs=published.signal.runs))
        )
    mine = own.signal
    signal = replace(published.signal, evidence=mine.evidence, run_name=mine.run_name, why=mine.why)
    wider = mine if goes_beyond(mine, signal) else None
    return published._replace(finding=replace(published.finding, signal=signal), wider=wider)
