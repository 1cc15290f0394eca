import pytest

from tests.github.fake import github  # noqa: F401
from tests.github.world import World


@pytest.fixture(autouse=True)
def _no_pauses(monkeypatch):
    monkeypatch.setattr("urllib3.Retry.get_backoff_time", lambda self: 0)
    monkeypatch.setattr("skillmend.github.ledger_store._PAUSES", (0,))
    monkeypatch.setattr("skillmend.github.pulls._TEST_MERGE_SECONDS", 0)


@pytest.fixture
def world(github, cli, tmp_path, monkeypatch):  # noqa: F811
    return World(github, cli, tmp_path, monkeypatch)
