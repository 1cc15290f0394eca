"""Collects what a labelled issue reports: its runs, its prose, and the skills and outcome that it names."""

import os
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

from skillmend.errors import SkillmendError
from skillmend.github.attachments import MAX_BYTES, Link, Site, Unavailable, download
from skillmend.github.client import Client, explained
from skillmend.github.issue_text import IssueText, holds_log, plain_texts, shows_command, split
from skillmend.github.issues import COMMENT_MARKER, has_role
from skillmend.github.triggers import COMMAND, TRIGGER_LABELS
from skillmend.run.load import Source
from skillmend.run.model import Outcome
from skillmend.tree import SKILL_FILES

MAX_LINKS = 20

FORM_OUTCOMES: dict[str, Outcome] = {
    "The run failed": "failure",
    "The run succeeded, with a detour": "success",
}
_SKILL_NAME = re.compile(r"[\w.:/-]+")
_INSIDERS = ("OWNER", "MEMBER", "COLLABORATOR")

Event = Mapping[str, Any]


class Intake(NamedTuple):
    sources: list[Source]
    report: str
    skills: tuple[str, ...]
    outcome: Outcome | None
    notes: list[str]
    """What was left unread, and why."""


def gather(client: Client, event: Event, *, attachment_token: str | None) -> Intake:
    """Read an `issues: labeled` event whose sender has been authorised.

    The body comes from the event, which holds it as it was when the label was set.
    """
    issue = event["issue"]
    notes: list[str] = []
    body = split(issue.get("body") or "", "the issue")
    texts = [body, *_comments(client, event, notes)]

    site = Site(_web_urls(client, event), client.api_url, client.name)
    urls = [url for text in texts for url in text.urls]
    links = list(
        dict.fromkeys(link for link in map(site.link, urls) if link and link.name not in SKILL_FILES)
    )
    # An attachment's URL names no repository, so the token could bring a private file into public view.
    if event.get("repository", {}).get("private") is False:
        attachment_token = None
    downloaded, failures = _download(links, client.token, attachment_token, notes)

    sources = [log for text in texts for log in text.logs] + downloaded
    report = "\n\n".join(filter(None, [issue.get("title"), *(text.prose for text in texts)]))
    if failures and not sources and not shows_command(report):
        raise failures[0]
    notes += map(str, failures)
    if not sources and any(site.link(url) is None for url in urls):
        notes.append("Only links to this repository's attachments, files and workflow artifacts are read.")
    # As a run of its own, an attached list of versions would displace the pasted command.
    if sources and shows_command(report) and (attached := plain_texts(sources)):
        report, sources = "\n\n".join([report, *attached]), []
    return Intake(sources, report, _skills(body), _outcome(event, body), notes)


def _comments(client: Client, event: Event, notes: list[str]) -> Iterator[IssueText]:
    """Those of maintainers, and those of the author that stood as they are when the label was set."""
    issue = event["issue"]
    author, sender = (person.get("login") for person in (issue.get("user", {}), event.get("sender", {})))
    labelled_at = datetime.fromisoformat(issue["updated_at"]) if issue.get("updated_at") else None
    is_maintainer = cache(lambda login: login == sender or has_role(client, login, "triage"))
    with explained("read the issue's comments", "issues: read"):
        comments = list(client.repo.get_issue(issue["number"]).get_comments())
    for comment in comments:
        markdown, login = comment.body or "", comment.user.login if comment.user else None
        if not login or login.endswith("[bot]") or markdown.lstrip().startswith((COMMENT_MARKER, COMMAND)):
            continue
        text = split(markdown, f"comment {comment.id}")
        offers_run = bool(text.logs or text.urls or text.has_paste)
        was_vouched_for = login == author and labelled_at and comment.updated_at <= labelled_at
        # Each look-up is a request, so mere talk from outsiders gets none.
        is_worth_asking = offers_run or login == sender or comment.author_association in _INSIDERS
        if was_vouched_for or (is_worth_asking and is_maintainer(login)):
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
    by_event = event.get("repository", {}).get("html_url", "").rsplit("/", 2)[0]
    by_api = client.api_url.removesuffix("/api/v3").replace("://api.", "://")
    return {by_runner, by_event} - {""} or {by_api}


def _skills(body: IssueText) -> tuple[str, ...]:
    names = [name.strip(" `").lstrip("/$") for name in re.split("[,，、]", body.fields.get("Skill", ""))]
    return tuple(name for name in names if _SKILL_NAME.fullmatch(name))


def _outcome(event: Event, body: IssueText) -> Outcome | None:
    label = event.get("label", {}).get("name", "").lower()
    by_label = (outcome for outcome, name in TRIGGER_LABELS.items() if name == label)
    return next(by_label, FORM_OUTCOMES.get(body.fields.get("Outcome", "")))
