"""Installed as users install it, and run far from the checkout."""

import json
import os
import shutil
import sys
import tomllib

import pytest

from skillmend import templates
from tests.integration.programs import ROOT, SKILL, SKILL_PATH, example_run, run

pytestmark = pytest.mark.integration

VERSION = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
MAX_MIB = 50


@pytest.fixture(scope="session")
def wheel(source, tmp_path_factory):
    """Built from the source distribution, so that both are shown to be whole."""
    dist = tmp_path_factory.mktemp("dist")
    run("uv", "build", "--no-build-isolation", "--python", sys.executable, "--out-dir", dist, source)
    return next(dist.glob("*.whl"))


def install(installer, requirement, home):
    run(sys.executable, "-m", "venv", "--without-pip", home)
    python = home / "bin/python"
    if installer == "uv":
        run("uv", "pip", "install", "--python", python, requirement, cwd=home)
    else:
        run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", requirement, cwd=home)
    return home / "bin/skillmend"


@pytest.fixture(scope="session")
def installed(wheel, tmp_path_factory):
    return install("uv", wheel, tmp_path_factory.mktemp("installed"))


@pytest.mark.parametrize("installer", ["pip", "uv"])
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_main_job_runs(installer, origin, source, wheel, repo, tmp_path):
    home = tmp_path / "environment"
    skillmend = install(installer, wheel if origin == "wheel" else f"git+{source.as_uri()}", home)
    size = sum(path.stat().st_size for path in home.glob("lib/**/*") if path.is_file())
    (package,) = home.glob("lib/*/site-packages/skillmend")
    shipped = {path.relative_to(package) for path in package.rglob("*")}
    written = source / "bot/skillmend"
    assert size <= MAX_MIB * 2**20
    assert {
        path.relative_to(written) for path in written.rglob("*") if "__pycache__" not in path.parts
    } <= shipped

    repo.commit("Start", files={SKILL_PATH: SKILL})
    assert VERSION in run(skillmend, "--version")
    run(skillmend, "init")
    assert (repo.root / templates.BOT_WORKFLOW).read_text("utf-8") == templates.automation()[
        templates.BOT_WORKFLOW
    ]
    repo.commit("Set up", files={})
    repo.git("switch", "--create", "mend")
    run(skillmend, "reflect", example_run("lapse"), "--outcome", "failure", "--commit")
    assert "Execution reminders" in repo.git("show", f"HEAD:{SKILL_PATH}")
    assert json.loads(run(skillmend, "lint", "--base", "main", "--json"))["violations"] == []


def test_colour_is_for_terminals_that_have_not_declined_it(installed, repo):
    repo.commit("Start", files={SKILL_PATH: SKILL})
    command = [installed, "reflect", example_run("defect"), "--outcome", "failure"]
    in_terminal = (sys.executable, "-c", "import pty, sys; pty.spawn(sys.argv[1:])", *command)
    assert "\x1b[" in run(*in_terminal, env={"NO_COLOR": ""})
    for plain in (run(*in_terminal, env={"NO_COLOR": "1"}), run(*command)):
        assert "sitegen build" in plain
        assert "\x1b[" not in plain


@pytest.mark.parametrize(
    ("words", "completion"), [("skillmend ref", "reflect"), ("skillmend init --ch", "--check")]
)
def test_bash_completes_commands_and_options(installed, words, completion):
    script = f"""
        eval "$(_SKILLMEND_COMPLETE=bash_source skillmend)"
        COMP_WORDS=({words}) COMP_CWORD={words.count(" ")}
        _skillmend_completion skillmend
        echo "${{COMPREPLY[@]}}"
    """
    path = f"{installed.parent}{os.pathsep}{os.environ['PATH']}"
    assert run(shutil.which("bash"), "-c", script, env={"PATH": path}).split() == [completion]


@pytest.mark.parametrize(
    ("locale", "folder", "feedback"),
    [
        ({"LC_ALL": "C", "PYTHONIOENCODING": "cp1252"}, "技能", "优化: 第1条 → 运行 `ship --new`。"),
        # Python's fallback to UTF-8 is off, so files, pipes, paths and arguments are all ASCII.
        ({"LC_ALL": "C", "PYTHONUTF8": "0"}, "skills", "fix: rule 1 '--old' -> --new"),
    ],
)
def test_chinese_survives_a_locale_that_is_not_utf_8(installed, repo, locale, folder, feedback):
    path = f"{folder}/ship/SKILL.md"
    repo.commit("Start", files={path: "---\nname: ship\n---\n# 发布\n\n运行 `ship --old`。\n"})
    assert "运行" in run(installed, "rules", "ship", env=locale)
    run(installed, "evolve", "ship", "--feedback", feedback, "--commit", env=locale)
    assert "运行 `ship --new`。" in repo.git("show", f"HEAD:{path}")
    run(installed, "lint", "--base", "HEAD~", env=locale)
    run(installed, "init", env=locale)
    assert "--feedback" in run(installed, "evolve", "--help", env=locale)


def test_the_pre_commit_hook_refuses_a_reminder_that_quotes_no_rule(source, repo, tmp_path):
    repo.commit("Start", files={SKILL_PATH: SKILL})
    hook = ("pre-commit", "try-repo", source, "skill-lint")
    home = {"PRE_COMMIT_HOME": str(tmp_path / "cache")}
    reminder = '- **Publishing**: "Delete the site." must not be skipped. Common slip: it was kept.'
    repo.write(SKILL_PATH, f"{SKILL}\n## ⚠️ Execution reminders\n\n{reminder}\n")
    repo.git("add", ".")
    assert f"{SKILL_PATH}:" in run(*hook, env=home, status=1)
