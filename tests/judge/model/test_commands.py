import json
import os
import sys

import pytest

from skillmend.errors import SkillmendError
from skillmend.findings import Usage
from skillmend.judge.model import commands
from skillmend.judge.model.backends import choose_model

WITHHELD = {
    "GITHUB_TOKEN": "workflow-token",
    "GH_TOKEN": "personal-token",
    "GH_ENTERPRISE_TOKEN": "x",
    "SKILLMEND_SKILLS_TOKEN": "x",
    "SKILLMEND_ATTACHMENT_TOKEN": "x",
    "ACTIONS_RUNTIME_TOKEN": "x",
    "ACTIONS_ID_TOKEN_REQUEST_URL": "x",
    "GITHUB_ENV": "x",
    "A_COPY": "Bearer workflow-token",
    "DEPLOY": "ghp_" + "a1B2" * 9,
}
RECORDER = """\
import json, os, sys
seen = dict(args=sys.argv[1:], env=dict(os.environ), cwd=os.getcwd(), files=os.listdir())
seen["stdin"] = sys.stdin.read()
json.dump(seen, open(sys.argv[0] + ".json", "w"))
print(json.dumps({"usage": {"input_tokens": 7, "cache_read_input_tokens": 5, "output_tokens": 3}}))
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Puts a program on PATH, and returns a function that gives what it was started with."""
    for name, value in {**WITHHELD, "SKILLMEND_MODEL_KEY": "model-key", "EDITOR": "vi"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    def install(name):
        (tmp_path / name).write_text(f"#!{sys.executable} -Xutf8\n{RECORDER}")
        (tmp_path / name).chmod(0o755)
        return lambda: json.loads((tmp_path / f"{name}.json").read_text())

    return install


def test_a_command_gets_the_prompt_and_the_models_key_but_no_github_token(install):
    seen = install("my-model")
    choose_model("openai/from-settings", "my-model --fast | cat").ask("判断 this", {})
    assert (seen()["stdin"], seen()["args"], seen()["cwd"]) == (
        "判断 this",
        ["--fast"],
        os.path.realpath("."),
    )
    assert WITHHELD.keys().isdisjoint(seen()["env"])
    assert (seen()["env"]["SKILLMEND_MODEL_KEY"], seen()["env"]["EDITOR"]) == ("model-key", "vi")


@pytest.mark.parametrize(
    ("program", "tools_off", "variable", "usage"),
    [
        ("claude", "--tools=", "ANTHROPIC_API_KEY", Usage(1, 12, 3)),
        ("codex", "--disable=shell_tool", "CODEX_API_KEY", Usage(1, 7, 3)),
        ("copilot", "--available-tools=none", "COPILOT_GITHUB_TOKEN", Usage(1)),
    ],
)
def test_a_preset_runs_with_tools_off_in_an_empty_folder(install, program, tools_off, variable, usage):
    seen = install(program)
    assert choose_model(f"{program}/small").ask("Judge this.", {}).usage == usage
    assert {tools_off, "--model=small"} <= set(seen()["args"])
    assert (seen()["stdin"], seen()["files"], seen()["env"][variable]) == ("Judge this.", [], "model-key")
    assert WITHHELD.keys().isdisjoint(seen()["env"])


def test_claude_does_not_attach_the_files_that_a_run_names(install):
    seen = install("claude")
    choose_model("claude").ask("The log says @notes.txt", {})
    assert seen()["env"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1"


def test_a_preset_that_is_not_installed_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SkillmendError, match="npm install -g @openai/codex"):
        choose_model("codex")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("echo over quota >&2; exit 3", "status 3: over quota"),
        ("""echo '{"is_error": true, "result": "Not logged in"}'; exit 1""", "status 1: Not logged in"),
        ("no-such-model-program", "status 127"),
    ],
)
def test_a_failing_command_is_an_error_in_its_own_words(command, cause):
    with pytest.raises(SkillmendError, match=cause):
        choose_model(None, command).ask("x" * 100_000, {})


def test_a_command_that_hangs_is_stopped(monkeypatch):
    monkeypatch.setattr(commands, "TIMEOUT_SECONDS", 0.05)
    with pytest.raises(SkillmendError, match="did not answer within"):
        choose_model(None, "exec sleep 30").ask("", {})
