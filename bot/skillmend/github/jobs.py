"""The action's jobs: a labelled issue, a maintainer's command, a batch and upkeep."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace

from skillmend.config import Settings, settings_of
from skillmend.errors import SkillmendError
from skillmend.evolve import evolve
from skillmend.findings import Finding, Findings
from skillmend.github.client import Client, connect
from skillmend.github.commands import read_command
from skillmend.github.intake import gather
from skillmend.github.issues import amend_comment, keep_comment, keep_digest, react
from skillmend.github.ledger import Origin, Sighting
from skillmend.github.markdown import paragraphs, prose, section
from skillmend.github.narrator import Narrator
from skillmend.github.payloads import event_of
from skillmend.github.publish import Audience, Publication, Published, fingerprint, publish, upkeep
from skillmend.github.survey import Target
from skillmend.github.tip import Tip
from skillmend.github.triggers import Batch, Command, Ignored, Job, Report, Upkeep, action_input
from skillmend.github.wording import say, sentences, translated
from skillmend.judge.case import Judge
from skillmend.judge.choose import choose_judge
from skillmend.pipeline import reflect
from skillmend.redact import redact
from skillmend.run.load import Unreadable, read_runs
from skillmend.run.model import Run
from skillmend.skill.catalog import Catalog, Skill
from skillmend.text import Language
from skillmend.workspace import Workspace

_TOKEN_REMEDY = "Give the action one with its input `token`, or leave that input out to use the workflow's."


class Done(NamedTuple):
    findings: Findings
    publication: Publication
    summary: str
    refused: bool = False
    is_discreet: bool = False
    is_upkeep: bool = False


class Jobs:
    """`home` is the repository of the event. `skills` holds the skills, and is usually the same one."""

    def __init__(self, event: Mapping[str, Any], progress: Callable[[str], None]) -> None:
        self._event = event
        self._progress = progress
        self._home = connect(token=os.environ.get("GITHUB_TOKEN"), token_remedy=_TOKEN_REMEDY)
        self._subject: Skill | None = None
        """The skill that the issue or command names. It gives the language where no finding does."""
        # A batch may come with any event, so nothing else of it is taken for granted.
        self._repository = event_of({"repository": event.get("repository")}).repository
        self._home.learn(self._repository)
        self._skills_name = action_input("SKILLS_REPOSITORY") or self._home.name
        self._is_elsewhere = self._skills_name.lower() != self._home.name.lower()

    def run(self, job: Job) -> Done | Ignored:
        match job:
            case Report():
                done = self._report(job)
            case Command():
                done = self._command(job)
            case Batch():
                done = self._batch(job)
            case Upkeep():
                done = self._upkeep(job)
        return done._replace(is_discreet=self._is_discreet) if isinstance(done, Done) else done

    def _report(self, trigger: Report) -> Done | Ignored:
        if not self._home.has_role(trigger.sender, "triage"):
            return Ignored(f"{trigger.sender} set the label, but lacks triage rights")
        with self._answering(trigger.issue, "findings", "relabel"):
            intake = gather(self._home, self._event, attachment_token=action_input("ATTACHMENT_TOKEN"))
            self._subject = next(
                (one for name in intake.skills for one in self._catalog.candidates(name)), None
            )
            intake.require_run(has_model=self._judge.calls_out)
            runs = read_runs(
                intake.sources,
                report=intake.report,
                outcome=intake.outcome,
                skills=intake.skills,
                redact=self._checkout.settings.redact,
            )
            findings = self._reflect(runs)
            named = tuple(_from_issue(one, trigger.issue) for one in findings.findings)
            findings = replace(findings, findings=named, notes=(*intake.notes, *findings.notes))
            narrator = self._narrator(findings)

            def announce(publication: Publication) -> None:
                text = narrator.findings(findings, publication)
                keep_comment(self._home, trigger.issue, section("findings", text))

            origin = self._origin(trigger.issue, self._issue(trigger.issue), findings)
            publication = self._publish(findings, origin, Audience(announce, self._follow_up))
        return Done(findings, publication, narrator.findings(findings, publication))

    def _command(self, trigger: Command) -> Done | Ignored:
        if not self._home.has_role(trigger.sender, "write"):
            return Ignored(f"{trigger.sender} gave the command, but lacks write rights")
        try:
            with self._answering(trigger.issue, "request", None):
                done = self._evolve(trigger)
        except SkillmendError:
            react(self._home, trigger.issue, trigger.comment, "confused")
            raise
        lead = trigger.link and say(self._language(done.findings), "request", link=trigger.link)
        keep_comment(self._home, trigger.issue, section("request", paragraphs(lead, done.summary)))
        react(self._home, trigger.issue, trigger.comment, "confused" if done.refused else "+1")
        return done

    def _batch(self, trigger: Batch) -> Done:
        contents: list[str] = []

        def noted(runs: Iterable[Run | Unreadable]) -> Iterator[Run | Unreadable]:
            for run in runs:
                contents.append(run.fingerprint if isinstance(run, Run) else "")
                yield run

        runs = read_runs([Path(trigger.path)], outcome=trigger.outcome, redact=self._checkout.settings.redact)
        findings = self._reflect(noted(runs))
        narrator, shard = self._narrator(findings), fingerprint(sorted(contents))
        run_id, server = os.environ.get("GITHUB_RUN_ID"), os.environ.get("GITHUB_SERVER_URL")
        link = f"<{server}/{self._home.name}/actions/runs/{run_id}>" if run_id and server else ""
        origin = replace(self._origin(["batch", run_id or shard], link, findings), shard=shard)

        def announce(publication: Publication) -> None:
            news = any(one.is_pending or one.came_back for one in publication.published)
            title, text = say(narrator.language, "digest-title"), narrator.digest(findings, publication)
            keep_digest(self._home, title, text, needs_attention=news or bool(findings.errors))

        publication = self._publish(findings, origin, Audience(announce, self._follow_up))
        return Done(findings, publication, narrator.digest(findings, publication))

    def _upkeep(self, trigger: Upkeep) -> Done:
        # When a pull request closes, the checkout is that pull request's, and so are its settings.
        target = self._target._replace(settings=settings_of(self._target.tip))
        publication = upkeep(
            target._replace(checkout=None), trigger.closed, Audience(follow_up=self._follow_up)
        )
        findings = Findings(findings=tuple(one.finding for one in publication.published))
        summary = self._narrator(findings).findings(findings, publication)
        return Done(findings, publication, summary, is_upkeep=True)

    @property
    def _is_discreet(self) -> bool:
        """The skills are private, and this repository's comments and logs are not."""
        return self._is_elsewhere and not self._home.is_private and self._skills.is_private

    def _evolve(self, trigger: Command) -> Done:
        self._subject, feedback = read_command(trigger.text, self._catalog)
        finding = evolve(self._catalog, self._subject, feedback, self._checkout.settings)
        findings = Findings(findings=(finding,))
        origin = self._origin(
            [trigger.issue, trigger.comment, trigger.text], self._issue(trigger.issue), findings
        )
        publication = self._publish(findings, origin, Audience(follow_up=self._follow_up))
        narrator, (published,) = self._narrator(findings), publication.published
        if published.state == "held":
            return Done(findings, publication, narrator.refusal(published.detail), refused=True)
        return Done(findings, publication, narrator.findings(findings, publication))

    def _reflect(self, runs: Iterable[Run | Unreadable]) -> Findings:
        return reflect(runs, self._catalog, self._judge, self._checkout.settings, progress=self._progress)

    def _publish(self, findings: Findings, origin: Origin, audience: Audience) -> Publication:
        withhold = self._is_elsewhere and self._home.is_private and not self._skills.is_private
        origin = replace(origin, link="") if withhold else origin
        return publish(self._target, findings, origin, audience, withhold=withhold)

    def _follow_up(self, opened: Published, sightings: Iterable[Sighting]) -> None:
        """Tell the issues in which it was held or waiting."""
        narrator = self._narrator(Findings(findings=(opened.finding,)))
        for link in dict.fromkeys(one.link for one in sightings):
            number = link.rpartition("#")[2]
            if number.isdecimal() and link == self._issue(int(number)):
                amend_comment(self._home, int(number), opened.signal.id, narrator.standing(opened))

    def _origin(self, identity: object, link: str, findings: Findings) -> Origin:
        return Origin(fingerprint([self._home.name.lower(), identity]), link, findings.runs)

    def _issue(self, number: int) -> str:
        return f"{self._home.name if self._is_elsewhere else ''}#{number}"

    def _narrator(self, findings: Findings) -> Narrator:
        checkout = self._checkout
        return Narrator(
            self._language(findings), checkout.catalog, checkout.settings.max_open, self._is_discreet
        )

    def _language(self, findings: Findings) -> Language:
        found = next((one.language for one in findings.findings), None)
        return (
            self._checkout.settings.language
            or found
            or (self._subject.main.language if self._subject else "en")
        )

    @contextmanager
    def _answering(self, issue: int, name: str, advice: str | None) -> Iterator[None]:
        """Put what goes wrong in the issue's comment, where the person who asked will look."""
        try:
            yield
        except SkillmendError as error:
            settings = Settings()
            language: Language = "en"
            with suppress(SkillmendError):
                settings, language = self._checkout.settings, self._language(Findings())
            message = sentences(translated(language, error.cause), translated(language, error.remedy))
            failure = say(language, "failed", error=prose(redact(message, settings.redact)))
            with suppress(SkillmendError):
                keep_comment(
                    self._home, issue, section(name, paragraphs(failure, advice and say(language, advice)))
                )
            raise

    @cached_property
    def _skills(self) -> Client:
        token = action_input("SKILLS_TOKEN")
        if not token and not self._is_elsewhere:
            return self._home
        client = connect(self._skills_name, token or self._home.token, token_remedy=_TOKEN_REMEDY)
        if not self._is_elsewhere:
            client.learn(self._repository)
        return client

    @cached_property
    def _judge(self) -> Judge:
        command = action_input("MODEL_COMMAND")
        model = action_input("MODEL") or (None if command else self._checkout.settings.model)
        return choose_judge(model, command, action_input("BASE_URL"))

    @cached_property
    def _checkout(self) -> Workspace:
        return Workspace.open(action_input("SKILLS"))

    @property
    def _catalog(self) -> Catalog:
        if not self._checkout.catalog.skills:
            raise SkillmendError(
                "The workflow's workspace holds no skill.",
                f"Check out {self._skills.name} with actions/checkout before this step, "
                "and point the input `skills` at the folder of the skills.",
            )
        return self._checkout.catalog

    @cached_property
    def _target(self) -> Target:
        checkout = self._checkout
        return Target(
            self._skills, checkout.settings, Tip(self._skills, checkout.git, checkout.tree), checkout.catalog
        )


def _from_issue(finding: Finding, issue: int) -> Finding:
    """A run that is the issue's own text has no better name than the issue's."""
    if finding.signal.run_name != "report":
        return finding
    return replace(finding, signal=replace(finding.signal, run_name=f"issue {issue}"))
