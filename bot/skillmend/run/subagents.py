"""Ties the log of a Claude Code or Codex sub-agent to the session that started it."""

import re
from collections.abc import Iterator
from pathlib import Path

from skillmend.errors import SkillmendError
from skillmend.run.files import File, file_at, read_file
from skillmend.run.rows import as_utf8

_HEAD_BYTES = 256 * 1024
_CLAUDE_SIDECHAIN = rb'"isSidechain": ?(true|false)'
_CLAUDE_PARENT = rb'"sessionId": ?"([^"]+)'
_CODEX_SUBAGENT = rb'"source": ?\{ ?"subagent"'
_CODEX_PARENT = rb'"thread_spawn": ?\{[^{}]{0,500}"parent_thread_id": ?"([^"]+)'


def head_of(file: File) -> bytes:
    """Enough of a log to tell whose it is. A pipe is left alone, as it can be read only once."""
    try:
        return as_utf8(read_file(file, _HEAD_BYTES)) if file.size else b""
    except SkillmendError:
        return b""


def parent_session(head: bytes) -> str:
    """The session that started the sub-agent whose log this is, or "" for any other file."""
    sidechain = re.search(_CLAUDE_SIDECHAIN, head)
    if sidechain and sidechain[1] == b"true":
        parent = re.search(_CLAUDE_PARENT, head)
    else:
        parent = re.search(_CODEX_PARENT, head.partition(b"\n")[0])
    return parent[1].decode(errors="replace") if parent else ""


def is_subagent(head: bytes) -> bool:
    """Codex's own helpers, such as its reviewer, name no parent."""
    return bool(parent_session(head) or re.search(_CODEX_SUBAGENT, head.partition(b"\n")[0]))


def subagent_logs(log: Path) -> Iterator[Path]:
    """The logs of a session's sub-agents, where its agent keeps them."""
    yield from sorted((log.parent / log.stem / "subagents").glob("*.jsonl"))
    # Older Claude Code keeps them beside the session, and Codex among all rollouts, named by time.
    candidates = list(log.parent.glob("agent-*.jsonl"))
    if log.match("sessions/*/*/*/rollout-*.jsonl"):
        candidates += [later for later in log.parents[3].glob("*/*/*/rollout-*") if later.name > log.name]
    family = [log]
    for path in sorted(filter(Path.is_file, candidates)):
        parent = parent_session(head_of(file_at(path, path.name)))
        if parent and any(member.stem.endswith(parent) for member in family):
            family.append(path)
            yield path
