"""Lists the members of zip, tar and gzip archives, within the limits. Nothing is unpacked to disk."""

import gzip
import io
import lzma
import posixpath
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from skillmend.errors import SkillmendError
from skillmend.run import limits
from skillmend.run.files import GZIP, TAR_HEADER_BYTES, ZIP, Allowance, File, drain, is_litter, is_tar

_ZIP_ENTRY = b"PK\x01\x02"
_DAMAGE = (
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
    struct.error,
    EOFError,
    OSError,
    OverflowError,
    ValueError,
    RuntimeError,  # zipfile's answer to a password, or to a method that it lacks.
)


class _BoundedHeader(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        """tarfile's hook for subclasses. It would read an extended header whole, whatever size it claims."""
        if not self.isfile():
            limits.check_size("A header in the archive", self.size, 2 * limits.MIB)
        member: tarfile.TarInfo = super()._proc_member(archive)  # type: ignore[misc]
        return member


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise SkillmendError(
            "The archive is damaged, cut short or encrypted.", "Pack it again as a plain .zip, .tgz or .gz."
        ) from error


def unpack(file: File, data: bytes, allowance: Allowance) -> list[File]:
    """The members of a zip or tar archive, or the one file in a gzip stream."""
    with _unpacking():
        if data.startswith(ZIP):
            members = list(_zip_members(data, allowance))
        else:
            stream = gzip.GzipFile(fileobj=io.BytesIO(data)) if data.startswith(GZIP) else io.BytesIO(data)
            start = stream.read(TAR_HEADER_BYTES)
            stream.seek(0)
            if not is_tar(start):
                content = drain(stream)
                allowance.spend(len(content))
                return [file._replace(open=partial(io.BytesIO, content), size=len(content))]
            members = list(_tar_members(stream, allowance))
    members = sorted((member for member in members if not is_litter(member.path)), key=lambda m: m.path)
    chosen = file.chosen and len(members) == 1
    return [member._replace(name=f"{file.name}/{member.path}", chosen=chosen) for member in members]


def _member(path: str, size: int, read: Callable[[], bytes], allowance: Allowance) -> File:
    allowance.spend(size)
    return File(posixpath.normpath(path.replace("\\", "/")), path, lambda: io.BytesIO(read()), size)


def _zip_members(data: bytes, allowance: Allowance) -> Iterator[File]:
    # Opening an archive builds its whole index, folders included, so the entries are counted first.
    limits.check_count("The archive", data.count(_ZIP_ENTRY) // 2, limits.MEMBERS, "files")
    archive = zipfile.ZipFile(io.BytesIO(data))

    def read(info: zipfile.ZipInfo) -> bytes:
        with _unpacking():
            # zipfile bounds its output only for these two methods.
            if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise NotImplementedError
            with archive.open(info) as stream:
                return drain(stream)

    for info in archive.infolist():
        if not info.filename.endswith("/"):
            yield _member(info.filename, info.file_size, partial(read, info), allowance)


def _tar_members(stream: io.BufferedIOBase, allowance: Allowance) -> Iterator[File]:
    """A tar stream reads only forwards, so each member is kept, compressed, until its turn."""
    with tarfile.open(fileobj=stream, mode="r:", tarinfo=_BoundedHeader) as archive:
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
    return zlib.decompress(b"".join(chunks), bufsize=size + 1)
