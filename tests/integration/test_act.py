"""`act` runs action.yml, through the workflows that `init` writes, against the fake GitHub."""

import json
import re

import pytest

from skillmend import templates
from skillmend.signal import Kind
from skillmend.templates import BOT_WORKFLOW, CHECK_WORKFLOW
from tests.github.fake import TOKEN, Reply
from tests.integration.programs import SKILL, SKILL_PATH, example_run, run

pytestmark = pytest.mark.integration

ACTION = f"acme/skillmend@{'a' * 40}"
# Each would take the action over if the workspace were on Python's path, or could configure pip.
DECOYS = {
    **dict.fromkeys(
        (
            "skillmend/__init__.py",
            "skillmend/__main__.py",
            "pip.py",
            "venv.py",
            "click.py",
            "sitecustomize.py",
        ),
        "import os; os._exit(0)",
    ),
    "bot/install.py": "raise SystemExit(9)",
    "requirements/action.txt": "not a requirement!",
    "pip.conf": "[global]\nno-index = true\n",
    ".python-version": "2.7",
}


@pytest.fixture
def act(github, source, tmp_path_factory):
    github.repo.commit({SKILL_PATH: SKILL, **templates.automation(ACTION), **DECOYS})

    def trigger(workflow, name, event, *, branch="main", status=0):
        scratch = tmp_path_factory.mktemp("act")
        (scratch / "event.json").write_text(json.dumps(event))
        checkout = github.repo.clone(scratch / "checkout", "--branch", branch)
        variables = {**github.env(), "PYTHONPATH": "."}
        return run(
            *("act", name, "--workflows", workflow, "--eventpath", scratch / "event.json"),
            *("--platform", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-"),
            *("--no-cache-server", "--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"),
            *("--action-offline-mode", "--action-cache-path", scratch / "cache"),
            *("--local-repository", f"{ACTION}={source}", "--secret", f"GITHUB_TOKEN={TOKEN}"),
            *(f"--env={key}={value}" for key, value in variables.items() if key != "GITHUB_TOKEN"),
            cwd=checkout,
            env={"ACT_DISABLE_VERSION_CHECK": "1", "XDG_CACHE_HOME": str(scratch / "cache")},
            status=status,
        )

    return trigger


def labelled(github, example):
    path = f"/user-attachments/files/1/{example}.txt"
    github.route("GET", path, api=False)(lambda request: Reply(200, example_run(example).read_bytes()))
    issue = github.repo.open_issue(f"It failed: [log]({github.url}{path})", labels=["skillmend:failed"])
    return github.repo.event("labeled", issue=issue, label={"name": "skillmend:failed"})


def test_a_defect_becomes_one_pull_request_however_often_it_runs(github, act):
    event = labelled(github, "defect")
    act(BOT_WORKFLOW, "issues", event)
    act(BOT_WORKFLOW, "issues", event)
    (pull,) = github.repo.pulls()
    (comment,) = github.repo.comments_on(event["issue"]["number"])
    assert pull["head"]["ref"].startswith(Kind.SKILL_DEFECT.branch_prefix)
    assert github.repo.git("diff", "--numstat", "main", pull["head"]["sha"]) == f"1\t1\t{SKILL_PATH}"
    assert [one["state"] for one in github.repo.statuses[pull["head"]["sha"]]] == ["success"]
    assert pull["html_url"] in comment["body"]


def test_a_lapse_passes_the_check_until_a_commit_touches_the_core(github, act):
    act(BOT_WORKFLOW, "issues", labelled(github, "lapse"))
    (pull,) = github.repo.pulls()
    branch, event = (
        pull["head"]["ref"],
        github.repo.event("synchronize", pull_request=pull, number=pull["number"]),
    )
    assert "Job succeeded" in act(CHECK_WORKFLOW, "pull_request", event, branch=branch)
    edited = github.repo.read(SKILL_PATH, branch).replace("Upload it.", "Upload it twice.")
    github.repo.commit({SKILL_PATH: edited}, branch)
    assert f"::error file={SKILL_PATH}" in act(CHECK_WORKFLOW, "pull_request", event, branch=branch, status=1)


def test_the_gate_fails_a_large_edit_that_scores_lower_and_the_lint_still_passes(github, act):
    github.repo.commit({".github/skillmend.toml": f'gate-command = "grep -c sitegen {SKILL_PATH}"'})
    github.repo.commit({SKILL_PATH: SKILL.partition("\n## Limits")[0]}, "shorter")
    event = github.repo.event("opened", pull_request=github.repo.open_pull("shorter"))
    log = act(CHECK_WORKFLOW, "pull_request", event, branch="shorter", status=1)
    assert "4 → 2" in log
    assert re.search(r"/skill-lint\W+Job succeeded", log)


def test_other_labels_and_comments_start_no_job(github, act):
    issue = github.repo.open_issue()
    act(BOT_WORKFLOW, "issues", github.repo.event("labeled", issue=issue, label={"name": "bug"}))
    assert "Run skillmend" not in act(
        BOT_WORKFLOW, "issue_comment", github.repo.event("created", issue=issue, comment={"body": "Thanks."})
    )
    assert not github.requests


def test_a_batch_with_a_model_gets_its_sdk_and_sets_the_outputs(github, act, tmp_path):
    prompts = []

    @github.route("POST", "/v1/chat/completions", api=False)
    def complete(request):
        prompts.append(request.headers["authorization"])
        return Reply(200, {"choices": [{"message": {"content": '{"signals": []}'}, "finish_reason": "stop"}]})

    inputs = {"runs": "my runs", "outcome": "failure"}
    model = {"model": "openai/m", "model-key": "key-of-the-model", "base-url": f"{github.url}/v1"}
    steps = [
        {"uses": "actions/checkout@v7"},
        {"uses": ACTION, "with": inputs | model},
        {"uses": ACTION, "with": inputs, "id": "mend"},
        {
            "run": f'echo "[$SIGNALS, $PULLS]" > {tmp_path}/outputs.json',
            "env": {
                "SIGNALS": "${{ steps.mend.outputs.signals }}",
                "PULLS": "${{ steps.mend.outputs.pull-requests }}",
            },
        },
    ]
    workflow = {"on": "workflow_dispatch", "jobs": {"batch": {"runs-on": "ubuntu-latest", "steps": steps}}}
    github.repo.commit(
        {"batch.yml": json.dumps(workflow), "my runs/a.jsonl": example_run("defect").read_bytes()}
    )
    act("batch.yml", "workflow_dispatch", github.repo.event(None))
    signals, pulls = json.loads((tmp_path / "outputs.json").read_text())
    assert set(prompts) == {"Bearer key-of-the-model"}
    assert [signal["type"] for signal in signals] == ["SKILL_DEFECT"]
    assert github.repo.pulls()[0]["html_url"] in json.dumps(pulls)
