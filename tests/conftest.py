import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from skillmend.cli import main
from tests.support import Repo

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

CORPUS = Path(os.environ.get("SKILLMEND_CORPUS") or Path(__file__).parents[2] / "shared" / "corpus")


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    """Keep the tokens, events and git settings of whoever runs the tests out of them."""
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "GH_", "SKILLMEND_", "ANTHROPIC_", "OPENAI_", "GIT_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")


@pytest.fixture(scope="session")
def corpus():
    if not CORPUS.is_dir():
        pytest.skip("no corpus of public skills and logs (set SKILLMEND_CORPUS)")
    return CORPUS


@pytest.fixture
def repo(tmp_path, monkeypatch):
    made = Repo(tmp_path / "repo")
    monkeypatch.chdir(made.root)
    return made


@pytest.fixture
def cli():
    def run(*args, input=None, env=None):
        return CliRunner().invoke(
            main, [str(arg) for arg in args], input=input, env=env, catch_exceptions=False
        )

    return run
