import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from skillmend import api

EXAMPLES = Path(__file__).parents[2] / "examples"
RUNS = EXAMPLES / "runs"


@pytest.fixture
def repo(repo):
    shutil.copytree(EXAMPLES / "skills", repo.root / "skills")
    repo.commit("Add the skill")
    return repo


@pytest.fixture
def reflect(repo, cli):
    def run(*arguments):
        result = cli("reflect", *arguments, "--outcome", "failure", "--json")
        assert result.exit_code == 0, result.output
        return json.loads(result.stdout)

    return run


def test_a_defect_a_lapse_and_a_flaky_run_are_told_apart(repo, reflect):
    (defect,), (lapse,) = (reflect(RUNS / f"{name}.jsonl")["signals"] for name in ("defect", "lapse"))
    flaky = reflect(RUNS / "flaky.jsonl")
    assert (defect["type"], defect["status"], defect["rule"]["lines"]) == (
        "SKILL_DEFECT",
        "proposed",
        [20, 22],
    )
    assert "\n+   sitegen build --strict --site-dir public\n" in defect["diff"]
    assert (lapse["type"], lapse["rule"]["text"]) == ("EXECUTION_LAPSE", "make api-pages")
    assert flaky["signals"] == []
    assert flaky["notes"][0].startswith("Noise")
    assert repo.git("status", "--porcelain") == ""


def test_each_signal_gets_a_commit_that_passes_the_linter(repo, cli, reflect):
    signals = reflect(RUNS / "defect.jsonl", RUNS / "lapse.jsonl", "--commit")["signals"]
    assert repo.git("rev-list", "--reverse", "HEAD~2..").split() == [signal["commit"] for signal in signals]
    for signal in signals:
        assert cli("lint", "--base", f"{signal['commit']}^", "--head", signal["commit"]).exit_code == 0


def test_a_batch_folds_ranks_and_survives_a_bad_file(tmp_path, reflect):
    batch = shutil.copytree(RUNS, tmp_path / "batch")
    lapse = (batch / "lapse.jsonl").read_text()
    (batch / "lapse-copy.jsonl").write_text(lapse)
    (batch / "lapse-other.jsonl").write_text(lapse.replace("2 broken", "5 broken"))
    (batch / "broken.json").write_text('{"messages": [')
    found = reflect(batch)
    assert [(one["type"], one["runs"]) for one in found["signals"]] == [
        ("EXECUTION_LAPSE", 2),
        ("SKILL_DEFECT", 1),
    ]
    assert found["runs"] == 4
    assert ["broken.json" in error for error in found["errors"]] == [True]


def test_model_calls_run_together_under_the_stated_cap(repo, cli, tmp_path):
    repo.write(".github/skillmend.toml", "concurrency = 2\n")
    trace = tmp_path / "trace"
    answer = json.dumps({"summary": "Nothing.", "outcome": "failure", "signals": []})
    # No call answers until two have begun, and each records its start and its end.
    wait = f"for _ in $(seq 500); do [ $(grep -c + {trace}) -ge 2 ] && break; sleep 0.01; done"
    judge = f"cat >/dev/null; echo + >>{trace}; {wait}; echo - >>{trace}; echo '{answer}'"
    result = cli("reflect", RUNS, "--model-command", judge)
    events = trace.read_text().split()
    assert max(events[:at].count("+") - events[:at].count("-") for at in range(7)) == 2
    assert "at most 2 runs at a time" in result.stderr
    assert "3 model calls" in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "no run to read"),
        (["missing.jsonl"], "missing.jsonl"),
        ([RUNS / "lapse.jsonl", "--skill", "nope"], "No skill is named 'nope'"),
        ([RUNS / "lapse.jsonl", "--skills", "nowhere"], "no folder nowhere"),
        ([RUNS / "lapse.jsonl", "--skills", ".git"], "no SKILL.md"),
    ],
)
def test_bad_input_gets_one_message(repo, cli, arguments, cause):
    result = cli("reflect", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
    assert result.stderr.count("\n") == 1


def test_the_api_does_what_the_commands_do(repo, reflect):
    (printed,) = reflect(RUNS / "lapse.jsonl")["signals"]
    (finding,) = api.reflect([RUNS / "lapse.jsonl"], outcome="failure").findings
    assert (
        finding.change.diff == printed["diff"] == api.evolve("publish-docs", printed["feedback"]).change.diff
    )
    repo.commit("Edit the core", {"skills/publish-docs/SKILL.md": "Go.\n"})
    assert api.lint("HEAD^") == []
    assert "core-changed" in [
        violation.name for violation in api.lint("HEAD^", kind=api.Kind.EXECUTION_LAPSE)
    ]


@pytest.mark.parametrize(
    "arguments",
    [["--help"], ["rules", "publish-docs"], ["evolve", "publish-docs", "--feedback", "add: Wait."], ["lint"]],
)
def test_local_commands_import_neither_pygithub_nor_a_model_sdk(repo, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "skillmend", *arguments]
    trace = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in trace.split("\n")}
    assert "click" in imported
    assert imported.isdisjoint({"github", "requests", "anthropic", "openai"})


def test_an_ascii_locale_takes_chinese_paths_and_feedback(repo, monkeypatch):
    repo.commit("Add", {"技能/SKILL.md": "先测试。\n"})
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    command = [
        sys.executable,
        "-m",
        "skillmend",
        "evolve",
        "技能",
        "--feedback",
        "优化: 第1条 → 先构建。",
        "--commit",
    ]
    subprocess.run(command, capture_output=True, check=True)
    assert repo.read("技能/SKILL.md") == "先构建。\n"
