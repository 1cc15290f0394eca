"""The bot's pull requests: finding those that really are its own, and the calls that change them."""

from collections.abc import Iterable
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from github.PullRequest import PullRequest

from skillmend.github.client import PAGE, Client, Refused, explained
from skillmend.github.ledger import Outcome, PullState
from skillmend.signal import Kind, Signal, declared_by_branch

STATUS = "skill-lint"
WITHDRAWN = "<!-- skillmend:withdrawn -->"
_OUTSIDERS = ("NONE", "CONTRIBUTOR", "FIRST_TIME_CONTRIBUTOR", "FIRST_TIMER", "MANNEQUIN")


class Pull(NamedTuple):
    outcome: Outcome
    id: str
    kind: Kind
    branch: str
    head: str
    base: str
    title: str
    body: str
    labels: tuple[str, ...]

    @property
    def number(self) -> int:
        return self.outcome.number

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
        return self._newest(PAGE, state="open")

    @cached_property
    def lately_closed(self) -> dict[str, Pull]:
        return self._newest(PAGE, state="closed", sort="updated", direction="desc")

    def recent(self, count: int) -> dict[str, Pull]:
        return self._newest(count, state="all")

    def latest(self, signal: Signal) -> Pull | None:
        """Asks afresh."""
        owner = self._client.name.partition("/")[0]
        return self._newest(PAGE, state="all", head=f"{owner}:{signal.branch}").get(signal.id)

    def create(self, signal: Signal, body: str, *, draft: bool) -> Pull | None:
        """None when the branch has an open pull request already."""
        client = self._client
        try:
            with explained("open the pull request", "pull-requests: write"):
                made = client.repo.create_pull(
                    client.default_branch, signal.branch, title=signal.title, body=body, draft=draft
                )
                return _read(made, signal.kind, signal.id)
        except Refused as refusal:
            if refusal.says("already exists"):
                return None
            if draft and refusal.says(
                "draft"
            ):  # Some plans have no drafts. The body still says why it is one.
                return self.create(signal, body, draft=False)
            raise

    @explained("update the pull request", "pull-requests: write")
    def describe(self, pull: Pull, body: str) -> None:
        if body != pull.body:
            self._client.repo.get_pull(pull.number).edit(body=body)

    @explained("close the pull request", "pull-requests: write")
    def close(self, pull: Pull) -> None:
        self._client.repo.get_pull(pull.number).edit(state="closed")

    @explained("read the pull request", "pull-requests: read")
    def is_open(self, pull: Pull) -> bool:
        return self._client.repo.get_pull(pull.number).state == "open"

    @explained("read the pull request", "pull-requests: read")
    def conflicts(self, pull: Pull) -> bool:
        """False, too, while GitHub is still working it out."""
        return self._client.repo.get_pull(pull.number).mergeable is False

    @explained("label the pull request", "pull-requests: write")
    def label(self, pull: Pull) -> None:
        if pull.kind.label not in pull.labels:
            self._client.repo.get_issue(pull.number).add_to_labels(pull.kind.label)

    @explained(f"post the `{STATUS}` status", "statuses: write")
    def pass_lint(self, sha: str, *, is_new: bool) -> None:
        """Only for a commit that came from `mend`, which lints."""
        commit = self._client.repo.get_commit(sha)
        if is_new or all(status.context != STATUS for status in commit.get_statuses()):
            commit.create_status("success", description="The edit stays within its type.", context=STATUS)

    @explained("list the pull requests", "pull-requests: read")
    def _newest(self, count: int, **query: str) -> dict[str, Pull]:
        pulls = self._own(islice(self._client.repo.get_pulls(**query), count))
        by_age = sorted(pulls, key=lambda pull: (pull.outcome.state == "open", pull.number))
        return {pull.id: pull for pull in by_age}

    def _own(self, pulls: Iterable[PullRequest]) -> Iterable[Pull]:
        for pull in pulls:
            for declared in declared_by_branch(pull.head.ref):
                if declared.kind and declared.id and self._is_own(pull):
                    yield _read(pull, declared.kind, declared.id)

    def _is_own(self, pull: PullRequest) -> bool:
        # A fork can have a branch of the same name, and anyone can open a pull request from one of ours.
        name, head = self._client.name.lower(), pull.head
        # A fork that has been deleted leaves only its owner's name, in the label.
        owner = (head.label or "").rpartition(":")[0].lower()
        is_here = head.repo.full_name.lower() == name if head.repo else owner in ("", name.partition("/")[0])
        return is_here and (self._client.is_own(pull.user) or pull.author_association not in _OUTSIDERS)


def _read(pull: PullRequest, kind: Kind, signal_id: str) -> Pull:
    body = pull.body or ""
    state: PullState = "open"
    if pull.state != "open":
        state = "merged" if pull.merged_at else "withdrawn" if WITHDRAWN in body else "rejected"
    outcome = Outcome(pull.number, pull.html_url, state)
    labels = tuple(label.name for label in pull.labels or ())
    return Pull(
        outcome, signal_id, kind, pull.head.ref, pull.head.sha, pull.base.ref, pull.title, body, labels
    )
