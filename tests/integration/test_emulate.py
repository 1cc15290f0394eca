"""The write path against `emulate`, a stand-in for GitHub that other people wrote."""

import json
import socket
import subprocess
import time

import pytest
import requests
from github import Auth, Github

from skillmend.github.setup import LABELS
from tests.integration.programs import SKILL, SKILL_PATH, TOOLS, environment, example_run

pytestmark = pytest.mark.integration

NAME, TOKEN = "maria/skills", "token-of-maria"
SEED = {
    "tokens": {TOKEN: {"login": "maria", "scopes": ["repo", "user"]}},
    "github": {
        "users": [{"login": "maria"}],
        "repos": [{"owner": "maria", "name": "skills", "auto_init": True}],
    },
}


@pytest.fixture
def api_url(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    (tmp_path / "seed.json").write_text(json.dumps(SEED))
    command = [TOOLS / "emulate/node_modules/.bin/emulate", "start", "--service=github", "--seed=seed.json"]
    options = ["--host=127.0.0.1", f"--port={port}", f"--base-url={url}"]
    with subprocess.Popen([*command, *options], cwd=tmp_path, env=environment()) as server:
        try:
            wait_for(url, server)
            yield url
        finally:
            server.kill()


def wait_for(url, server):
    for _ in range(600):
        assert server.poll() is None, "emulate has stopped"
        try:
            return requests.get(f"{url}/repos/{NAME}", timeout=5)
        except requests.ConnectionError:
            time.sleep(0.1)
    raise AssertionError("emulate did not start")


@pytest.fixture
def remote(api_url, repo, monkeypatch):
    for name, value in {"GITHUB_API_URL": api_url, "GITHUB_REPOSITORY": NAME, "GITHUB_TOKEN": TOKEN}.items():
        monkeypatch.setenv(name, value)
    quickly = {"seconds_between_requests": None, "seconds_between_writes": None, "retry": None}
    remote = Github(base_url=api_url, auth=Auth.Token(TOKEN), **quickly).get_repo(NAME)
    remote.create_file(SKILL_PATH, "Add the skill", SKILL)
    repo.commit("Add the skill", files={SKILL_PATH: SKILL})
    return remote


def changed_lines(remote, pull):
    (file,) = remote.compare("main", pull.head.ref).files
    assert file.filename == SKILL_PATH
    before, after = (
        SKILL.splitlines(),
        remote.get_contents(SKILL_PATH, pull.head.ref).decoded_content.decode(),
    )
    return [line for line in before if line not in after], [
        line for line in after.splitlines() if line not in before
    ]


def test_labelled_issues_become_pull_requests_once(remote, cli, tmp_path):
    for example in ("defect", "lapse", "flaky"):
        log = example_run(example).read_text("utf-8")
        issue = remote.create_issue("A run failed", f"~~~json\n{log}\n~~~")
        event = {
            "action": "labeled",
            "label": {"name": "skillmend:failed"},
            "issue": issue.raw_data,
            "sender": {"login": "maria"},
            "repository": remote.raw_data,
        }
        (tmp_path / "event.json").write_text(json.dumps(event))
        for _ in range(2):
            result = cli(
                "action", env={"GITHUB_EVENT_NAME": "issues", "GITHUB_EVENT_PATH": f"{tmp_path}/event.json"}
            )
            assert result.exit_code == 0, result.output
        assert len(list(issue.get_comments())) == 1

    defect, lapse = sorted(remote.get_pulls(state="all"), key=lambda pull: pull.number)
    assert [[label.name for label in pull.labels] for pull in (defect, lapse)] == [
        ["skillmend:defect"],
        ["skillmend:lapse"],
    ]
    removed, added = changed_lines(remote, defect)
    assert len(added) == 1
    assert ["sitegen build" in line for line in removed] == [True]
    removed, added = changed_lines(remote, lapse)
    assert (removed, added[0]) == ([], "## ⚠️ Execution reminders")


def test_init_creates_the_labels(remote, cli):
    cli("init")
    assert {label.name for label in remote.get_labels()} >= LABELS.keys()
