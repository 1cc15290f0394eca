"""The fields that we read of GitHub's events and answers.

PyGithub's objects answer a missing field with a further request, for each item of a list. These do not.
"""

from collections.abc import Mapping
from typing import Any

import msgspec

from skillmend.errors import SkillmendError


class User(msgspec.Struct, frozen=True):
    login: str = ""
    type: str = ""

    @property
    def is_app(self) -> bool:
        return self.type == "Bot" or self.login.endswith("[bot]")


class Repository(msgspec.Struct, frozen=True):
    full_name: str = ""
    html_url: str = ""
    default_branch: str = ""
    private: bool | None = None


class Label(msgspec.Struct, frozen=True):
    name: str = ""


class Post(msgspec.Struct, frozen=True):
    """An issue or a comment."""

    id: int = 0
    number: int = 0
    title: str = ""
    body: str | None = None
    state: str = "open"
    html_url: str = ""
    user: User | None = None
    author_association: str = ""
    updated_at: str | None = None
    """In UTC and of fixed width, so a later time is a greater string."""

    @property
    def login(self) -> str:
        return self.user.login if self.user else ""

    @property
    def is_by_insider(self) -> bool:
        """False proves nothing: a workflow's token is not shown a private membership."""
        return self.author_association in ("OWNER", "MEMBER", "COLLABORATOR")


class Side(msgspec.Struct, frozen=True):
    """The head or the base of a pull request."""

    ref: str = ""
    sha: str = ""
    label: str | None = None
    repo: Repository | None = None

    def is_in(self, name: str) -> bool:
        if self.repo and self.repo.full_name:
            return self.repo.full_name.lower() == name.lower()
        # A fork that has been deleted leaves only its owner's name, in the label.
        owner = (self.label or "").rpartition(":")[0]
        return owner.lower() in ("", name.lower().partition("/")[0])


class PullRequest(Post, frozen=True):
    head: Side = Side()
    base: Side = Side()
    labels: tuple[Label, ...] = ()
    merged: bool | None = None
    merged_at: str | None = None
    """A list gives this, and not `merged`."""
    mergeable: bool | None = True
    """None while GitHub is working it out."""


class Event(msgspec.Struct, frozen=True):
    action: str = ""
    ref: str = ""
    sender: User = User()
    repository: Repository = Repository()
    issue: Post = Post()
    label: Label = Label()
    comment: Post = Post()
    pull_request: PullRequest = PullRequest()


def event_of(payload: Mapping[str, Any]) -> Event:
    try:
        return msgspec.convert({key: one for key, one in payload.items() if one is not None}, Event)
    except msgspec.ValidationError as error:
        raise malformed_event(str(error)) from error


def malformed_event(why: str) -> SkillmendError:
    return SkillmendError(
        f"The event is not as GitHub sends it: {why}.", "Check GITHUB_EVENT_NAME and GITHUB_EVENT_PATH."
    )
