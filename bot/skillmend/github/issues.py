"""Issues: filing a report, the bot's one comment and the digest."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from typing import Literal

from skillmend.errors import SkillmendError
from skillmend.github.client import PAGE, ApiError, Client, Refused, explained
from skillmend.github.markdown import with_section, with_sections
from skillmend.github.payloads import Post
from skillmend.github.triggers import TRIGGER_LABELS

DIGEST_LABEL = "skillmend:digest"
COMMENT_MARKER = "<!-- skillmend:comment -->"
DIGEST_MARKER = "<!-- skillmend:digest -->"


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


@explained("read the issue's comments", "issues: read")
def comments_on(client: Client, number: int) -> list[Post]:
    return list(client.pages(f"issues/{number}/comments", Post))


@explained("comment on the issue", "issues: write")
def keep_comment(client: Client, number: int, sections: str) -> None:
    """Write these sections into the bot's one comment. Its other sections stay."""
    issue, own = client.repo.get_issue(number), _marked(client, comments_on(client, number), COMMENT_MARKER)
    body = with_sections(own[0].body or "" if own else COMMENT_MARKER, sections)
    if not own:
        issue.create_comment(body)
    elif own[0].body != body:
        issue.get_comment(own[0].id).edit(body)
    for duplicate in own[1:]:
        issue.get_comment(duplicate.id).delete()


def amend_comment(client: Client, number: int, name: str, content: str) -> None:
    """Rewrite one section of the bot's comment, if the issue is still there and the comment has it."""
    with suppress(Refused), explained("update an earlier issue's comment", "issues: write"):
        for own in _marked(client, comments_on(client, number), COMMENT_MARKER):
            if own.body and (body := with_section(own.body, name, content)) != own.body:
                client.repo.get_issue(number).get_comment(own.id).edit(body)


def react(client: Client, number: int, comment: int, reaction: Literal["+1", "confused"]) -> None:
    """An edit to the bot's comment notifies nobody, so a command is also answered where it was given."""
    with suppress(ApiError), explained("react to the comment", "issues: write"):
        client.repo.get_issue(number).get_comment(comment).create_reaction(reaction)


@explained("update the digest issue", "issues: write")
def keep_digest(client: Client, title: str, text: str, *, needs_attention: bool) -> None:
    """Make the one digest issue say this. Only news opens or reopens it."""
    body = f"{DIGEST_MARKER}\n{text}"
    digests = _digests(client)
    if not digests:
        if not needs_attention:
            return
        client.repo.create_issue(title, body, labels=[DIGEST_LABEL])
        # Another job of the matrix may have made one at the same moment. The oldest wins.
        digests = _digests(client)
    for digest in digests[:1]:
        if needs_attention and digest.state != "open":
            client.repo.get_issue(digest.number).edit(body=body, state="open")
        elif digest.body != body:
            client.repo.get_issue(digest.number).edit(body=body)
    for duplicate in digests[1:]:
        note = f"Duplicate of #{digests[0].number}"
        client.repo.get_issue(duplicate.number).edit(body=note, state="closed", labels=[])


def _digests(client: Client) -> list[Post]:
    labelled = islice(client.pages("issues", Post, state="all", labels=DIGEST_LABEL), PAGE)
    return sorted(_marked(client, labelled, DIGEST_MARKER), key=lambda issue: issue.number)


def _marked(client: Client, posts: Iterable[Post], marker: str) -> list[Post]:
    """Anyone can write the marker, so the author counts too."""
    return [one for one in posts if (one.body or "").startswith(marker) and client.is_own(one.user)]
