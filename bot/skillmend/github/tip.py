"""The default branch as it is now, which may be ahead of the checkout."""

import hashlib
from contextlib import suppress
from functools import cached_property

from skillmend.git import Git
from skillmend.github.client import Client, Refused
from skillmend.github.git_data import (
    REGULAR_FILE,
    Commit,
    File,
    list_files,
    read_blob,
    read_branch,
    read_commit,
    read_file,
)
from skillmend.tree import Tree, is_under


class Tip:
    """A `Tree` that asks GitHub only for what the checkout lacks, and for nothing until it is used."""

    def __init__(self, client: Client, git: Git | None, checkout: Tree | None) -> None:
        self._client = client
        self._git = git
        self._checkout = checkout
        self._fetched: dict[str, bytes | None] = {}

    @property
    def commit(self) -> str:
        return self._head.sha

    @cached_property
    def tree(self) -> str:
        if self._local:
            return self._local.text("rev-parse", f"{self.commit}^{{tree}}")
        return self._head.tree.sha or read_commit(self._client, self.commit).tree.sha

    def read(self, path: str) -> bytes | None:
        if self._local:
            return self._local.tree(self.commit).read(path)
        if path not in self._fetched:
            self._fetched[path] = self._fetch(path)
        return self._fetched[path]

    def files(self, folder: str) -> list[str]:
        if self._local:
            return self._local.tree(self.commit).files(folder)
        if self._listing is None:
            return self._checkout.files(folder) if self._checkout else []
        return sorted(path for path in self._listing if is_under(path, folder))

    def mode(self, path: str) -> str:
        if self._local:
            return self._local.text("ls-tree", self.commit, "--", path)[: len(REGULAR_FILE)]
        return self._listing[path].mode if self._listing else REGULAR_FILE

    def _fetch(self, path: str) -> bytes | None:
        if self._listing is not None:
            if path not in self._listing:
                return None
            sha = self._listing[path].sha
            nearby = self._checkout.read(path) if self._checkout else None
            if nearby is not None and _blob_id(nearby) == sha:
                return nearby
            with suppress(Refused):
                return read_blob(self._client, sha)
        return read_file(self._client, self.commit, path)

    @cached_property
    def _head(self) -> Commit:
        return read_branch(self._client, self._client.default_branch)

    @cached_property
    def _local(self) -> Git | None:
        return self._git if self._git and self._git.lookup(self.commit) else None

    @cached_property
    def _listing(self) -> dict[str, File] | None:
        """None from a server that lists no trees. Each file is then asked for by its path."""
        try:
            return list_files(self._client, self.tree)
        except Refused:
            return None


def _blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()
