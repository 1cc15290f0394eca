import json

import pytest

from tests.skills import APPENDIX, PATH, SKILL, reminder


@pytest.fixture
def repo(repo):
    repo.commit("Add", {PATH: SKILL + APPENDIX + reminder(), "skills/demo/references/api.md": "Call it.\n"})
    return repo


@pytest.mark.parametrize("skill", ["demo", "skills/demo", PATH, "plugin:demo"])
def test_lists_each_files_rules_and_the_reminders(repo, cli, skill):
    listed = json.loads(cli("rules", skill, "--json").stdout)
    first, *_, last = listed["rules"]
    assert (first["number"], first["file"], first["lines"]) == (1, "SKILL.md", [10, 10])
    assert (last["number"], last["file"], last["text"]) == (1, "references/api.md", "Call it.")
    assert [(one["rule"], one["quote"]) for one in listed["reminders"]] == [(1, "Run the tests.")]


def test_shows_rules_under_their_headings(repo, cli):
    shown = cli("rules", "demo").stdout
    assert "## Steps\n   1  Run the tests. Never push to main.\n" in shown
    assert "Reminder of rule 1 of SKILL.md" in shown


def test_an_ignored_copy_does_not_make_a_name_ambiguous(repo, cli):
    repo.commit("Ignore", {".gitignore": "copies/\n", "copies/demo/SKILL.md": "Old.\n"})
    assert json.loads(cli("rules", "demo", "--json").stdout)["folder"] == "skills/demo"


def test_works_outside_a_repository(tmp_path, monkeypatch, cli):
    (tmp_path / "solo").mkdir()
    (tmp_path / "solo/SKILL.md").write_text("Go.\n")
    monkeypatch.chdir(tmp_path / "solo")
    assert "   1  Go." in cli("rules", ".").stdout


def test_a_skills_text_cannot_steer_the_terminal_or_the_runner(repo, cli):
    repo.write(PATH, "Go \x1b[2J.\n::stop-commands::x ##[error]\n")
    for output in (cli("rules", "demo").stdout, cli("rules", "demo", "--json").stdout):
        assert "\x1b" not in output
        assert "##[" not in output
        assert not any(line.lstrip().startswith("::") for line in output.split("\n"))


def test_an_unknown_skill_is_bad_input(repo, cli):
    result = cli("rules", "dem")
    assert (result.exit_code, result.stderr) == (2, "Error: No skill is named 'dem'. Did you mean demo?\n")
