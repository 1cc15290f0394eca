# ruff: noqa: F811
import json
import tomllib

import pytest
import yaml

from skillmend import templates
from skillmend.cli import init
from skillmend.github.setup import LABELS
from skillmend.readiness import check_code_owner
from skillmend.templates import BOT_WORKFLOW, CHECK_WORKFLOW, ISSUE_FORM, UNSET_ACTION
from tests.github.fake import REPO, github, refusal  # noqa: F401
from tests.support import tree_of

ACTION = f"acme/skillmend@{'a' * 40}"
SETTINGS = ".github/skillmend.toml"


@pytest.fixture
def project(repo):
    repo.commit("Start", files={"skills/release/SKILL.md": "---\nname: release\n---\nShip it.\n"})
    return repo


def text(repo, path):
    return (repo.root / path).read_text("utf-8")


def files(repo):
    return {path: text(repo, path) for path in (BOT_WORKFLOW, CHECK_WORKFLOW, ISSUE_FORM, SETTINGS)}


def test_without_terminal_token_or_remote_it_writes_the_files_and_says_what_is_left(project, cli):
    result = cli("init")
    assert result.exit_code == 0
    assert files(project).items() >= templates.automation().items()
    assert tomllib.loads(text(project, SETTINGS)) == {"skills": ".", "model": "builtin"}
    for left in ("1 skill: release", "labels were not created", "--action OWNER/REPO", "code owner"):
        assert left in result.output


def test_it_writes_at_the_root_from_a_subfolder(project, cli, monkeypatch):
    monkeypatch.chdir(project.root / "skills")
    cli("init", "--skills", "release", "--model", "openai/m")
    assert tomllib.loads(text(project, SETTINGS)) == {"skills": "skills/release", "model": "openai/m"}


def test_with_a_token_it_creates_only_the_missing_labels(project, cli, github):
    github.repo.labels["Skillmend:Failed"] = {"name": "Skillmend:Failed"}
    cli("init", env=github.env())
    cli("init", env=github.env())
    assert len(github.writes) == len(LABELS) - 1
    assert {name.lower() for name in github.repo.labels} == set(LABELS)


def test_naming_the_action_later_updates_unedited_workflows_and_is_remembered(project, cli):
    cli("init")
    cli("init", "--action", ACTION)
    written = files(project)
    assert written.items() >= templates.automation(ACTION).items()
    assert "Wrote" not in cli("init").output
    assert files(project) == written


def test_edited_files_are_replaced_only_when_asked_and_settings_never(project, cli):
    cli("init", "--action", ACTION)
    project.write(BOT_WORKFLOW, "name: mine\n")
    project.write(SETTINGS, "max-open = 2\n")
    assert "--force" in cli("init").output
    assert text(project, BOT_WORKFLOW) == "name: mine\n"
    assert 'Set `model = "openai/m"`' in cli("init", "--force", "--model", "openai/m").output
    assert text(project, BOT_WORKFLOW) == templates.automation(ACTION)[BOT_WORKFLOW]
    assert text(project, SETTINGS) == "max-open = 2\n"


def test_at_a_terminal_it_asks_for_the_judge_and_before_replacing(project, cli, monkeypatch):
    monkeypatch.setattr(init, "_is_terminal", lambda: True)
    project.write(ISSUE_FORM, "name: mine\n")
    result = cli("init", input="anthropic\nsome-model\nn\n")
    assert tomllib.loads(text(project, SETTINGS))["model"] == "anthropic/some-model"
    assert text(project, ISSUE_FORM) == "name: mine\n"
    assert "gh secret set SKILLMEND_MODEL_KEY" in result.output


@pytest.mark.parametrize("branch", ["trunk", "1.0"])
def test_upkeep_follows_the_default_branch(project, cli, branch):
    project.git("branch", "-m", branch)
    cli("init")
    # YAML reads the key `on` as true.
    assert yaml.safe_load(text(project, BOT_WORKFLOW))[True]["push"] == {"branches": [branch]}


@pytest.mark.parametrize(
    "options",
    [("--action", "skillmend"), ("--action", "a/b@v1\n  run: x"), ("--model", "gpt"), ("--skills", "..")],
)
def test_a_bad_option_writes_nothing(project, cli, options):
    assert cli("init", *options).exit_code == 2
    assert not list(project.root.parent.rglob(".github"))


@pytest.mark.parametrize(
    ("origin", "action"),
    [
        ({"url": "https://github.com/acme/sm.git", "vcs_info": {"commit_id": "abc"}}, "acme/sm@abc"),
        ({"url": "ssh://git@github.com/acme/sm", "vcs_info": {"commit_id": "abc"}}, "acme/sm@abc"),
        ({"url": "https://git.example.com/acme/sm", "vcs_info": {"commit_id": "abc"}}, UNSET_ACTION),
        ({"url": "file:///src/skillmend", "dir_info": {}}, UNSET_ACTION),
    ],
)
def test_the_default_action_is_the_installed_commit_or_none(
    project, cli, monkeypatch, tmp_path, origin, action
):
    record = tmp_path / "site/skillmend-9.dist-info"
    record.mkdir(parents=True)
    (record / "METADATA").write_text("Name: skillmend\nVersion: 9\n")
    (record / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(record.parent)
    cli("init")
    assert f"uses: {action}\n" in text(project, BOT_WORKFLOW)


@pytest.fixture
def answers(project, cli, github):
    """GitHub's answers for a complete set-up with a model. A test spoils one part of it."""
    cli("init", "--action", ACTION, "--model", "openai/m", env=github.env())
    project.write(".github/CODEOWNERS", "/.github/ @acme/leads\n")
    required = {"required_status_checks": [{"context": "skill-lint"}]}
    answers = {
        "actions/permissions/workflow": {"can_approve_pull_request_reviews": True},
        "branches/main": {"protected": False},
        "rules/branches/main": [
            {"type": "deletion"},
            {"type": "required_status_checks", "parameters": required},
        ],
        "actions/secrets": {"secrets": []},
        "actions/organization-secrets": {"secrets": [{"name": "SKILLMEND_MODEL_KEY"}]},
    }
    for path in answers:
        github.route("GET", f"{REPO}/{path}")(lambda request, repo, path=path: answers[path])
    github.requests.clear()
    return answers


@pytest.fixture
def check(cli, github, answers):
    def run(env=None):
        result = cli("init", "--check", "--json", env=github.env() if env is None else env)
        faults = [one for one in json.loads(result.stdout)["checks"] if one["status"] != "ok"]
        assert all(one["remedy"] for one in faults)
        assert not github.writes
        return result.exit_code, {one["name"]: one["status"] for one in faults}

    return run


def test_a_complete_set_up_passes_the_check(check):
    assert check() == (0, {})


@pytest.mark.parametrize(
    ("path", "answer", "name"),
    [
        ("actions/permissions/workflow", {"can_approve_pull_request_reviews": False}, "pull-requests"),
        ("rules/branches/main", [], "required-check"),
        ("actions/organization-secrets", {"secrets": []}, "model-key"),
    ],
)
def test_a_missing_setting_is_named(check, answers, path, answer, name):
    answers[path] = answer
    assert check() == (1, {name: "missing"})


def test_classic_branch_protection_counts(check, answers):
    answers["rules/branches/main"] = []
    answers["branches/main"] = {"protection": {"required_status_checks": {"contexts": ["skill-lint"]}}}
    assert check() == (0, {})


def test_missing_labels_owner_and_action_are_named(check, project, github):
    del github.repo.labels["skillmend:failed"]
    project.write(".github/CODEOWNERS", "/docs/ @acme/writers\n")
    project.write(CHECK_WORKFLOW, templates.automation()[CHECK_WORKFLOW])
    assert check() == (1, dict.fromkeys(("labels", "code-owner", "workflows"), "missing"))


@pytest.mark.parametrize(
    ("step", "faults"), [("acme/skillmend@v1", {}), ("actions/checkout@v7", {"pull-requests": "missing"})]
)
def test_only_a_token_for_the_action_lifts_the_need_for_the_setting(check, answers, project, step, faults):
    answers["actions/permissions/workflow"] = {"can_approve_pull_request_reviews": False}
    project.write(
        BOT_WORKFLOW, f"{text(project, BOT_WORKFLOW)}      - {{uses: {step}, with: {{token: x}}}}\n"
    )
    assert check()[1] == faults


def test_a_broken_workflow_is_named(project, cli):
    project.write(BOT_WORKFLOW, "jobs: [")
    result = cli("init", "--check")
    assert result.exit_code == 2
    assert f"{BOT_WORKFLOW} is not a valid workflow" in result.output


def test_a_private_repository_is_warned_about_attachments(check, answers, github):
    github.repo.private = True
    assert check() == (0, {"attachments": "warning"})
    answers["actions/secrets"] = {"secrets": [{"name": "SKILLMEND_ATTACHMENT_TOKEN"}]}
    assert check() == (0, {})


def test_what_cannot_be_looked_up_does_not_pass(check, answers):
    assert check(env={}) == (2, {"github": "unknown"})
    answers["actions/permissions/workflow"] = refusal(403, "Must have admin rights to Repository.")
    assert check() == (2, {"pull-requests": "unknown"})


def test_an_unknown_setting_gets_a_suggestion(project, cli):
    project.write(SETTINGS, 'modle = "openai/m"\n')
    result = cli("init", "--check")
    assert result.exit_code == 2
    assert "Did you mean `model`?" in result.output


@pytest.mark.parametrize(
    ("owners", "is_owned"),
    [
        ("* @a", True),
        (".github/ @a # why", True),
        ("\ufeff/.github @a\r\n", True),
        ("/.github/** @a", True),
        ("**/workflows @a\n*.toml @b", True),
        ("/.github/* @a", False),
        ("/.github/workflows/ @a", False),
        ("* @a\n/.github/workflows/", False),
        ("# * @a", False),
    ],
)
def test_code_owners_are_matched_as_github_does(owners, is_owned):
    assert (check_code_owner(tree_of({"CODEOWNERS": owners})).status == "ok") == is_owned
