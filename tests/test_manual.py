"""The manual says what the product does."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from skillmend import templates
from skillmend.cli import COMMANDS
from skillmend.config import SETTINGS_PATH, Settings
from tests.github.fake import github  # noqa: F401
from tests.github.world import World, example

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
README = (ROOT / "README.md").read_text("utf-8")
REFERENCE = (ROOT / "docs/reference.md").read_text("utf-8")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", page)


def commands(block):
    return [shlex.split(line, comments=True) for line in block.splitlines()]


@pytest.fixture
def clone(repo):
    shutil.copytree(ROOT / "examples", repo.root / "examples")
    repo.commit("Add the settings", {SETTINGS_PATH: (ROOT / SETTINGS_PATH).read_text()})
    repo.commit("Add a note", {"note.txt": ""})
    return repo


def test_the_readmes_workflow_is_the_one_that_init_writes(clone, cli):
    cli("init")
    assert blocks(README, "yaml") == [clone.read(templates.BOT_WORKFLOW)]


def test_the_readmes_local_commands_run(clone, cli):
    results = [cli(*arguments) for _, *arguments in commands(blocks(README, "sh")[-1])]
    assert [result.exit_code for result in results] == [0, 0, 0, 0]
    assert "EXECUTION_LAPSE proposed" in results[0].stdout
    assert "+   sitegen build --strict --site-dir public" in results[2].stdout


def test_the_readmes_set_up_commands_run(clone, cli, github, tmp_path):  # noqa: F811
    session = tmp_path / "claude/projects" / re.sub(r"\W|_", "-", str(clone.root)) / "run.jsonl"
    session.parent.mkdir(parents=True)
    session.write_text(re.sub(r'"cwd": ?"[^"]*"', f'"cwd":"{clone.root}"', example("defect")))
    env = {**github.env(), "CLAUDE_CONFIG_DIR": str(tmp_path / "claude"), "CODEX_HOME": str(tmp_path)}
    init, check, report = (
        cli(*arguments, env=env, input="y\n") for _, *arguments in commands(blocks(README, "sh")[-2])
    )
    assert init.exit_code == 0
    assert "skillmend:failed" in github.repo.labels
    assert "code owner" in check.stdout
    assert report.exit_code == 0, report.output
    assert "unrecognized arguments" in github.repo.issues[1]["body"]


def test_the_demo_gives_three_verdicts(clone, cli):
    recipe = subprocess.run(["make", "--dry-run", "demo"], cwd=ROOT, capture_output=True, text=True).stdout
    arguments = re.search(r"/skillmend (reflect .*?) \|\|", recipe)[1]
    verdicts = [
        cli(*arguments.replace("$run", run).split()).stdout.split(":")[0]
        for run in re.search(r"for run in ([\w ]+);", recipe)[1].split()
    ]
    assert verdicts == ["SKILL_DEFECT proposed", "EXECUTION_LAPSE proposed", "No signal"]


def test_the_readmes_pull_request_is_a_real_one(github, cli, tmp_path, monkeypatch):  # noqa: F811
    world = World(github, cli, tmp_path, monkeypatch)
    world.report(example("defect"))
    shown = re.findall(r"(?m)^> (.+)$", README)
    assert len(shown) > 5
    assert [line for line in shown if line not in world.pulls[0]["body"]] == []


def test_the_python_example_runs(clone, capsys):
    (code,) = blocks(REFERENCE, "python")
    exec(code)
    assert capsys.readouterr().out.count("--site-dir") == 2


def test_the_reference_lists_every_command_and_setting():
    assert [name for name in COMMANDS if f"| `{name}" not in REFERENCE] == []
    assert [name for name in Settings.__struct_encode_fields__ if f"`{name}`" not in REFERENCE] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = (page.parent / (path or page.name)).read_text("utf-8")
        headings = re.findall(r"(?m)^#+ (.+)", target)
        assert not anchor or anchor in [
            re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings
        ]
