"""Runs the programs that `make test-integration` installs."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".tools"
SKILL_PATH = "skills/publish-docs/SKILL.md"
SKILL = (ROOT / "examples" / SKILL_PATH).read_text("utf-8")


def example_run(name):
    return ROOT / f"examples/runs/{name}.jsonl"


def environment(**variables):
    folders = (Path(sys.executable).parent, TOOLS / "python/bin", TOOLS / "conda/bin", os.environ["PATH"])
    return {**os.environ, "PATH": os.pathsep.join(map(str, folders)), **variables}


def run(*command, cwd=None, env=None, status=0):
    """What the command printed, on both streams."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment(**env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=300,
        check=False,
    )
    assert done.returncode == status, done.stdout
    return done.stdout
