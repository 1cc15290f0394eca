"""Lists files without reading them, then reads each within the limits."""

import io
import os
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from skillmend.errors import SkillmendError
from skillmend.run import limits

_LITTER = ("__MACOSX", ".DS_Store", "Thumbs.db", ".git", "node_modules", ".venv", "__pycache__")

GZIP = b"\x1f\x8b"
ZIP = (b"PK\x03\x04", b"PK\x05\x06")
TAR_HEADER_BYTES = 512


class File(NamedTuple):
    path: str
    """Places the file among its neighbours."""
    name: str
    """What a person calls it."""
    open: Callable[[], IO[bytes]]
    size: int = 0
    chosen: bool = False
    """The user named this very file, so it has to be a run."""


class Allowance:
    """What is left of the limits that an archive shares with the archives inside it."""

    def __init__(self) -> None:
        self._bytes = self._members = 0

    def spend(self, size: int) -> None:
        self._bytes += size
        self._members += 1
        limits.check_size("The archive's unpacked size", self._bytes, limits.UNPACKED_BYTES)
        limits.check_count("The folder or archive", self._members, limits.MEMBERS, "files")


def file_at(path: Path, name: str, *, chosen: bool = False) -> File:
    size = path.stat().st_size if path.is_file() else 0
    if path.suffix == ".db" and Path(f"{path}-wal").is_file():
        return File(path.absolute().as_posix(), name, partial(_snapshot, path), 0, chosen)
    return File(path.absolute().as_posix(), name, lambda: path.open("rb"), size, chosen)


def _snapshot(path: Path) -> IO[bytes]:
    """A database that is in use keeps its newest rows in a second file, which only SQLite can merge."""
    import sqlite3

    limits.check_size("The file", path.stat().st_size, limits.FILE_BYTES)
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            return io.BytesIO(database.serialize())
    except sqlite3.Error as error:
        raise OSError(0, str(error)) from error


def walk(folder: Path) -> list[File]:
    """Links are not followed: one in a downloaded artifact could point at any file of the runner."""
    files, allowance = [], Allowance()
    for root, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in _LITTER)
        for path in (Path(root, name) for name in sorted(names) if not is_litter(name)):
            if path.is_file() and not path.is_symlink():
                allowance.spend(0)
                files.append(file_at(path, path.relative_to(folder).as_posix()))
    return files


def is_litter(path: str) -> bool:
    return any(part in _LITTER or part.startswith("._") for part in path.split("/"))


def read_file(file: File, size: int | None = None) -> bytes:
    """The file's bytes, or the first `size` of them."""
    limits.check_size("The file", file.size, limits.FILE_BYTES)
    try:
        with file.open() as stream:
            if size or file.size:
                return stream.read(size or file.size)
            return drain(stream)
    except OSError as error:
        raise cannot_read(error) from error


def cannot_read(error: OSError) -> SkillmendError:
    return SkillmendError(f"The file cannot be read ({error.strerror}).", "Check its path and permissions.")


def drain(stream: IO[bytes] | io.BufferedIOBase) -> bytes:
    """Read a stream of unknown length, stopping at the limit."""
    buffer = io.BytesIO()
    while chunk := stream.read(limits.MIB):
        limits.check_size("The unpacked file", buffer.tell() + len(chunk), limits.FILE_BYTES)
        buffer.write(chunk)
    return buffer.getvalue()


def is_tar(data: bytes) -> bool:
    return data[257:262] == b"ustar" and b"\0" in data[:257]


def is_archive(data: bytes) -> bool:
    return data.startswith((GZIP, *ZIP)) or is_tar(data)
