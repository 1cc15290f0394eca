"""The bot's pull requests: finding those that really are its own, and the calls that change them."""

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from skillmend.github.client import PAGE, Client, Refused, explained
from skillmend.github.ledger import Outcome, PullState
from skillmend.github.payloads import PullRequest
from skillmend.signal import Kind, Signal, declared_by_branch

STATUS = "skill-lint"
WITHDRAWN = "<!-- skillmend:withdrawn -->"
_TEST_MERGE_SECONDS = 3


class Pull(NamedTuple):
    outcome: Outcome
    id: str
    kind: Kind
    branch: str
    head: str
    base: str
    title: str
    body: str
    is_labelled: bool

    @property
    def number(self) -> int:
        return self.outcome.number

    @property
    def is_open(self) -> bool:
        return self.outcome.state == "open"

    @property
    def slug(self) -> str:
        return self.branch.removeprefix(self.kind.branch_prefix).removesuffix(f"-{self.id}")


class Pulls:
    """Lists are one page long, so that a repository's other pull requests cost nothing."""

    def __init__(self, client: Client) -> None:
        self._client = client

    @cached_property
    def open(self) -> dict[str, Pull]:
        """By signal id."""
        return self._own(one for one in self._list(PAGE, state="open") if one.state == "open")

    @cached_property
    def lately_closed(self) -> dict[str, Pull]:
        return self._own(self._list(PAGE, state="closed", sort="updated", direction="desc"))

    def recent(self, count: int) -> dict[str, Pull]:
        return self._own(self._list(count, state="all"))

    def latest(self, signal: Signal) -> Pull | None:
        """Asks afresh."""
        owner = self._client.name.partition("/")[0]
        listed = self._list(None, state="all", head=f"{owner}:{signal.branch}")
        return self._own(one for one in listed if one.head.ref == signal.branch).get(signal.id)

    def create(self, signal: Signal, body: str, *, draft: bool) -> Pull | None:
        """None when the branch has an open pull request already."""
        client = self._client
        fields = {"base": client.default_branch, "head": signal.branch, "title": signal.title, "body": body}
        try:
            with explained("open the pull request", "pull-requests: write"):
                made = client.call("POST", "pulls", PullRequest, **fields, draft=draft)
        except Refused as refusal:
            if refusal.says("already exists"):
                return None
            # Some plans have no drafts. The body still says why it should be one.
            if draft and refusal.says("draft"):
                return self.create(signal, body, draft=False)
            raise
        return _read(made, signal.kind, signal.id)

    @explained("update the pull request", "pull-requests: write")
    def describe(self, pull: Pull, body: str, signal: Signal | None = None) -> None:
        """With a signal, the title takes its rule's number, unless a person has reworded it."""
        is_stock = signal and re.sub(r"\d+ \[", "[", pull.title) == re.sub(r"\d+ \[", "[", signal.title)
        title = signal.title if signal and is_stock else pull.title
        if title != pull.title:
            self._client.repo.get_pull(pull.number).edit(title=title, body=body)
        elif body != pull.body:
            self._client.repo.get_pull(pull.number).edit(body=body)

    @explained("close the pull request", "pull-requests: write")
    def close(self, pull: Pull) -> None:
        self._client.repo.get_pull(pull.number).edit(state="closed")

    def is_still_open(self, pull: Pull) -> bool:
        return self._get(pull).state == "open"

    def conflicts(self, pull: Pull) -> bool:
        """After the base has moved, the first request only starts GitHub's test merge."""
        if (mergeable := self._get(pull).mergeable) is None:
            time.sleep(_TEST_MERGE_SECONDS)
            mergeable = self._get(pull).mergeable
        return mergeable is False

    @explained("label the pull request", "pull-requests: write")
    def label(self, pull: Pull) -> None:
        self._client.repo.get_issue(pull.number).add_to_labels(pull.kind.label)

    @explained(f"post the `{STATUS}` status", "statuses: write")
    def pass_lint(self, sha: str) -> None:
        """Only for a commit that came from `mend`, which lints."""
        commit = self._client.repo.get_commit(sha)
        commit.create_status("success", description="The edit stays within its type.", context=STATUS)

    def has_status(self, sha: str) -> bool:
        with suppress(Refused), explained("read the statuses", "statuses: read"):
            return any(one.context == STATUS for one in self._client.repo.get_commit(sha).get_statuses())
        return False

    @explained("read the pull request", "pull-requests: read")
    def _get(self, pull: Pull) -> PullRequest:
        return self._client.call("GET", f"pulls/{pull.number}", PullRequest)

    @explained("list the pull requests", "pull-requests: read")
    def _list(self, limit: int | None, **query: str) -> list[PullRequest]:
        return list(islice(self._client.pages("pulls", PullRequest, **query), limit))

    def _own(self, listed: Iterable[PullRequest]) -> dict[str, Pull]:
        """For each signal, its open one or else its newest."""
        pulls = (
            _read(pull, declared.kind, declared.id)
            for pull in listed
            for declared in declared_by_branch(pull.head.ref)
            if declared.kind and declared.id and self._is_own(pull)
        )
        return {pull.id: pull for pull in sorted(pulls, key=lambda pull: (pull.is_open, pull.number))}

    def _is_own(self, pull: PullRequest) -> bool:
        # A fork can have a branch of the same name, and anyone can open a pull request from one of ours.
        client = self._client
        return pull.head.is_in(client.name) and (
            pull.is_by_insider or client.is_own(pull.user) or client.has_role(pull.login, "write")
        )


def _read(pull: PullRequest, kind: Kind, signal_id: str) -> Pull:
    body = pull.body or ""
    state: PullState = "open"
    if pull.state != "open":
        state = (
            "merged" if pull.merged_at or pull.merged else "withdrawn" if WITHDRAWN in body else "rejected"
        )
    outcome = Outcome(pull.number, pull.html_url, state)
    is_labelled = any(label.name == kind.label for label in pull.labels)
    return Pull(
        outcome, signal_id, kind, pull.head.ref, pull.head.sha, pull.base.ref, pull.title, body, is_labelled
    )
