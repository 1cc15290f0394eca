"""Collects what a labelled issue reports: its runs, its prose, and the skills and outcome that it names."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from skillmend.errors import SkillmendError
from skillmend.github.attachments import MAX_BYTES, Link, Site, Unavailable, download
from skillmend.github.client import Client
from skillmend.github.issue_parser import IssueText, holds_log, plain_texts, shows_command, split
from skillmend.github.issues import COMMENT_MARKER, comments_on
from skillmend.github.payloads import Event, event_of
from skillmend.github.triggers import COMMAND, TRIGGER_LABELS
from skillmend.github.wording import say
from skillmend.run.load import Source, Unreadable, read_runs
from skillmend.run.model import Outcome, Run
from skillmend.tree import SKILL_FILES

MAX_LINKS = 20

FORM_OUTCOMES: dict[str, Outcome] = {
    "The run failed": "failure",
    "The run succeeded, with a detour": "success",
}
_SKILL_NAME = re.compile(r"[\w.:/-]+")


class Intake(NamedTuple):
    sources: list[Source]
    report: str
    skills: tuple[str, ...]
    outcome: Outcome | None
    notes: list[str]
    """What was left unread, and why."""
    has_account: bool
    has_cut_log: bool

    def require_run(self, *, has_model: bool) -> None:
        """Words alone are a run only if a model will read them, and is told which skill they are about."""
        run = None if self.sources else next(read_runs([], report=self.report, skills=self.skills))
        if run is None or (isinstance(run, Unreadable) and self.report.strip()):
            return
        if isinstance(run, Run):
            is_account = has_model and self.has_account and (run.named_skills or run.skills)
            if is_account or run.format != "prose" or any(step.tool for step in run.steps):
                return
        cause = say("en", "known-cut-log" if self.has_cut_log else "known-no-run")
        raise SkillmendError(" ".join([cause, *self.notes]), say("en", "known-ways"))


def gather(client: Client, payload: Mapping[str, Any], *, attachment_token: str | None) -> Intake:
    """Read an `issues: labeled` event whose sender has been authorised.

    The body comes from the event, which holds it as it was when the label was set.
    """
    event = event_of(payload)
    issue = event.issue
    notes: list[str] = []
    body = split(issue.body or "", f"issue {issue.number}")
    texts = [body, *_comments(client, event, notes)]

    site = Site(_web_urls(client, event), client.api_url, client.name)
    urls = [url for text in texts for url in text.urls]
    links = list(
        dict.fromkeys(link for link in map(site.link, urls) if link and link.name not in SKILL_FILES)
    )
    # An attachment's URL names no repository, so the token could bring a private file into public view.
    if event.repository.private is False:
        attachment_token = None
    downloaded, failures = _download(links, client.token, attachment_token, notes)

    sources = [log for text in texts for log in text.logs] + downloaded
    report = "\n\n".join(filter(None, [issue.title, *(text.prose for text in texts)]))
    if failures and not sources and not shows_command(report):
        raise failures[0]
    notes += map(str, failures)
    if not sources and any(site.link(url) is None for url in urls):
        notes.append("Only links to this repository's attachments, files and workflow artifacts are read.")
    # As a run of its own, an attached list of versions would displace the pasted command.
    if sources and shows_command(report) and (attached := plain_texts(sources)):
        report, sources = "\n\n".join([report, *attached]), []
    has_account, has_cut_log = any(one.has_account for one in texts), any(one.has_cut_log for one in texts)
    return Intake(sources, report, _skills(body), _outcome(event, body), notes, has_account, has_cut_log)


def _comments(client: Client, event: Event, notes: list[str]) -> Iterator[IssueText]:
    """Those of maintainers, and those of the author that stood as they are when the label was set."""
    author, sender, labelled_at = event.issue.login, event.sender.login, event.issue.updated_at
    for comment in comments_on(client, event.issue.number):
        markdown, login = comment.body or "", comment.login
        if not comment.user or comment.user.is_app or markdown.lstrip().startswith((COMMENT_MARKER, COMMAND)):
            continue
        text = split(markdown, f"comment {comment.id}")
        offers_run = bool(text.logs or text.urls or text.has_paste)
        written_at = comment.updated_at
        was_vouched_for = login == author and labelled_at and written_at and written_at <= labelled_at
        # Each look-up is a request, so mere talk from outsiders gets none.
        is_worth_asking = offers_run or comment.is_by_insider
        if was_vouched_for or login == sender or (is_worth_asking and client.has_role(login, "triage")):
            yield text
        elif offers_run:
            why = (
                "it was written or edited after the label was set. Set the label again to include it"
                if login == author
                else "its writer is neither the issue's author nor a maintainer"
            )
            notes.append(f"Comment {comment.id} was not read: {why}.")


def _download(
    links: list[Link], api_token: str, attachment_token: str | None, notes: list[str]
) -> tuple[list[Source], list[Unavailable]]:
    if len(links) > MAX_LINKS:
        raise SkillmendError(
            f"The issue links to {len(links)} files, and the limit is {MAX_LINKS}.",
            "Put the runs in one archive, and set the label again.",
        )
    sources, failures, allowance = [], [], MAX_BYTES
    for link in links:
        try:
            source = download(link, attachment_token if link.kind == "attachment" else api_token, allowance)
        except Unavailable as failure:
            failures.append(failure)
            continue
        allowance -= len(source.data)
        # Reports also link to scripts and settings.
        if link.kind != "file" or link.name.endswith(".log") or holds_log(source):
            sources.append(source)
        else:
            notes.append(f"The {link} was left out: it holds no agent's log.")
    return sources, failures


def _web_urls(client: Client, event: Event) -> set[str]:
    """Where the runner and the event say that GitHub's pages are, else beside its API."""
    by_runner = os.environ.get("GITHUB_SERVER_URL", "").rstrip("/")
    by_event = event.repository.html_url.rsplit("/", 2)[0]
    by_api = client.api_url.removesuffix("/api/v3").replace("://api.", "://")
    return {by_runner, by_event} - {""} or {by_api}


def _skills(body: IssueText) -> tuple[str, ...]:
    names = [name.strip(" `").lstrip("/$") for name in re.split("[,，、]", body.fields.get("Skill", ""))]
    return tuple(name for name in names if _SKILL_NAME.fullmatch(name))


def _outcome(event: Event, body: IssueText) -> Outcome | None:
    label = event.label.name.lower()
    by_label = (outcome for outcome, name in TRIGGER_LABELS.items() if name == label)
    return next(by_label, FORM_OUTCOMES.get(body.fields.get("Outcome", "")))
