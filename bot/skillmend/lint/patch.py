"""Turning a patch into the two trees that the linter compares."""

import codecs
import os
import re
from typing import NamedTuple

from unidiff.constants import DEV_NULL, RE_PATCH_FILE_PREFIX, SYMLINK_FILE_MODE
from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from skillmend.config import SETTINGS_PATH
from skillmend.errors import SkillmendError
from skillmend.lint.hunks import apply_hunks
from skillmend.tree import SKILL_FILES, FileChange, Overlay, Tree

_REGULAR = "100644"
_EPOCH = ("1970-01-01", "1969-12-31")
_MAKE_ONE = "Make it with `git diff --text --no-color` or `diff -ruN`, and save its bytes as they are."
# unidiff passes over these in silence: a merge's hunks, and a file that `diff -r` found on one side only.
_LEFT_OUT = r"(?m)^(?:@@@ -\d.*|Only in \S+: .+)"


class Patched(NamedTuple):
    before: Tree
    after: Tree
    changes: list[FileChange]


class _Step(NamedTuple):
    """One file's part of a patch. A path is None on the side that lacks the file."""

    file: PatchedFile
    old: str | None
    new: str | None
    is_copy: bool


class _Fit(NamedTuple):
    other_side: Tree
    drift: int
    forward: bool


def apply_patch(patch: str, tree: Tree, *, may_be_applied: bool) -> Patched:
    """The patch's two sides. A work tree may be either of them."""
    steps = [_step(file, tree) for file in _files(patch)]
    ways = (True, False) if may_be_applied else (True,)
    tried = [_applied(steps, tree, forward=forward) for forward in ways]
    fits = [fit for fit in tried if isinstance(fit, _Fit)]
    if not fits:
        remedy = "Make it at the repository's root, and name the commit that it starts from with --base."
        raise SkillmendError(f"The patch does not fit {tried[0]}.", remedy)
    # Without context a patch can fit both ways. The side with more lines is the better evidence.
    grows = sum(step.file.added - step.file.removed for step in steps) > 0
    fit = min(fits, key=lambda fit: (fit.drift, fit.forward == grows))
    before, after = (tree, fit.other_side) if fit.forward else (fit.other_side, tree)
    return Patched(before, after, _net_changes(steps, before, after))


def _files(patch: str) -> list[PatchedFile]:
    if re.search(r"(?m)^--- .*\r\n\+\+\+ .*\r\n@@ |^diff --git .*\r$", patch):
        patch = patch.replace("\r\n", "\n")  # The patch itself was saved with CRLF.
    if left_out := re.search(_LEFT_OUT, patch):
        raise SkillmendError(f"The patch does not spell out a change: {left_out[0]!r}.", _MAKE_ONE)
    try:
        files = list(PatchSet(patch.removesuffix("\n") + "\n"))
    except UnidiffParseError as error:
        raise SkillmendError(f"The patch cannot be read: {str(error).strip()}.", _MAKE_ONE) from error
    if patch.strip() and not files:
        raise SkillmendError("The file is not a unified diff.", _MAKE_ONE)
    return files


def _step(file: PatchedFile, tree: Tree) -> _Step:
    old, new = _name(file.source_file), _name(file.target_file)
    move = re.search(r"(?m)^similarity index .*\n(rename|copy) from ", str(file.patch_info))
    if old and new and old != new and not move:
        old = new = _one_path(old, new, tree)
    # `diff -N` marks an absent file by its date.
    if file.is_added_file and (file.source_timestamp or "").startswith(_EPOCH):
        old = None
    if file.is_removed_file and (file.target_timestamp or "").startswith(_EPOCH):
        new = None
    for path in filter(None, (old, new)):
        if not _is_inside(path):
            raise SkillmendError(f"The patch names {path}, outside the repository.", _MAKE_ONE)
    return _Step(file, old, new, bool(move and move[1] == "copy"))


def _name(header: str) -> str | None:
    if header.startswith('"'):
        try:
            header = os.fsdecode(codecs.escape_decode(os.fsencode(header[1:-1]))[0])
        except ValueError as error:
            raise SkillmendError(f"The patch has a badly quoted path, {header}.", _MAKE_ONE) from error
    return None if header == DEV_NULL else RE_PATCH_FILE_PREFIX.sub("", header).removeprefix("./")


def _one_path(old: str, new: str, tree: Tree) -> str:
    """`diff` names two copies of one file, as in `SKILL.md.orig SKILL.md` or `old/a.md new/a.md`."""
    old_tails, new_tails = (
        [tail for cut in range(name.count("/") + 1) if _is_inside(tail := name.split("/", cut)[-1])]
        for name in (old, new)
    )
    shared = [tail for tail in new_tails if tail in old_tails]
    present = [tail for tail in new_tails + old_tails if tree.read(tail) is not None]
    # A file that is new to the tree must not be taken for a namesake nearer the root.
    if shared and not any(tail.endswith(shared[0]) for tail in present):
        return shared[0]
    if not present:
        raise SkillmendError(f"Neither {old} nor {new} is in the repository.", "Make the patch at its root.")
    return min(present, key=lambda path: (not path.endswith(SKILL_FILES), -path.count("/"), len(path)))


def _is_inside(path: str) -> bool:
    return "\0" not in path and {"", ".", ".."}.isdisjoint(path.split("/"))


def _is_read(path: str | None) -> bool:
    """Of any other file, it is enough to know that it changes."""
    return path is not None and (path.endswith(".md") or path == SETTINGS_PATH)


def _applied(steps: list[_Step], tree: Tree, *, forward: bool) -> _Fit | str:
    """The patch's other side, or the path of a file that it does not fit."""
    contents: dict[str, bytes | None] = {}
    result = Overlay(tree, contents)
    drift = 0
    for file, old, new, is_copy in steps[:: 1 if forward else -1]:
        source, target = (old, new) if forward else (new, old)
        if not (_is_read(source) or _is_read(target)):
            continue
        if file.is_binary_file:
            raise SkillmendError(f"The patch hides the change to {new or old} as binary.", _MAKE_ONE)
        data = result.read(source) if source else b""
        is_taken = target and target != source and result.read(target) is not None
        if SYMLINK_FILE_MODE in (file.source_mode, file.target_mode):
            # On disk a link reads as the file that it points to, so its hunk cannot be matched.
            patched: tuple[bytes, int] | None = (b"", 0)
        else:
            patched = None if data is None else apply_hunks(data, file, forward=forward)
        if not patched or (is_taken and (forward or not is_copy)):
            return str(source or target)
        if source and not (is_copy and forward):
            contents[source] = None
        if target:
            contents[target] = patched[0]
        drift += patched[1]
    return _Fit(result, drift, forward)


def _net_changes(steps: list[_Step], before: Tree, after: Tree) -> list[FileChange]:
    """A series of commits may change a file several times, or put it back."""
    first: dict[str, str | None] = {}
    last: dict[str, str | None] = {}
    for file, old, new, is_copy in steps:
        if old and not is_copy:
            first.setdefault(old, file.source_mode or _REGULAR)
            last[old] = None
        if new:
            first.setdefault(new, None)
            last[new] = file.target_mode or _REGULAR
    return [
        FileChange(path, mode, last[path])
        for path, mode in first.items()
        if mode != last[path]
        or (
            mode
            and (mode == SYMLINK_FILE_MODE or not _is_read(path) or before.read(path) != after.read(path))
        )
    ]
