"""A signal's branch: its one commit, and whether that is still the bot's and still fits the base."""

import difflib
import hashlib
import re
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from skillmend.github.client import Client, Refused, explained
from skillmend.github.git_data import read_commit, write_commit, write_tree
from skillmend.github.tip import Tip
from skillmend.signal import Signal, stored_signal
from skillmend.tree import Change

_SEAL = "Skill-Signal-Seal"
_MAX_STORED_RUNS = 200


class Built(NamedTuple):
    """A commit exactly as the bot made it."""

    signal: Signal
    base: str
    """A digest of the files that it edited, as they were."""
    hunks: str
    """A digest of the edit with the lines that touch it."""

    def makes(self, change: Change) -> bool:
        """Whether merging it gives this change, unless its lines have moved."""
        return self.hunks == _hunks(change)

    def has_base_of(self, change: Change) -> bool:
        return self.base == _base(change)


def build(client: Client, tip: Tip, signal: Signal, change: Change) -> str:
    """Commit the change onto the tip. No ref moves."""
    tree = write_tree(client, tip.tree, change.files, tip.mode)
    message = replace(signal, runs=signal.runs[-_MAX_STORED_RUNS:]).commit_message
    return write_commit(
        client, tree, tip.commit, f"{message}{_SEAL}: {tree} {_base(change)} {_hunks(change)}\n"
    )


def inspect(client: Client, sha: str, signal_id: str) -> Built | None:
    """None once a person has added to, amended or rebased it: each gives a tree other than the sealed one."""
    try:
        commit = read_commit(client, sha)
    except Refused:
        return None
    seal = re.search(rf"^{_SEAL}: (\w+) (\w+) (\w+)$", commit.message, re.MULTILINE)
    if not seal or seal[1] != commit.tree.sha or len(commit.parents) > 1:
        return None
    signal = stored_signal(commit.message)
    return Built(signal, seal[2], seal[3]) if signal and signal.id == signal_id else None


def queued_pulls(client: Client) -> set[int]:
    """REST shows a merge queue only through its branches. GitHub also refuses to move a queued branch."""
    try:
        with explained("look at the merge queue", "contents: read"):
            refs = [one.ref for one in client.repo.get_git_matching_refs("heads/gh-readonly-queue/")]
    except Refused:
        return set()
    return {int(found[1]) for ref in refs if (found := re.search(r"/pr-(\d+)-\w+$", ref))}


def _base(change: Change) -> str:
    return _digest(change.before[path] for path in sorted(change.files))


def _hunks(change: Change) -> str:
    # One line of context, because git merges any edit that does not touch another.
    lines = (
        line
        for path, after in sorted(change.files.items())
        for line in difflib.diff_bytes(
            difflib.unified_diff, change.before[path].split(b"\n"), after.split(b"\n"), path.encode(), n=1
        )
    )
    return _digest(line for line in lines if not line.startswith(b"@@"))


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:12]
