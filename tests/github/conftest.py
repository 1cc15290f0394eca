import pytest

from tests.github.fake import github  # noqa: F401
from tests.github.world import World


@pytest.fixture
def world(github, cli, tmp_path, monkeypatch):  # noqa: F811
    return World(github, cli, tmp_path, monkeypatch)
