import json

import pytest

from skillmend.cli.gate import gate_event
from skillmend.errors import SkillmendError
from skillmend.gate.rubric import WEIGHTS
from tests.judge.model.fakes import completion, model_server

PATH = "skills/ship/SKILL.md"
SETTINGS = ".github/skillmend.toml"
SKILL = "Run `pack build`.\n\nRun `pack send`.\n"
SMALL, LARGE = SKILL.replace("build", "make"), "Run `pack send`.\n"


@pytest.fixture
def edit(repo):
    """Commits a base and a branch, each with its score in a file, and returns the pull request's event."""

    def edit(before="61", after="78", skill=LARGE, settings="", files=None):
        base = repo.commit("Base", {PATH: SKILL, "score": before, SETTINGS: settings})
        repo.git("switch", "--quiet", "--create", "edit")
        head = repo.commit("Edit", {PATH: skill, "score": after, **(files or {})})
        return {"pull_request": {"base": {"sha": base, "ref": "main"}, "head": {"sha": head}}}

    return edit


@pytest.fixture
def summary(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    return lambda: (tmp_path / "summary.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("before", "after", "status", "said"),
    [
        ("61", "running\n78\n\n", 0, "Passed. Score of ship: 61 → 78, a gain."),
        ("Score: 17/20", "\x1b[32m0.9\x1b[0m\r\n", 0, "0.85 → 0.9"),
        ("-3", "-2.5%", 0, "-3 → -2.5"),
        ("0.1", "0.10", 1, "a tie"),
        ("78", "61", 1, "Failed. Score of ship: 78 → 61, a loss."),
    ],
)
def test_only_a_gain_passes_however_small_the_edit(cli, edit, before, after, status, said):
    edit(before, after, SMALL)
    result = cli("gate", "--command", "cat score", "--repeats", 1)
    assert result.exit_code == status
    assert said in result.stdout


def test_a_score_that_another_skill_shares_in_is_not_put_down_to_one(cli, edit):
    edit(files={"skills/new/SKILL.md": "Go.\n"})
    assert "Score of the whole change" in cli("gate", "--command", "cat score", "--repeats", 1).stdout


@pytest.mark.parametrize(
    "scorer", ["true", "echo Error 404", "echo nan", "echo 1e999", "echo 5; exit 1", "./absent"]
)
def test_a_scorer_that_gives_no_score_exits_2(cli, edit, scorer):
    edit()
    result = cli("gate", "--command", scorer)
    assert result.exit_code == 2
    assert "The scorer" in result.stderr


@pytest.mark.parametrize(("after", "passed"), [("52 43 58", False), ("72 63 78", True)])
def test_repeats_see_past_noise(cli, edit, tmp_path, after, passed):
    edit("50 58 42", after)
    turns = tmp_path / "turns"
    scorer = f"echo >> {turns}; cut -d' ' -f$(( ($(wc -l < {turns}) + 1) / 2 )) score"
    result = cli("gate", "--command", scorer, "--json")
    document = json.loads(result.stdout)
    assert (document["passed"], result.exit_code) == (passed, int(not passed))
    assert (document["before"], document["comparisons"][0]["before_scores"]) == (50, [50, 58, 42])


def test_each_score_starts_from_a_clean_checkout_and_the_work_tree_is_untouched(cli, edit, repo):
    edit()
    repo.write("score", "0")
    result = cli("gate", "--command", "test ! -e litter && touch litter && cat score && rm score")
    assert "61 → 78" in result.stdout
    assert "without the uncommitted changes" in result.stderr
    assert (repo.git("status", "--porcelain"), repo.read("score")) == ("M score", "0")


def test_later_commits_on_the_base_are_not_scored(cli, edit, repo):
    edit()
    repo.git("switch", "--quiet", "main")
    repo.commit("Later", {"score": "99"})
    repo.git("switch", "--quiet", "edit")
    assert "61 → 78" in cli("gate", "--command", "cat score").stdout


def test_an_uncommitted_edit_is_scored_and_no_edit_is_an_error(cli, repo):
    repo.commit("Base", {PATH: SKILL, "score": "1"})
    assert "no edit to score" in cli("gate", "--command", "cat score").stderr
    repo.write("score", "2")
    assert "1 → 2" in cli("gate", "--command", "cat score").stdout
    assert (repo.git("stash", "list"), repo.read("score")) == ("", "2")


def test_with_no_scorer_the_command_says_how_to_set_one_up(cli, edit):
    edit()
    result = cli("gate")
    assert result.exit_code == 2
    assert "`gate-command` or `gate-model`" in result.stderr


def test_a_model_scores_over_its_protocol(cli, edit):
    edit(settings='gate-model = "openai/local"\ngate-repeats = 1\n')
    marks = dict.fromkeys(WEIGHTS, 7)
    with model_server(completion(json.dumps({"version_a": marks, "version_b": marks}))) as server:
        result = cli("gate", "--base-url", server.url)
    assert result.exit_code == 1
    assert result.stdout == "Failed. Score of ship: 70 → 70, a tie.\n2 model calls, 300 tokens reported.\n"


def test_a_large_pull_request_is_scored_under_the_bases_settings(edit, summary, capsys):
    event = edit(
        "78", "61", settings='gate-command = "cat score"', files={SETTINGS: 'gate-command = "date +%N"'}
    )
    assert gate_event(event) == 1
    assert "`ship` is a large edit: it deletes 1 rule." in summary()
    assert "| `ship` | **78** | **61** | a loss |" in summary()
    assert "::error title=skillmend gate::" in capsys.readouterr().out


@pytest.mark.parametrize(("gate_all", "said"), [("false", "Not scored"), ("true", "**61** | **78**")])
def test_a_small_pull_request_is_scored_only_by_the_setting(edit, summary, gate_all, said):
    assert gate_event(edit(skill=SMALL, settings=f'gate-command = "cat score"\ngate-all = {gate_all}')) == 0
    assert said in summary()


def test_with_no_scorer_the_check_warns(edit, summary):
    assert gate_event(edit()) == 0
    assert "no scorer is set up" in summary()


def test_no_token_reaches_the_scorer(edit, repo, monkeypatch):
    for name in ("GITHUB_TOKEN", "SKILLMEND_SKILLS_TOKEN", "ACTIONS_RUNTIME_TOKEN", "SKILLMEND_MODEL_KEY"):
        monkeypatch.setenv(name, "planted")
    repo.git("config", "http.extraheader", "planted")
    scorer = "(env; git config --list) | grep -q planted || cat score"
    assert gate_event(edit(settings=f'gate-command = "{scorer}"')) == 0


def test_a_command_never_runs_with_the_secrets_of_pull_request_target(edit, monkeypatch):
    monkeypatch.setenv("GITHUB_EVENT_NAME", "pull_request_target")
    with pytest.raises(SkillmendError, match="on pull_request"):
        gate_event(edit(settings='gate-command = "cat score"'))


def test_a_shallow_checkout_is_enough(edit, repo, tmp_path, monkeypatch, summary):
    event = edit(settings='gate-command = "cat score"')
    repo.git("clone", "--quiet", "--depth=1", repo.root.as_uri(), str(tmp_path / "shallow"))
    monkeypatch.chdir(tmp_path / "shallow")
    assert gate_event(event) == 0
    assert "**61** | **78**" in summary()
