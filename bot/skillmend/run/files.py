"""Lists the files in folders and archives without reading them. Nothing is unpacked to disk."""

import io
import os
import posixpath
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from skillmend.errors import SkillmendError
from skillmend.run import limits

_LITTER = ("__MACOSX", ".DS_Store", "Thumbs.db", ".git", "node_modules", ".venv", "__pycache__")
_GZIP, _ZIP = b"\x1f\x8b", (b"PK\x03\x04", b"PK\x05\x06")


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
        if self._members > limits.MEMBERS:
            raise limits.exceeded("The folder or archive", f"{limits.MEMBERS:,} files")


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
        for path in (Path(root, name) for name in sorted(names) if not _is_litter(name)):
            if path.is_file() and not path.is_symlink():
                allowance.spend(0)
                files.append(file_at(path, path.relative_to(folder).as_posix()))
    return files


def _is_litter(path: str) -> bool:
    return any(part in _LITTER or part.startswith("._") for part in path.split("/"))


@contextmanager
def _unpacking() -> Iterator[None]:
    import lzma
    import struct
    import tarfile
    import zipfile
    import zlib

    damaged = (
        zipfile.BadZipFile,
        tarfile.TarError,
        zlib.error,
        lzma.LZMAError,
        struct.error,
        EOFError,
        OSError,
    )
    try:
        yield
    # zipfile raises RuntimeError for a password, and its subclass for a method that it lacks.
    except (*damaged, RuntimeError, ValueError, OverflowError) as error:
        raise SkillmendError(
            "The archive is damaged, cut short or encrypted.", "Pack it again as a plain .zip, .tgz or .gz."
        ) from error


def read_file(file: File, size: int | None = None) -> bytes:
    """The file's bytes, or the first `size` of them."""
    limits.check_size("The file", file.size, limits.FILE_BYTES)
    try:
        with file.open() as stream:
            if size or file.size:
                return stream.read(size or file.size)
            return _drain(stream)
    except OSError as error:
        raise cannot_read(error) from error


def cannot_read(error: OSError) -> SkillmendError:
    return SkillmendError(f"The file cannot be read ({error.strerror}).", "Check its path and permissions.")


def _drain(stream: IO[bytes] | io.BufferedIOBase) -> bytes:
    """Read a stream of unknown length, stopping at the limit."""
    buffer = io.BytesIO()
    while chunk := stream.read(limits.MIB):
        limits.check_size("The unpacked file", buffer.tell() + len(chunk), limits.FILE_BYTES)
        buffer.write(chunk)
    return buffer.getvalue()


def is_archive(data: bytes) -> bool:
    return data.startswith((_GZIP, *_ZIP)) or (data[257:262] == b"ustar" and b"\0" in data[:257])


def unpack(file: File, data: bytes, allowance: Allowance) -> list[File]:
    """The members of a zip or tar archive, or the one file in a gzip stream."""
    import gzip

    class Bounded(gzip.GzipFile):
        def read(self, size: int | None = -1) -> bytes:
            # tarfile reads an extended header whole, however large it claims to be.
            limits.check_size("A header in the archive", size or 0, 2 * limits.MIB)
            return super().read(size)

    with _unpacking():
        if data.startswith(_ZIP):
            members = list(_zip_members(data, allowance))
        else:
            stream = Bounded(fileobj=io.BytesIO(data)) if data.startswith(_GZIP) else io.BytesIO(data)
            is_tar = stream.read(262)[257:] == b"ustar"
            stream.seek(0)
            if not is_tar:
                content = _drain(stream)
                allowance.spend(len(content))
                return [file._replace(open=partial(io.BytesIO, content), size=len(content))]
            members = list(_tar_members(stream, allowance))
    members = sorted((member for member in members if not _is_litter(member.path)), key=lambda m: m.path)
    return [
        m._replace(name=f"{file.name}/{m.path}", chosen=file.chosen and len(members) == 1) for m in members
    ]


def _member(path: str, size: int, read: Callable[[], bytes], allowance: Allowance) -> File:
    allowance.spend(size)
    return File(posixpath.normpath(path.replace("\\", "/")), path, lambda: io.BytesIO(read()), size)


def _zip_members(data: bytes, allowance: Allowance) -> Iterator[File]:
    import zipfile

    if data.count(b"PK\x01\x02") > 2 * limits.MEMBERS:
        raise limits.exceeded("The folder or archive", f"{limits.MEMBERS:,} files")
    archive = zipfile.ZipFile(io.BytesIO(data))

    def read(info: zipfile.ZipInfo) -> bytes:
        with _unpacking():
            # zipfile bounds its output only for these two methods.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise NotImplementedError
            with archive.open(info) as stream:
                return _drain(stream)

    for info in archive.infolist():
        if not info.filename.endswith("/"):
            yield _member(info.filename, info.file_size, partial(read, info), allowance)


def _tar_members(stream: io.BufferedIOBase, allowance: Allowance) -> Iterator[File]:
    """A tar stream reads only forwards, so each member is kept, compressed, until its turn."""
    import tarfile
    import zlib

    with tarfile.open(fileobj=stream, mode="r:") as archive:
        for info in archive:
            limits.check_size("A file in the archive", info.size, limits.FILE_BYTES)
            if info.isfile() and (content := archive.extractfile(info)):
                packer, chunks = zlib.compressobj(1), list[bytes]()
                member = _member(info.name, info.size, partial(_inflate, chunks, info.size), allowance)
                chunks += map(packer.compress, iter(partial(content.read, limits.MIB), b""))
                chunks.append(packer.flush())
                yield member
            else:
                allowance.spend(info.size)


def _inflate(chunks: list[bytes], size: int) -> bytes:
    import zlib

    return zlib.decompress(b"".join(chunks), bufsize=size + 1)
