import shutil
import subprocess
from pathlib import Path

import pytest

from tests.github.fake import github  # noqa: F401
from tests.integration.programs import ROOT, run


@pytest.fixture(scope="session")
def source(tmp_path_factory):
    """A git repository with the work tree's files and nothing that is ignored, as a user would fetch it."""
    copy = tmp_path_factory.mktemp("source")
    listed = subprocess.check_output(["git", "ls-files", "-zco", "--exclude-standard"], cwd=ROOT, text=True)
    for path in map(Path, listed.split("\0")):
        if (ROOT / path).is_file():
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / path, copy / path)
    run("git", "init", "--quiet", cwd=copy)
    run("git", "add", ".", cwd=copy)
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")
    run("git", *identity, "commit", "--quiet", "--no-verify", "--message=Source", cwd=copy)
    return copy
