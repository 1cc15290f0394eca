"""What became of each signal, as git tells it: merges, squashes, reverts and open branches."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

import msgspec

from skillmend.git import Git
from skillmend.signal import (
    Add,
    Anchor,
    Insert,
    Kind,
    Replace,
    Signal,
    declared_by_body,
    declared_by_branch,
    declared_by_commit,
    id_in_title,
    stored_signal,
)
from skillmend.text import collapse, quote_pattern

Status = Literal["held", "waiting", "proposed", "merged", "rejected", "withdrawn", "reverted"]

_FORMAT = "%H%n%cs%n%P%n%B"
_WANTED = ("skillmend", "Skill-Signal", "This reverts commit")


class Entry(msgspec.Struct, kw_only=True):
    id: str
    kind: Kind | None
    skill: str
    title: str
    status: Status
    date: str = ""
    commit: str = ""
    pull: int | None = None
    url: str = ""
    recurred: bool = False
    signal: Signal | None = None
    """None where only a title has survived."""

    def is_of(self, skill: str) -> bool:
        return self.skill == Signal(kind=Kind.SKILL_DEFECT, skill=skill, folder="").slug


class _Commit(NamedTuple):
    sha: str
    date: str
    is_merge: bool
    message: str

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]


def read_history(git: Git) -> dict[str, Entry]:
    """By signal id, oldest first. Merged means that the current branch has it."""
    if not git.lookup("HEAD"):
        return {}
    is_on_proposal = declared_by_branch(git.branch())
    rev = git.default_base() if is_on_proposal else "HEAD"
    entries: dict[str, Entry] = {}
    effects: dict[str, tuple[str, bool]] = {}
    for commit in _log(git, "--topo-order", "--reverse", *(f"--grep={one}" for one in _WANTED), rev):
        if effect := _effect(commit, effects):
            effects[commit.sha] = effect
            _record(entries, commit, *effect)
    branches = ("--branches=skillmend/*", "--remotes=*/skillmend/*")
    for commit in _log(git, "--reverse", "--no-merges", *branches, f"^{rev}"):
        signal = stored_signal(commit.message)
        if signal and signal.id not in entries:
            entries[signal.id] = entry_of(signal, "proposed", date=commit.date, commit=commit.sha)
    return entries


def entry_of(signal: Signal, status: Status, *, date: str = "", commit: str = "") -> Entry:
    entry = titled(signal.id, signal.title, status)
    return msgspec.structs.replace(entry, skill=signal.slug, signal=signal, date=date, commit=commit)


def titled(signal_id: str, title: str, status: Status) -> Entry:
    """All that a title says of its signal."""
    skill, _, action = title.partition(" [skillmend ")[0].rpartition(": ")
    number = re.search(r"\d{1,9}$", action)
    rule = Anchor(int(number[0]), (0, 0), "") if number else None
    kinds = (
        kind for kind in Kind if f": {action} [" in Signal(kind=kind, skill="", folder="", rule=rule).title
    )
    return Entry(id=signal_id, kind=next(kinds, None), skill=skill, title=action, status=status)


def mark_recurrences(entries: list[Entry]) -> None:
    """A fix has not held if the rule that it wrote is found at fault again, under a new id."""
    faulted = {
        (one.signal.folder, collapse(one.signal.rule.text))
        for one in entries
        if one.signal and one.signal.rule and one.kind is Kind.SKILL_DEFECT
    }
    for entry in entries:
        if entry.status == "merged" and entry.signal:
            entry.recurred |= (entry.signal.folder, collapse(_written(entry.signal))) in faulted


def _written(signal: Signal) -> str:
    match signal.edit:
        case Replace(old, new) if signal.rule:
            return quote_pattern(old).sub(lambda _: new, signal.rule.text)
        case Insert(text) | Add(text):
            return text
    return ""


def _log(git: Git, *arguments: str) -> Iterator[_Commit]:
    log = git.text(
        "log", "-z", "--no-show-signature", "--fixed-strings", f"--format={_FORMAT}", *arguments, "--"
    )
    for record in filter(None, log.split("\0")):
        sha, date, parents, message = f"{record}\n".split("\n", 3)
        yield _Commit(sha, date, " " in parents, message)


def _effect(commit: _Commit, earlier: dict[str, tuple[str, bool]]) -> tuple[str, bool] | None:
    """The signal that the commit is about, and whether it makes the edit rather than undoing it."""
    for sha in re.findall(r"^This reverts commit (\w+)", commit.message, re.MULTILINE)[-1:]:
        if sha in earlier and not commit.is_merge:
            return earlier[sha][0], not earlier[sha][1]
    branch = re.search(r"\bMerge .*?(skillmend/[^\s'\"]+)", commit.subject)
    declared = [
        *declared_by_branch(branch[1] if branch else ""),
        *declared_by_commit(commit.message),
        *declared_by_body(commit.message),
    ]
    signal_id = id_in_title(commit.subject) or next((one.id for one in declared if one.id), None)
    if not signal_id and commit.is_merge:
        signal_id = id_in_title(commit.message)
    if not signal_id:
        return None
    reverts = re.match(r'(?:(?:Revert|Reapply) ")*', commit.subject)
    is_undone = bool(reverts and reverts[0].count("Revert") % 2) or (
        commit.is_merge and "/revert-" in commit.subject
    )
    return signal_id, not is_undone


def _record(entries: dict[str, Entry], commit: _Commit, signal_id: str, applies: bool) -> None:
    entry = entries.get(signal_id)
    number = re.search(r"^Merge pull request #(\d+)|\(#(\d+)\)$", commit.subject)
    is_revert = commit.subject.startswith(("Revert ", "Reapply "))
    # A merge brings no edit of its own: the commits of its branch have come before it.
    if not commit.is_merge:
        if not entry:
            entry = entries[signal_id] = _first_entry(commit, signal_id)
        elif applies and not is_revert and entry.status == "merged":
            entry.recurred |= stored_signal(commit.message) != entry.signal or entry.signal is None
        entry.status, entry.date, entry.commit = "merged" if applies else "reverted", commit.date, commit.sha
    if entry and number and applies and not is_revert:
        entry.pull = int(number[1] or number[2])


def _first_entry(commit: _Commit, signal_id: str) -> Entry:
    signal = stored_signal(commit.message)
    if signal and signal.id == signal_id:
        return entry_of(signal, "merged")
    entry = titled(signal_id, re.sub(r'^(?:(?:Revert|Reapply) ")+', "", commit.subject), "merged")
    declared = (*declared_by_commit(commit.message), *declared_by_body(commit.message))
    entry.kind = next((one.kind for one in declared if one.kind), entry.kind)
    return entry
