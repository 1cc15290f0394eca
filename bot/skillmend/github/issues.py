"""Issues: who may start a run, filing a report, the bot's one comment and the digest."""

from contextlib import suppress
from http import HTTPStatus
from typing import Literal

from github.Issue import Issue

from skillmend.errors import SkillmendError
from skillmend.github.client import ApiError, Client, Refused, explained
from skillmend.github.markdown import with_sections
from skillmend.github.triggers import TRIGGER_LABELS

DIGEST_LABEL = "skillmend:digest"
COMMENT_MARKER = "<!-- skillmend:comment -->"
DIGEST_MARKER = "<!-- skillmend:digest -->"

_ROLES = ("none", "read", "triage", "write", "maintain", "admin")


def has_role(client: Client, login: str, least: Literal["triage", "write"]) -> bool:
    url = f"{client.repo.url}/collaborators/{login}/permission"
    try:
        with explained("look up the sender's rights", "metadata: read"):
            _, answer = client.github.requester.requestJsonAndCheck("GET", url)
    except Refused as refusal:
        if refusal.status == HTTPStatus.NOT_FOUND:
            return False
        raise
    # `permission` reports triage as read, and `role_name` may be a custom role, so both count.
    return any(answer.get(field) in _ROLES[_ROLES.index(least) :] for field in ("role_name", "permission"))


def file_report(client: Client, title: str, body: str, outcome: Literal["failure", "success"] | None) -> str:
    """File an issue with the label that starts a run, and return its URL."""
    label = TRIGGER_LABELS[outcome or "failure"]
    with explained("file the issue", "issues: write"):
        issue = client.repo.create_issue(title, body)
    try:
        # On creation, GitHub would silently drop a label that the author may not set.
        with explained("label the issue", "issues: write"):
            client.repo.get_issue(issue.number).add_to_labels(label)
    except SkillmendError as error:
        raise SkillmendError(
            f"Filed {issue.html_url}, but could not label it, which takes triage rights.",
            f"Ask a maintainer to add the label `{label}`; do not file it again.",
        ) from error
    return issue.html_url


@explained("comment on the issue", "issues: write")
def keep_comment(client: Client, number: int, sections: str) -> None:
    """Write these sections into the bot's one comment. Its other sections stay."""
    issue = client.repo.get_issue(number)
    own = [
        comment
        for comment in issue.get_comments()
        if (comment.body or "").startswith(COMMENT_MARKER) and client.is_own(comment.user)
    ]
    body = with_sections(own[0].body if own else COMMENT_MARKER, sections)
    if not own:
        issue.create_comment(body)
    elif own[0].body != body:
        issue.get_comment(own[0].id).edit(body)
    for duplicate in own[1:]:
        issue.get_comment(duplicate.id).delete()


def react(client: Client, number: int, comment: int, reaction: Literal["+1", "confused"]) -> None:
    """An edit to the bot's comment notifies nobody, so a command is also answered where it was given."""
    with suppress(ApiError), explained("react to the comment", "issues: write"):
        client.repo.get_issue(number).get_comment(comment).create_reaction(reaction)


@explained("update the digest issue", "issues: write")
def keep_digest(client: Client, title: str, text: str, *, needs_attention: bool) -> str | None:
    """Make the one digest issue say this, and return its URL. Only news opens or reopens it."""
    body = f"{DIGEST_MARKER}\n{text}"
    digests = _digests(client)
    if not digests:
        if not needs_attention:
            return None
        created = client.repo.create_issue(title, body, labels=[DIGEST_LABEL])
        # Another job of the matrix may have made one at the same moment. The oldest wins.
        digests = _digests(client) or [created]
    digest, *duplicates = digests
    if needs_attention and digest.state != "open":
        digest.edit(body=body, state="open")
    elif digest.body != body:
        digest.edit(body=body)
    for duplicate in duplicates:
        duplicate.edit(body=f"Duplicate of #{digest.number}", state="closed", labels=[])
    return digest.html_url


def _digests(client: Client) -> list[Issue]:
    labelled = client.repo.get_issues(state="all", labels=[DIGEST_LABEL]).get_page(0)
    own = (one for one in labelled if (one.body or "").startswith(DIGEST_MARKER) and client.is_own(one.user))
    return sorted(own, key=lambda issue: issue.number)
