"""How each way in which GitHub fails reaches the user."""

import pytest
import requests
import responses

from skillmend.errors import SkillmendError
from skillmend.github.client import ApiError, Client, Refused, connect, explained

ISSUES = "https://api.github.com:443/repos/acme/skills/issues"


@pytest.fixture
def api():
    with responses.RequestsMock() as mock:
        yield mock


@explained("file the issue", "issues: write")
def post():
    return Client("acme/skills", "secret-token").repo.create_issue("Title")


@explained("read the issue", "issues: read")
def get():
    return Client("acme/skills", "secret-token").repo.get_issue(1).title


@pytest.mark.parametrize(
    ("answer", "is_refusal", "says"),
    [
        ({"status": 401, "json": {"message": "Bad credentials"}}, True, "Replace the token"),
        ({"status": 403, "json": {"message": "Resource not accessible"}}, True, "`issues: write`"),
        ({"status": 404, "json": {"message": "Not Found"}}, True, "repository's name"),
        (
            {"status": 410, "json": {"message": "Issues are disabled for this repo"}},
            True,
            "Issues are disabled",
        ),
        (
            {"status": 422, "json": {"message": "Invalid", "errors": [{"message": "Too long"}]}},
            True,
            "Too long",
        ),
        ({"status": 502, "body": "<html>Bad Gateway</html>"}, False, "HTTP 502"),
        ({"status": 200, "body": '{"cut'}, False, "no usable answer"),
        ({"body": requests.ReadTimeout("secret-token")}, False, "ReadTimeout"),
    ],
)
def test_a_failed_write_is_sent_once_and_explained(api, answer, is_refusal, says):
    api.post(ISSUES, **answer)

    with pytest.raises(ApiError, match=r"^Could not file the issue") as caught:
        post()

    assert says in str(caught.value)
    assert "secret-token" not in str(caught.value)
    assert isinstance(caught.value, Refused) is is_refusal
    assert len(api.calls) == 1


def test_a_read_is_retried(api):
    api.get(f"{ISSUES}/1", status=503)
    api.get(f"{ISSUES}/1", json={"title": "Found"})

    assert get() == "Found"


@pytest.mark.parametrize("status", [403, 429])
def test_a_write_that_met_a_rate_limit_is_sent_again(api, status):
    api.post(ISSUES, status=status, headers={"Retry-After": "0"}, json={"message": "Slow down"})
    api.post(ISSUES, status=201, json={"number": 7})

    assert post().number == 7


def test_a_rate_limit_that_lasts_is_not_taken_for_a_missing_permission(api):
    api.post(ISSUES, status=403, headers={"Retry-After": "0"}, json={"message": "Slow down"})

    with pytest.raises(ApiError, match="rate limit") as caught:
        post()

    assert not isinstance(caught.value, Refused)


@pytest.mark.parametrize(
    "remote",
    [
        "https://github.com/acme/my.skills.git",
        "https://user:password@github.com/acme/my.skills",
        "git@github.com:acme/my.skills.git",
        "ssh://git@ssh.github.com:443/acme/my.skills.git",
    ],
)
def test_the_repository_comes_from_the_remote(repo, remote):
    repo.git("remote", "add", "origin", remote)

    assert connect(token="token").name == "acme/my.skills"


def test_a_remote_on_another_host_needs_that_hosts_api(repo, monkeypatch):
    repo.git("remote", "add", "origin", "git@code.example.com:acme/skills.git")
    with pytest.raises(SkillmendError, match="GITHUB_API_URL"):
        connect(token="token")

    monkeypatch.setenv("GITHUB_API_URL", "https://code.example.com/api/v3/")

    assert connect(token="token").api_url == "https://code.example.com/api/v3"


def test_no_token_says_where_one_comes_from(monkeypatch):
    monkeypatch.setenv("PATH", "")

    with pytest.raises(SkillmendError, match="gh auth login"):
        connect("acme/skills")
