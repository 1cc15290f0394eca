"""The default branch as it is now, which may be ahead of the checkout."""

import base64
import hashlib
from functools import cached_property
from typing import NamedTuple

from github.Commit import Commit

from skillmend.errors import SkillmendError
from skillmend.git import Git
from skillmend.github.client import Client, explained
from skillmend.github.refs import REGULAR_FILE
from skillmend.tree import Tree, is_under


class _Entry(NamedTuple):
    mode: str
    sha: str


class Tip:
    """A `Tree` that asks GitHub only for what the checkout lacks, and for nothing until it is used."""

    def __init__(self, client: Client, git: Git | None, checkout: Tree | None) -> None:
        self._client = client
        self._git = git
        self._checkout = checkout
        self._downloaded: dict[str, bytes] = {}

    @property
    def commit(self) -> str:
        return self._head.sha

    @property
    def tree(self) -> str:
        if self._local:
            return self._local.text("rev-parse", f"{self.commit}^{{tree}}")
        return self._head.commit.tree.sha

    def read(self, path: str) -> bytes | None:
        if self._local:
            return self._local.tree(self.commit).read(path)
        if path not in self._listing:
            return None
        sha = self._listing[path].sha
        nearby = self._checkout.read(path) if self._checkout else None
        if nearby is not None and _blob_id(nearby) == sha:
            return nearby
        if sha not in self._downloaded:
            with explained(f"read {path}", "contents: read"):
                self._downloaded[sha] = base64.b64decode(self._client.repo.get_git_blob(sha).content)
        return self._downloaded[sha]

    def files(self, folder: str) -> list[str]:
        if self._local:
            return self._local.tree(self.commit).files(folder)
        return sorted(path for path in self._listing if is_under(path, folder))

    def mode(self, path: str) -> str:
        if self._local:
            return self._local.text("ls-tree", self.commit, "--", path)[: len(REGULAR_FILE)]
        return self._listing[path].mode

    @cached_property
    def _head(self) -> Commit:
        with explained("read the default branch", "contents: read"):
            return self._client.repo.get_branch(self._client.default_branch).commit

    @cached_property
    def _local(self) -> Git | None:
        return self._git if self._git and self._git.lookup(self.commit) else None

    @cached_property
    def _listing(self) -> dict[str, _Entry]:
        with explained("list the default branch", "contents: read"):
            listed = self._client.repo.get_git_tree(self.tree, recursive=True)
        if listed.truncated:
            raise SkillmendError(
                "The checkout is behind the default branch, which is too large to list through the API.",
                "Run it again from a checkout of the newest commit.",
            )
        return {one.path: _Entry(one.mode, one.sha) for one in listed.tree if one.mode.startswith("100")}


def _blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()
