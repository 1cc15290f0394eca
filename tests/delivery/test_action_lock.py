"""Which dependencies the action installs for which job."""

import runpy
from pathlib import Path

import pytest

from skillmend.judge.model.sdks import PROVIDERS

choose_lock = runpy.run_path(str(Path(__file__).parents[2] / "bot/install.py"))["choose_lock"]
BOTH = 'model = "anthropic/a"\ngate-model = "openai/b"'


@pytest.fixture
def lock(repo):
    def chosen(event, settings=None, **inputs):
        if settings is not None:
            repo.write(".github/skillmend.toml", settings)
        env = {f"SKILLMEND_{name.upper()}": value for name, value in inputs.items()}
        path = choose_lock({"GITHUB_EVENT_NAME": event, "GITHUB_WORKSPACE": str(repo.root), **env})
        assert path.is_file()
        return path.stem

    return chosen


@pytest.mark.parametrize("provider", PROVIDERS)
def test_each_provider_gets_its_sdk(lock, provider):
    assert lock("issues", model=f"{provider}/m") == PROVIDERS[provider].sdk


@pytest.mark.parametrize("settings", [None, "", "model = ", 'model = "claude"', 'model = "../dev"', b"\xff"])
def test_no_sdk_is_installed_unless_its_model_is_named(lock, settings):
    assert lock("issues", settings) == "action"


@pytest.mark.parametrize("event", ["pull_request", "merge_group", "push", "issue_comment"])
def test_linting_and_upkeep_never_install_an_sdk(lock, event):
    assert lock(event, BOTH, model="openai/m") == "action"


def test_the_settings_name_the_model_unless_the_input_does(lock):
    assert lock("issues", f"\ufeff{BOTH}") == "anthropic"
    assert lock("issues", BOTH, model="builtin") == "action"
    assert lock("issues", BOTH, model_command="./judge") == "action"
    assert lock("push", BOTH, runs="logs") == "anthropic"
    assert lock("pull_request", BOTH, job="gate") == "openai"


def test_skills_in_a_second_checkout_bring_their_own_settings(lock, repo):
    repo.git("init", "--quiet", "other")
    repo.write("other/.github/skillmend.toml", 'model = "openai/m"')
    assert lock("issues", BOTH, skills="other/skills") == "openai"
