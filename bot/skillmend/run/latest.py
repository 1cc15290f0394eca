"""Finds the logs that Claude Code and Codex keep of their runs in a folder."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from skillmend.run.files import file_at
from skillmend.run.subagents import head_of, is_subagent
from skillmend.run.values import decode

# Claude Code cuts a longer folder name here, and adds a hash.
_SLUG_CHARACTERS = 200
_STARTING_FOLDER = rb'"cwd": ?("(?:[^"\\]|\\.)*+")'


def recent_logs(folders: Collection[Path]) -> Iterator[Path]:
    """The main logs of sessions that were started in one of these folders, newest first."""
    claude = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "projects"
    codex = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex") / "sessions"
    slugs = {re.sub("[^A-Za-z0-9]", "-", str(folder))[:_SLUG_CHARACTERS] for folder in folders}
    logs = {
        *codex.glob("**/rollout-*.jsonl"),
        *(log for slug in slugs for log in claude.glob(f"{slug}*/*.jsonl")),
    }
    for log in sorted(filter(Path.is_file, logs), key=lambda log: log.stat().st_mtime, reverse=True):
        head = head_of(file_at(log, log.name))
        started_in = re.search(_STARTING_FOLDER, head)
        if started_in and Path(str(decode(started_in[1]))) in folders and not is_subagent(head):
            yield log
