"""A connection to one repository, and what each way of failing means to the user."""

import itertools
import json
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from http import HTTPStatus
from typing import Any, Literal, TypeVar
from urllib.parse import quote, urlsplit

import msgspec
import requests
from github import Auth, Github, GithubException, GithubRetry, RateLimitExceededException

from skillmend.errors import SkillmendError
from skillmend.github.payloads import Repository, User
from skillmend.text import clip, collapse

PUBLIC_API = "https://api.github.com"
PAGE = 100
TIMEOUT_SECONDS = 30
_LONGEST_WAIT_SECONDS = 120
_TRY_AGAIN = "Run it again: a second run finishes the work and repeats none of it."
_ROLES = ("none", "read", "triage", "write", "maintain", "admin")
_REMOTE = re.compile(r"(?:\w+://)?(?:[^/]*@)?([^:/]+)(?::\d+)?[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?")

_Shape = TypeVar("_Shape")


class ApiError(SkillmendError):
    """GitHub did not do what was asked."""


class Refused(ApiError):
    """It answered no, so nothing was written, and asking again would not help."""

    def __init__(self, cause: str, remedy: str, status: int, answer: str = "") -> None:
        super().__init__(cause, remedy)
        self.status = status
        self._answer = answer

    def says(self, pattern: str) -> bool:
        return re.search(pattern, self._answer, re.IGNORECASE) is not None


class _Retry(GithubRetry):
    def is_retry(self, method: str, status_code: int, has_retry_after: bool = False) -> bool:
        # A write that ended in a 5xx may have taken effect. One that met a rate limit did not.
        may_be_rate_limit = status_code in (HTTPStatus.FORBIDDEN, HTTPStatus.TOO_MANY_REQUESTS)
        return may_be_rate_limit or super().is_retry(method, status_code, has_retry_after)


class Client:
    def __init__(self, name: str, token: str, api_url: str = PUBLIC_API) -> None:
        self.name = name
        self.token = token
        self.api_url = api_url.rstrip("/")
        self.github = Github(
            auth=Auth.Token(token),
            base_url=self.api_url,
            timeout=TIMEOUT_SECONDS,
            per_page=PAGE,
            lazy=True,
            retry=_Retry(
                total=2,
                backoff_factor=0.5,
                allowed_methods={"GET"},
                raise_on_status=False,
                max_rate_limit_wait=_LONGEST_WAIT_SECONDS,
                retry_after_max=_LONGEST_WAIT_SECONDS,
            ),
            # The default pauses add six seconds to a pull request. Waiting when told to is enough.
            seconds_between_requests=None,
            seconds_between_writes=None,
        )
        self.repo = self.github.get_repo(name)
        self._described = Repository()
        self._roles: dict[str, set[object]] = {}

    def learn(self, repository: Repository) -> None:
        """Take an event's description of this repository, which saves asking for it."""
        self._described = repository

    @property
    def default_branch(self) -> str:
        return self._described.default_branch or self._repository.default_branch

    @property
    def is_private(self) -> bool:
        private = self._described.private
        return bool(self._repository.private) if private is None else private

    def is_own(self, author: User | None) -> bool:
        """Whether this bot wrote it. An installation token cannot ask its own name, so any App passes."""
        if author is None:
            return False
        if author.is_app:
            return True
        # With no name to compare, a maintainer passes too: an earlier run may have had that person's token.
        return author.login == self._login if self._login else self.has_role(author.login, "write")

    def has_role(self, login: str, least: Literal["triage", "write"]) -> bool:
        if login not in self._roles:
            self._roles[login] = self._roles_of(login)
        return not self._roles[login].isdisjoint(_ROLES[_ROLES.index(least) :])

    def call(self, verb: str, path: str, shape: type[_Shape], /, **fields: Any) -> _Shape:
        """One request under the repository, for where PyGithub's own wrapper would make more."""
        where = "parameters" if verb == "GET" else "input"
        return msgspec.convert(self._request(verb, path, **{where: fields or None})[1], shape)

    def pages(self, path: str, shape: type[_Shape], /, **query: str) -> Iterator[_Shape]:
        """The items of a list. A page is asked for only when it is reached."""
        for page in itertools.count(1):
            headers, items = self._request("GET", path, parameters={**query, "per_page": PAGE, "page": page})
            yield from (msgspec.convert(item, shape) for item in msgspec.convert(items, list[object]))
            if 'rel="next"' not in headers.get("link", ""):
                return

    def _request(self, verb: str, path: str, **options: Any) -> tuple[dict[str, Any], Any]:
        url = f"{self.repo.url}/{path}".removesuffix("/")
        return self.github.requester.requestJsonAndCheck(verb, url, **options)

    def _roles_of(self, login: str) -> set[object]:
        try:
            with explained(f"look up the rights of {login}", "metadata: read"):
                answer = self.call("GET", f"collaborators/{quote(login)}/permission", dict[str, object])
        except Refused as refusal:
            if refusal.status == HTTPStatus.NOT_FOUND:
                return set()
            raise
        # `permission` reports triage as read, and `role_name` may be a custom role, so both count.
        return {answer.get("role_name"), answer.get("permission")}

    @cached_property
    def _repository(self) -> Repository:
        with explained(f"read the repository {self.name}", "contents: read"):
            return self.call("GET", "", Repository)

    @cached_property
    def _login(self) -> str | None:
        try:
            with explained("look up the token's owner", "metadata: read"):
                return self.github.get_user().login
        except Refused:
            return None


def connect(
    repository: str | None = None,
    token: str | None = None,
    *,
    token_remedy: str = "Set GH_TOKEN or GITHUB_TOKEN, or run `gh auth login`.",
) -> Client:
    """Sends nothing yet. What is not given comes from the environment, the git remote or `gh`."""
    api_url = os.environ.get("GITHUB_API_URL") or PUBLIC_API
    host = (urlsplit(api_url).hostname or "").removeprefix("api.")
    if not host or urlsplit(api_url).scheme not in ("http", "https"):
        raise SkillmendError("GITHUB_API_URL is not a URL.", "Give it as https://HOST/api/v3, or unset it.")
    name = repository or os.environ.get("GITHUB_REPOSITORY") or _repository_of_remote(host)
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", name):
        raise SkillmendError(f"{name!r} does not name a repository.", "Write it as OWNER/NAME.")
    token = token or os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN")
    token = (token or _output_of("gh", "auth", "token", "--hostname", host)).strip()
    if not re.fullmatch(r"[!-~]+", token):
        raise SkillmendError("There is no usable GitHub token.", token_remedy)
    return Client(name, token, api_url)


@contextmanager
def explained(doing: str, permission: str) -> Iterator[None]:
    """Turn a failed request into an `ApiError`. Also a decorator. `doing` completes "Could not …"."""
    try:
        yield
    except GithubException as error:
        raise _explain(error, f"Could not {doing}", permission) from error
    except (requests.RequestException, json.JSONDecodeError, msgspec.ValidationError) as error:
        cause = f"Could not {doing}: GitHub gave no usable answer ({type(error).__name__})."
        raise ApiError(cause, _TRY_AGAIN) from error


def _explain(error: GithubException, failure: str, permission: str) -> ApiError:
    answer = _answer(error)
    if (
        isinstance(error, RateLimitExceededException)
        or error.status == HTTPStatus.TOO_MANY_REQUESTS
        or "retry-after" in {header.lower() for header in error.headers or {}}
    ):
        return ApiError(f"{failure}: GitHub's rate limit is used up.", f"Wait for it to reset. {_TRY_AGAIN}")
    if error.status >= HTTPStatus.INTERNAL_SERVER_ERROR and error.status != HTTPStatus.NOT_IMPLEMENTED:
        return ApiError(f"{failure}: GitHub failed with HTTP {error.status}.", _TRY_AGAIN)
    if "not permitted to create or approve pull requests" in answer:
        remedy = (
            'Turn on "Allow GitHub Actions to create and approve pull requests" under '
            "Settings > Actions > General, or give the action an App's token."
        )
    elif error.status == HTTPStatus.UNAUTHORIZED:
        remedy = "Replace the token: it is wrong, or it has expired."
    elif error.status == HTTPStatus.FORBIDDEN:
        remedy = f"Give the workflow or token the permission `{permission}`."
    elif error.status == HTTPStatus.NOT_FOUND:
        remedy = f"Check the repository's name, and that the token has the permission `{permission}` there."
    else:
        remedy = "Check the repository's settings and rulesets for what that answer names."
    return Refused(f'{failure}: GitHub answered {error.status}, "{answer}".', remedy, error.status, answer)


def _answer(error: GithubException) -> str:
    data = error.data if isinstance(error.data, dict) else {}
    details = (one.get("message") if isinstance(one, dict) else one for one in data.get("errors") or ())
    return clip(collapse(": ".join(filter(None, (data.get("message"), *details)))), 300).rstrip(".")


def _repository_of_remote(host: str) -> str:
    remote = _REMOTE.fullmatch(_output_of("git", "remote", "get-url", "origin").strip())
    if not remote or remote[1].lower().removeprefix("ssh.") != host:
        raise SkillmendError(
            f"This folder has no git remote `origin` on {host}.",
            "Add one, or set GITHUB_REPOSITORY to OWNER/NAME (and GITHUB_API_URL for Enterprise Server).",
        )
    return remote[2]


def _output_of(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return ""
