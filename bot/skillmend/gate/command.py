"""Scoring with the team's own command, in a checkout of each side."""

import re
import subprocess
import tempfile
from collections.abc import Callable
from math import isfinite
from pathlib import Path

from skillmend.errors import SkillmendError
from skillmend.git import Git
from skillmend.judge.environment import without_tokens
from skillmend.judge.model.asking import excerpt
from skillmend.run.values import without_colour

TIMEOUT_SECONDS = 3600
# Nothing looser: "Error 404" is not a score.
_SCORE = re.compile(
    r"(?i)(?:score\s*[:=]?\s*)?([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(?:%|/\s*([1-9]\d*))?"
)


def score_sides(
    git: Git, commits: dict[str, str], command: str, repeats: int, progress: Callable[[str], None]
) -> dict[str, list[float]]:
    """The sides take turns, so that a drift in the scorer touches both."""
    scores: dict[str, list[float]] = {side: [] for side in commits}
    with tempfile.TemporaryDirectory(prefix="skillmend-gate-", ignore_cleanup_errors=True) as scratch:
        checkouts = {side: _check_out(git, commit, Path(scratch, commit)) for side, commit in commits.items()}
        for repeat in range(1, repeats + 1):
            for side, checkout in checkouts.items():
                # What an earlier repeat left behind could be taken for a result.
                checkout.run("checkout", "--quiet", "--force", "--detach", commits[side])
                checkout.run("clean", "-ffdxq")
                scores[side].append(_score(command, checkout.root, side))
                progress(f"{side}, {repeat} of {repeats}: {scores[side][-1]:g}")
    return scores


def _check_out(git: Git, commit: str, folder: Path) -> Git:
    """A repository of its own: a worktree would share the credentials in the original's configuration."""
    git.run("init", "--quiet", str(folder))
    checkout = Git(folder)
    checkout.run("fetch", "--quiet", "--no-tags", "--depth=1", str(git.root), commit)
    return checkout


def _score(command: str, folder: Path, side: str) -> float:
    try:
        done = subprocess.run(
            command,
            shell=True,
            cwd=folder,
            env=without_tokens(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired as error:
        raise SkillmendError(
            f"The scorer did not finish within {TIMEOUT_SECONDS} seconds on the side {side} the edit.",
            "Make it score fewer tasks.",
        ) from error
    last = _last_line(done.stdout)
    if done.returncode:
        raise SkillmendError(
            f"The scorer exited with status {done.returncode} on the side {side} the edit: "
            f"{excerpt(_last_line(done.stderr) or last) or 'it printed nothing'}.",
            "It runs in a clean checkout of each side, so commit what it needs; and it must exit with 0.",
        )
    found = _SCORE.fullmatch(last)
    if not found or not isfinite(score := float(found[1]) / float(found[2] or 1)):
        raise SkillmendError(
            f"The scorer gave no score on the side {side} the edit: its last line is {excerpt(last)!r}.",
            "Make it print a number as its last line, higher for better.",
        )
    return score


def _last_line(output: bytes) -> str:
    lines = without_colour(output.decode("utf-8-sig", errors="replace")).strip().splitlines()
    return lines[-1].strip() if lines else ""
