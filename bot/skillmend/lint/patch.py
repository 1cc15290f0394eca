"""Turning a patch into the two trees that the linter compares."""

import codecs
import contextlib
import io
import os
from typing import NamedTuple

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchedFile, PatchSet

from skillmend.errors import SkillmendError
from skillmend.tree import FileChange, Overlay, Tree

_ABSENT = "/dev/null"
_REGULAR = "100644"
_MAKE_ONE = "Make it with `git diff --text`, and save its bytes as they are."


class Patched(NamedTuple):
    before: Tree
    after: Tree
    changes: list[FileChange]


class _Mismatch(Exception):
    """Carries the path of the file that the patch does not fit."""


def apply_patch(patch: str, tree: Tree, *, may_be_applied: bool) -> Patched:
    """The patch's two sides. A work tree may be either of them."""
    try:
        files = list(PatchSet(patch))
    except UnidiffParseError as error:
        raise SkillmendError(f"The patch cannot be read: {str(error).strip()}.", _MAKE_ONE) from error
    if patch.strip() and not files:
        raise SkillmendError("The file is not a unified diff.", _MAKE_ONE)
    changes = list({change.path: change for file in files for change in _changes(file)}.values())
    try:
        return Patched(tree, _applied(files, tree, forward=True), changes)
    except _Mismatch as mismatch:
        if may_be_applied:
            with contextlib.suppress(_Mismatch):
                return Patched(_applied(files[::-1], tree, forward=False), tree, changes)
        remedy = "Name the commit that it was made against with --base, and keep its line endings."
        raise SkillmendError(f"The patch does not fit {mismatch}.", remedy) from None


def _path(name: str) -> str | None:
    if name == _ABSENT:
        return None
    if name.startswith('"'):
        name = os.fsdecode(codecs.escape_decode(os.fsencode(name[1:-1]))[0])
    path = name[2:] if name[:2] in ("a/", "b/", "i/", "w/", "c/") else name
    if path.startswith("/") or ".." in path.split("/"):
        raise SkillmendError(f"The patch names {path}, outside the repository.", _MAKE_ONE)
    return path


def _changes(file: PatchedFile) -> list[FileChange]:
    old, new = _path(file.source_file), _path(file.target_file)
    old_mode, new_mode = file.source_mode or _REGULAR, file.target_mode or _REGULAR
    if old and old == new:
        return [FileChange(old, old_mode, new_mode)]
    removed = [FileChange(old, old_mode, None)] if old else []
    return [*removed, FileChange(new, None, new_mode)] if new else removed


def _applied(files: list[PatchedFile], tree: Tree, *, forward: bool) -> Tree:
    contents: dict[str, bytes | None] = {}
    result = Overlay(tree, contents)
    for file in files:
        source, target = (_path(file.source_file), _path(file.target_file))[:: 1 if forward else -1]
        # Only Markdown is ever read; of any other file it is enough to know that it changes.
        if not any(path and path.endswith(".md") for path in (source, target)):
            continue
        data = result.read(source) if source else b""
        if data is None or (not source and target and result.read(target) is not None):
            raise _Mismatch(source or target)
        if file.is_binary_file:
            raise SkillmendError(f"The patch hides the change to {target or source} as binary.", _MAKE_ONE)
        if source:
            contents[source] = None
        if target:
            contents[target] = _patched(data, file, forward=forward)
    return result


def _patched(data: bytes, file: PatchedFile, *, forward: bool) -> bytes:
    lines = io.BytesIO(data).readlines()
    for hunk in reversed(file):
        sides: dict[str, list[bytes]] = {"-": [], "+": []}
        marks = ""
        for line in hunk:
            if line.line_type == "\\":
                for mark in marks:
                    sides[mark][-1] = sides[mark][-1].removesuffix(b"\n")
                continue
            marks = {" ": "-+", "-": "-", "+": "+"}.get(line.line_type, "")
            for mark in marks:
                sides[mark].append(line.value.encode(errors="surrogateescape"))
        old, new, start = (
            (sides["-"], sides["+"], hunk.source_start)
            if forward
            else (sides["+"], sides["-"], hunk.target_start)
        )
        start -= bool(old)
        # As in git, a hunk with context before it and none after belongs at the end of the file.
        at_end = hunk[0].is_context and hunk[-1].line_type in ("+", "-", "\\")
        if lines[start : start + len(old)] != old or (at_end and start + len(old) != len(lines)):
            raise _Mismatch(_path(file.source_file))
        lines[start : start + len(old)] = new
    return b"".join(lines)
