import json
import os
import subprocess
import sys

import pytest

from skillmend.judge.builtin import BuiltinJudge
from skillmend.judge.case import Verdict
from tests.github.conftest import github, world  # noqa: F401
from tests.github.world import FIXES, REMINDERS, SETTINGS, SKILL, example

# ruff: noqa: F811


@pytest.mark.parametrize(("sender", "starts"), [("tariq", True), ("otto", False), ("labeller[bot]", False)])
def test_only_triage_rights_or_more_start_a_run(world, sender, starts):
    world.report(example("defect"), sender=sender)

    assert bool(world.github.writes) is starts


@pytest.mark.parametrize(
    ("name", "event"),
    [
        ("issues", {"action": "labeled", "label": {"name": "bug"}}),
        ("issues", {"action": "labeled", "label": {"name": "skillmend:defect"}}),
        ("issues", {"action": "edited"}),
        ("issue_comment", {"action": "created", "comment": {"body": "Try\n/skillmend x add: y"}}),
        ("issue_comment", {"action": "created", "comment": {"body": "/skillmender x"}}),
        ("issue_comment", {"action": "edited", "comment": {"body": "/skillmend x add: y"}}),
        ("push", {"ref": "refs/heads/topic", "repository": {"default_branch": "main"}}),
        (
            "pull_request",
            {
                "action": "closed",
                "repository": {"full_name": "acme/skills"},
                "pull_request": {"head": {"repo": {"full_name": "otto/skills"}}},
            },
        ),
    ],
)
def test_other_events_do_nothing_and_need_no_token(world, name, event):
    result = world.act(name, event, env={"GITHUB_TOKEN": ""})

    assert result.requests == []
    assert result.outputs == {"signals": [], "pull-requests": []}
    assert "Nothing to do" in result.output


def test_a_minimal_payload_is_enough(world):
    issue = world.file(example("defect"))
    event = {
        "action": "labeled",
        "label": {"name": "skillmend:failed"},
        "sender": {"login": "maria"},
        "issue": {"number": 1, "body": issue["body"]},
    }

    world.act("issues", event)

    assert world.pulls[0]["html_url"] in world.said(issue)


@pytest.mark.parametrize(
    ("name", "event", "env", "says"),
    [
        ("release", {}, {}, "no job for the event"),
        ("pull_request_target", {"action": "opened"}, {}, "no job for the event"),
        ("", {}, {}, "GITHUB_EVENT_NAME"),
        ("issues", [], {}, "Cannot read the event"),
        ("issues", {"issue": 3}, {}, "not as GitHub sends it"),
        ("issues", {"action": "labeled", "label": {"name": "skillmend:failed"}}, {}, "no issue"),
        ("push", {}, {"GITHUB_EVENT_PATH": "missing.json"}, "Cannot read the event"),
        ("push", {}, {"GITHUB_TOKEN": "expired"}, "Replace the token"),
        ("push", {}, {"GITHUB_TOKEN": " "}, "its input `token`"),
        ("push", {}, {"SKILLMEND_JOB": "score"}, "`gate`"),
        ("push", {}, {"SKILLMEND_RUNS": ".", "SKILLMEND_OUTCOME": "failed"}, "`failure` or `success`"),
        ("push", {}, {"SKILLMEND_RUNS": "nowhere"}, "nowhere"),
    ],
)
def test_bad_set_up_gets_one_message(world, name, event, env, says):
    result = world.act(name, event, env=env, status=2)

    assert result.output.count("::error") == 1
    assert says in result.output


@pytest.mark.parametrize(
    ("files", "env", "says"),
    [
        ({SETTINGS: "max-opne = 3"}, {}, "Did you mean `max-open`?"),
        ({SKILL: None}, {}, "actions/checkout"),
        ({}, {"SKILLMEND_MODEL": "nobody/model"}, "nobody"),
        ({}, {"SKILLMEND_SKILLS_REPOSITORY": "acme/missing"}, "repository's name"),
    ],
)
def test_what_goes_wrong_on_an_issue_is_said_in_its_comment(world, files, env, says):
    world.repo.commit(files)

    issue = world.report(example("defect"), env=env, status=2)

    assert says in world.said(issue)
    assert world.repo.refs() == ["heads/main"]


FORM = "### Skill\n\npublish-docs\n\n### What happened\n\n"
CUT = f"```json\n{example('defect')[:100]}\n```"


@pytest.mark.parametrize(
    ("title", "body", "model", "cause"),
    [
        ("", "", "", "no trajectory was found"),
        ("Broken", "", "", "no trajectory was found"),
        ("Broken", "It just did not work.", "false", "no trajectory was found"),
        ("Broken", f"{FORM}It just did not work.", "", "no trajectory was found"),
        ("Broken", f"{FORM}_No response_", "false", "no trajectory was found"),
        ("Broken", CUT, "", "cut short"),
        ("Broken", FORM + CUT, "false", "cut short"),
    ],
)
def test_an_issue_with_no_run_is_told_how_to_send_one(world, title, body, model, cause):
    issue = world.repo.open_issue(body, title=title)

    world.label(issue, status=2, env={"SKILLMEND_MODEL_COMMAND": model})

    assert cause in world.said(issue)
    assert "`skillmend report`" in world.said(issue)
    assert "model" not in world.said(issue)


def test_words_alone_reach_a_model_when_the_skill_is_named(world, monkeypatch):
    monkeypatch.setattr(BuiltinJudge, "calls_out", True)
    monkeypatch.setattr(BuiltinJudge, "judge", lambda _, case: Verdict(notes=(case.run.report,)))
    issue = world.repo.open_issue(f"{FORM}The agent never gave me the address.")

    world.label(issue)

    assert "never gave me the address" in world.said(issue)


def test_upkeep_logs_one_true_line_for_each_pull_request(world):
    world.publish(*map(world.finding, (*REMINDERS, FIXES[1], FIXES[2])))
    merged, rebuilt, rejected, kept = world.pulls
    world.repo.merge(merged["number"])
    world.repo.close(rejected["number"])

    lines = world.push().output.splitlines()

    states = {"merged": merged, "rebuilt": rebuilt, "rejected": rejected, "kept": kept}
    assert sorted(lines) == sorted(
        f"{one['title']}: {state} {one['html_url']}" for state, one in states.items()
    )


def test_linting_needs_no_token_and_loads_nothing_heavy(world, tmp_path):
    world.report(example("lapse"))
    event = tmp_path / "event.json"
    event.write_text(json.dumps(world.repo.event("opened", pull_request=world.pulls[0])))
    env = {**os.environ, "GITHUB_EVENT_NAME": "pull_request", "GITHUB_EVENT_PATH": str(event)}

    command = [sys.executable, "-X", "importtime", "-m", "skillmend", "action"]
    done = subprocess.run(command, env=env, cwd=world.checkout(), capture_output=True, text=True, check=True)

    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "skillmend.lint" in imported
    assert not imported & {"github", "requests", "yaml", "tree_sitter", "skillmend.run"}
