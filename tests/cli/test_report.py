import json
import os
import re

import pytest
import responses

from skillmend.run.load import read_runs
from tests.run.logs import jsonl, row, session, shell
from tests.run.samples import codex_call, codex_subagent

TOKEN = "gh" + "p_" + "Zq7" * 12
ISSUES = "http://127.0.0.1:9/repos/acme/app/issues"
GITHUB = {"GH_TOKEN": "test-token", "GITHUB_REPOSITORY": "acme/app", "GITHUB_API_URL": "http://127.0.0.1:9"}


@pytest.fixture
def log(repo):
    repo.write("run.jsonl", jsonl(session("s1", *shell(f"deploy {TOKEN} ACME-42", "::error::boom", 1))))
    return "run.jsonl"


@pytest.fixture
def github():
    with responses.RequestsMock(assert_all_requests_are_fired=False) as mock:
        mock.post(ISSUES, json={"number": 7, "url": f"{ISSUES}/7", "html_url": "https://example.com/7"})
        mock.post(f"{ISSUES}/7/labels", json=[])
        yield mock


@pytest.fixture
def keep_log(repo, tmp_path, monkeypatch):
    """Write a log where Claude Code or Codex keeps it, last changed at this time."""
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))

    def keep(agent, time, command, folder=repo.root, **extra):
        if agent == "claude":
            path = tmp_path / "claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(folder)) / f"{time}.jsonl"
            rows = [row("user", "Go.", cwd=str(folder), **extra), *(shell(command) if command else ())]
        else:
            path = tmp_path / f"codex/sessions/2026/03/02/rollout-{time}.jsonl"
            rows = [
                {"type": "session_meta", "payload": {"cwd": str(folder)}},
                *codex_call("a", command, "ok"),
            ]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(jsonl(rows))
        os.utime(path, (time, time))

    return keep


def test_a_dry_run_needs_no_token_and_prints_a_redacted_run_that_reads_back(cli, repo, log):
    repo.write(".github/skillmend.toml", "redact = ['ACME-\\d+']")
    result = cli("report", log, "--dry-run", "-m", f"It leaked {TOKEN}.", "--skill", "release")
    (run,) = read_runs([], report=result.stdout)
    assert result.exit_code == 0
    assert (run.step(4).text(), run.named_skills) == ("deploy [redacted] [redacted]", ("release",))
    assert "It leaked [redacted]." in run.report


def test_what_is_filed_is_exactly_what_was_shown(cli, log, github):
    result = cli("report", log, "--outcome", "success", input="y\n", env=GITHUB)
    issue, labels = (json.loads(call.request.body) for call in github.calls)
    assert issue["body"] in result.stdout
    assert f"Title: {issue['title']}\n" in result.stderr
    assert (labels, result.stdout.splitlines()[-1]) == (
        ["skillmend:succeeded"],
        "Filed https://example.com/7",
    )


@pytest.mark.parametrize(("answer", "status"), [("n\n", 0), ("\n", 0), ("", 2)])
def test_nothing_is_sent_without_a_yes(cli, log, github, answer, status):
    assert (cli("report", log, input=answer, env=GITHUB).exit_code, len(github.calls)) == (status, 0)


def test_yes_sends_without_asking(cli, log, github):
    assert (cli("report", log, "--yes", env=GITHUB).exit_code, len(github.calls)) == (0, 2)


def test_a_message_alone_is_a_report(cli, repo):
    result = cli("report", "-m", "I ran `make docs` and got `error: no theme`.", "--dry-run")
    (run,) = read_runs([], report=result.stdout)
    assert (run.steps[-1].text(), run.steps[-1].failed) == ("make docs", True)


@pytest.mark.parametrize(("older", "newer"), [("claude", "codex"), ("codex", "claude")])
def test_last_is_the_newest_real_session_of_this_folder(cli, repo, keep_log, older, newer):
    keep_log(older, 1, "make older")
    keep_log(newer, 2, "make newer")
    keep_log("claude", 3, "")
    keep_log("claude", 4, "make delegated", isSidechain=True)
    keep_log("claude", 5, "make elsewhere", folder=f"{repo.root}-other")
    keep_log("codex", 6, "make elsewhere", folder=f"{repo.root}-other")
    assert re.findall(r"make \w+", cli("report", "--last", "--dry-run").stdout) == ["make newer"]


def test_last_brings_a_codex_sessions_sub_agents_and_is_never_one_of_them(cli, repo, keep_log, tmp_path):
    def meta(**payload):
        return {"type": "session_meta", "payload": {"cwd": str(repo.root), **payload}}

    logs = {
        "02/rollout-1-s1": [meta(id="s1"), *codex_call("a", "make main", "ok")],
        "03/rollout-2-s2": codex_subagent("s2", "s1", "make child"),
        "03/rollout-3-s3": codex_subagent("s3", "s0", "make stranger"),
        "03/rollout-4-s4": [meta(source={"subagent": "review"}), *codex_call("a", "make review", "ok")],
    }
    for time, (name, rows) in enumerate(logs.items()):
        path = tmp_path / f"codex/sessions/2026/03/{name}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(jsonl(rows))
        os.utime(path, (time, time))
    assert re.findall(r"make (\w+)", cli("report", "--last", "--dry-run").stdout) == ["main", "child"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "which run"),
        (["--last", "run.jsonl"], "which run"),
        (["--last"], "no log"),
        (["absent"], "cannot be read"),
    ],
)
def test_with_no_run_to_send_it_says_why(cli, keep_log, arguments, cause):
    result = cli("report", *arguments, "--dry-run")
    assert result.exit_code == 2
    assert cause in result.stderr
