import json
import subprocess

import pytest

from skillmend.signal import stored_signal
from tests.skills import PATH, SKILL, remind

FIX = "fix: rule 4 'ship --env' → ship --target"
FIXED = SKILL.replace("--env", "--target")


@pytest.fixture
def repo(repo):
    repo.commit("Add", {PATH: SKILL, "skills/other/SKILL.md": "Intro.\n\nRun `ship --env dev`.\n"})
    return repo


@pytest.mark.parametrize("saved", [SKILL, SKILL.replace("\n", "\r\n")])
@pytest.mark.parametrize("feedback", [FIX, remind("Run the tests.")])
def test_alone_it_writes_nothing_and_its_diff_applies(repo, cli, saved, feedback):
    repo.write(PATH, saved.rstrip())
    (signal,) = json.loads(cli("evolve", "demo", "--feedback", feedback, "--json").stdout)["signals"]
    assert repo.read(PATH) == saved.rstrip()
    subprocess.run(["git", "apply"], input=signal["diff"].encode(), check=True, capture_output=True)
    patched = repo.read(PATH)
    repo.write(PATH, saved.rstrip())
    cli("evolve", "demo", "--feedback", feedback, "--write")
    assert repo.read(PATH) == patched != saved.rstrip()


def test_other_skills_that_repeat_the_fact_are_listed_and_left(repo, cli):
    assert (
        "skills/other/SKILL.md:3 (not edited)" in cli("evolve", "demo", "--feedback", FIX, "--write").stdout
    )
    assert repo.git("diff", "--name-only") == PATH


def test_a_commit_holds_the_signal_alone_and_passes_the_linter(repo, cli):
    repo.write("notes.txt", "staged")
    repo.git("add", "notes.txt")
    assert cli("evolve", "demo", "--feedback", FIX, "--commit").exit_code == 0
    assert repo.git("show", "--name-only", "--format=") == PATH
    assert repo.git("log", "-1", "--format=%(trailers:key=Skill-Signal,valueonly)") == "SKILL_DEFECT"
    assert stored_signal(repo.git("log", "-1", "--format=%B")).edit.new == "ship --target"
    assert cli("lint", "--base", "HEAD^").exit_code == 0


def test_uncommitted_work_in_the_skill_is_never_swept_into_a_commit(repo, cli):
    repo.write(PATH, SKILL + "\nMine.\n")
    result = cli("evolve", "demo", "--feedback", FIX, "--commit")
    assert result.exit_code == 2
    assert "uncommitted changes" in result.stderr
    assert repo.read(PATH) == SKILL + "\nMine.\n"


def test_a_refused_commit_leaves_no_half_made_change(repo, cli):
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\necho not today >&2; exit 1\n")
    (repo.root / ".git/hooks/pre-commit").chmod(0o755)
    assert "not today" in cli("evolve", "demo", "--feedback", FIX, "--commit").stderr
    assert repo.git("status", "--porcelain") == ""


def test_an_edit_through_a_mirror_lands_in_the_real_file(repo, cli):
    (repo.root / "mirror").mkdir()
    (repo.root / "mirror/SKILL.md").symlink_to(f"../{PATH}")
    cli("evolve", "mirror", "--feedback", FIX, "--write")
    assert repo.read(PATH) == FIXED
    assert (repo.root / "mirror/SKILL.md").is_symlink()


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["--feedback", "add: Run !`id`.", "--write"], 1),
        (["--feedback", "add: Wait.", "--section", "Nowhere", "--write"], 1),
        (["--feedback", "improve it", "--write"], 2),
        (["--feedback", FIX, "--write", "--commit"], 2),
        (["--feedback", "optimize: rule 9 → Ask before a major release.", "--write"], 0),
    ],
)
def test_the_exit_status_tells_a_refusal_from_bad_input(repo, cli, arguments, status):
    assert cli("evolve", "demo", *arguments).exit_code == status
    assert repo.read(PATH) == SKILL
