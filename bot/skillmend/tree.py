"""Read-only views of a repository's files, and a change to them."""

import contextlib
import os
import stat
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, Protocol

from skillmend.errors import SkillmendError

SKILL_FILES = ("SKILL.md", "skill.md")
_FOREIGN_FOLDERS = {".git", ".venv", "venv", "node_modules", "__pycache__", ".tox"}


class Tree(Protocol):
    """Paths are POSIX and relative to the root, which is ""."""

    def read(self, path: str) -> bytes | None:
        """The file's bytes, or None when there is no such file."""

    def files(self, folder: str) -> list[str]:
        """The paths of the regular files at any depth under the folder, sorted."""


class FolderTree:
    """Files on disk. Links are not listed, so a mirrored skill counts once and no edit leaves the root."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def read(self, path: str) -> bytes | None:
        try:
            with open(f"{self.root}/{path}", "rb") as file:  # noqa: PTH123 (a Path costs more than the read)
                return file.read()
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None
        except OSError as error:
            raise SkillmendError(
                f"Cannot read {path}: {error.strerror}.", "Check its permissions."
            ) from error

    def files(self, folder: str) -> list[str]:
        return sorted(self._walk(f"{folder}/" if folder else ""))

    def is_regular(self, path: str) -> bool:
        try:
            return stat.S_ISREG(os.lstat(f"{self.root}/{path}").st_mode)
        except OSError:
            return False

    def write(self, files: Mapping[str, bytes]) -> None:
        """Each file is swapped in whole, so a full disk cannot leave half a skill."""
        for path, content in files.items():
            target = self.root / path
            draft = target.with_name(f".{target.name}.skillmend")
            try:
                draft.write_bytes(content)
                draft.chmod(target.stat().st_mode)
                draft.replace(target)
            except OSError as error:
                with contextlib.suppress(OSError):
                    draft.unlink()
                raise SkillmendError(
                    f"Cannot write {path}: {error.strerror}.", "Check its folder."
                ) from error

    def _walk(self, prefix: str) -> Iterator[str]:
        try:
            entries = list(os.scandir(f"{self.root}/{prefix}"))
        except OSError:
            return
        for entry in entries:
            if entry.is_file(follow_symlinks=False):
                yield prefix + entry.name
            elif entry.is_dir(follow_symlinks=False) and entry.name not in _FOREIGN_FOLDERS:
                yield from self._walk(f"{prefix}{entry.name}/")


class Overlay:
    """A tree with some files replaced, or removed (None)."""

    def __init__(self, base: Tree, replaced: Mapping[str, bytes | None]) -> None:
        self._base = base
        self._replaced = replaced

    def read(self, path: str) -> bytes | None:
        return self._replaced[path] if path in self._replaced else self._base.read(path)

    def files(self, folder: str) -> list[str]:
        paths = {*self._base.files(folder), *(path for path in self._replaced if is_under(path, folder))}
        return sorted(path for path in paths if self._replaced.get(path, b"") is not None)


class FileChange(NamedTuple):
    """A path that differs between two trees, with git's modes. None: the file is absent on that side."""

    path: str
    old_mode: str | None = "100644"
    new_mode: str | None = "100644"


class Change(NamedTuple):
    """New contents for some files, and the message of the commit that makes them so."""

    before: Mapping[str, bytes]
    files: Mapping[str, bytes]
    message: str

    @property
    def diff(self) -> str:
        """A patch that `git apply` takes."""
        return "".join(_diff(path, self.before[path], after) for path, after in self.files.items())


def is_under(path: str, folder: str) -> bool:
    return not folder or path.startswith(f"{folder}/")


def _diff(path: str, before: bytes, after: bytes) -> str:
    import difflib
    import io

    # StringIO splits at "\n" alone, as git does; `splitlines` would split at more.
    old, new = (list(io.StringIO(side.decode(), newline="\n")) for side in (before, after))
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
        for line in difflib.unified_diff(old, new, f"a/{path}", f"b/{path}")
    )
