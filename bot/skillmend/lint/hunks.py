"""Applying one file's hunks to its bytes, in either direction, as `git apply` would."""

import io
from collections.abc import Iterator

from unidiff.patch import Hunk, PatchedFile

_SIDES = {" ": "-+", "-": "-", "+": "+"}


def apply_hunks(data: bytes, file: PatchedFile, *, forward: bool) -> tuple[bytes, int] | None:
    """The result, and by how many lines the hunks had moved. None if one fits nowhere."""
    lines = io.BytesIO(data).readlines()
    # With core.autocrlf, the work tree has CRLF where git's patch has LF.
    is_converted = 0 < data.count(b"\n") == data.count(b"\r\n") and "\r" not in str(file)
    result: list[bytes] = []
    done = offset = drift = 0
    for hunk in file:
        old, new = _sides(hunk, b"\r\n" if is_converted else b"\n")[:: 1 if forward else -1]
        stated = (hunk.source_start if forward else hunk.target_start) - bool(old)
        places = _places(hunk, stated + offset, range(done, len(lines) - len(old) + 1))
        start = next((at for at in places if lines[at : at + len(old)] == old), None)
        if start is None:
            return None
        result += lines[done:start] + new
        done, offset = start + len(old), start - stated
        drift += abs(offset)
    return b"".join(result + lines[done:]), drift


def _sides(hunk: Hunk, newline: bytes) -> tuple[list[bytes], list[bytes]]:
    sides: dict[str, list[bytes]] = {"-": [], "+": []}
    marks = ""
    for line in hunk:
        if line.line_type == "\\":
            for mark in marks:
                sides[mark][-1] = sides[mark][-1].removesuffix(newline)
        marks = _SIDES.get(line.line_type, "")
        for mark in marks:
            sides[mark].append(line.value.encode(errors="surrogateescape").replace(b"\n", newline))
    return sides["-"], sides["+"]


def _places(hunk: Hunk, expected: int, room: range) -> Iterator[int]:
    """Where the hunk may start, nearest first. Only context lets it move."""
    marks = "".join(line.line_type for line in hunk).replace("\\", "")
    if marks.startswith(" ") and not marks.endswith(" "):
        room = room[-1:]  # No context follows, so the file ends here.
    if expected in room:
        yield expected
    if " " in marks:
        yield from sorted(room, key=lambda at: abs(at - expected))
