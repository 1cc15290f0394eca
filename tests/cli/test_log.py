import json

import pytest
from msgspec.structs import replace

from tests.github.conftest import github, world  # noqa: F401
from tests.github.world import FIXES, REMINDERS, SKILL, SOURCE, example, other_run

# ruff: noqa: F811


@pytest.fixture(autouse=True)
def _no_gh(monkeypatch):
    monkeypatch.setattr("skillmend.github.client._output_of", lambda *command: "")


def log(cli, *arguments, env=None):
    result = cli("log", "--json", *arguments, env=env)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)["signals"]


def stories(entries):
    return [(one["title"], one["status"], one["recurred"]) for one in entries]


@pytest.fixture
def evolve(repo, cli):
    repo.commit("Add a skill", {SKILL: SOURCE})

    def commit(feedback):
        assert cli("evolve", "publish-docs", "--feedback", feedback, "--commit").exit_code == 0

    return commit


@pytest.mark.parametrize("squash", [False, True])
def test_git_alone_shows_merges_reverts_and_open_branches(world, cli, monkeypatch, squash):
    world.publish(*(world.finding(line) for line in FIXES[:3]))
    world.repo.merge(1, squash=squash)
    world.repo.revert(world.repo.merge(2, squash=squash))
    monkeypatch.chdir(world.checkout())

    entries = log(cli)

    assert [
        (one["type"], one["skill"], one["title"], one["status"], one["pull_request"]) for one in entries
    ] == [
        ("SKILL_DEFECT", "publish-docs", "fix rule 3", "merged", 1),
        ("SKILL_DEFECT", "publish-docs", "fix rule 5", "reverted", 2),
        ("SKILL_DEFECT", "publish-docs", "fix rule 7", "proposed", None),
    ]
    assert not any(one["recurred"] for one in entries)


def test_a_revert_of_a_revert_is_merged_and_no_recurrence(repo, cli, evolve):
    evolve(FIXES[0])
    for _ in range(2):
        repo.git("revert", "--no-edit", "HEAD")

    assert stories(log(cli)) == [("fix rule 3", "merged", False)]


def test_githubs_revert_button_is_understood(repo, cli, evolve):
    evolve(FIXES[0])
    title = repo.git("log", "-1", "--format=%s")
    repo.commit(f'Revert "{title}" (#9)', {SKILL: SOURCE})

    assert stories(log(cli)) == [("fix rule 3", "reverted", False)]


def test_a_reminder_updated_and_a_fix_fixed_again_have_come_back(cli, evolve):
    for line in (REMINDERS[0], REMINDERS[0] + " again", FIXES[1], "fix: rule 5 '--site-dir' → --dest"):
        evolve(line)

    assert stories(log(cli)) == [
        ("add a reminder for rule 3", "merged", True),
        ("fix rule 5", "merged", True),
        ("fix rule 5", "merged", False),
    ]
    assert cli("log").stdout.count("came back") == 2


def test_a_token_adds_what_git_cannot_know(world, cli, monkeypatch):
    world.report(example("lapse"))
    world.repo.merge(2)
    world.report(other_run("lapse"))
    world.publish(*(world.finding(line) for line in FIXES[:3]), max_open=2)
    world.repo.close(4)
    held = world.finding(FIXES[3])
    world.publish(replace(held, signal=replace(held.signal, may_be_random=True)))
    monkeypatch.chdir(world.checkout())

    assert sorted(stories(log(cli, env=world.github.env()))) == [
        ("add a reminder for rule 3", "merged", True),
        ("fix rule 10", "held", False),
        ("fix rule 3", "rejected", False),
        ("fix rule 5", "proposed", False),
        ("fix rule 7", "waiting", False),
    ]


def test_without_a_token_the_note_says_that_proposed_may_be_closed(world, cli, monkeypatch):
    world.report(example("defect"))
    world.repo.close(2)
    monkeypatch.chdir(world.checkout())

    result = cli("log", env=world.github.env(token=" "))

    assert "proposed" in result.stdout
    assert "its pull request may have been closed" in result.stderr


def test_a_failing_github_leaves_the_local_history(world, cli, evolve):
    evolve(FIXES[0])

    result = cli("log", env=world.github.env(token="expired"))

    assert (result.exit_code, "fix rule 3" in result.stdout) == (0, True)
    assert "Replace the token" in result.stderr


def test_a_skill_is_chosen_by_name_or_path(repo, cli, evolve):
    repo.commit("Add another", {"skills/other/SKILL.md": "# Other\n\nA rule.\n"})
    evolve(FIXES[0])

    assert [len(log(cli, name)) for name in ("publish-docs", "skills/publish-docs", "other")] == [1, 1, 0]
    assert cli("log", "publish-doc").exit_code == 2


def test_a_repository_with_no_commit_has_no_signals(repo, cli):
    assert cli("log").stdout == "No signals yet.\n"
