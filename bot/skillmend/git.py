"""The git calls. Contents come from objects, so attributes and diff drivers cannot hide a change."""

import os
import re
import subprocess
import weakref
from functools import cached_property
from pathlib import Path

from skillmend.errors import SkillmendError
from skillmend.text import collapse
from skillmend.tree import Change, FileChange, FolderTree, Tree

_COMMAND = ("git", "--no-replace-objects", "--literal-pathspecs")
_DEFAULT_BASES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
_FULL_HISTORY = "Fetch the history: set `fetch-depth: 0` on actions/checkout, or run `git fetch --unshallow`."


class Git:
    def __init__(self, root: Path) -> None:
        self.root = root

    @classmethod
    def discover(cls, path: Path) -> "Git | None":
        path = path.resolve()
        return next((cls(folder) for folder in (path, *path.parents) if (folder / ".git").exists()), None)

    @classmethod
    def around(cls, path: Path) -> "Git":
        if git := cls.discover(path):
            return git
        raise SkillmendError(
            "This is not a git repository.", "Run the command in one; in a workflow, after actions/checkout."
        )

    def attempt(self, *args: str, input: bytes | None = None) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(
                [*_COMMAND, *args],
                cwd=self.root,
                input=input or b"",
                capture_output=True,
                check=False,
                env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},
            )
        except FileNotFoundError as error:
            raise SkillmendError("git is not installed.", "Install git 2.38 or later.") from error

    def run(self, *args: str, input: bytes | None = None) -> bytes:
        done = self.attempt(*args, input=input)
        if done.returncode:
            said = (done.stderr or done.stdout).decode(errors="replace")
            # git's advice runs to many lines; its verdict is the one that starts so.
            said = collapse(" ".join(re.findall(r"(?m)^fatal: (.*)", said)) or said).rstrip(".")
            raise SkillmendError(
                f"`git {args[0]}` failed: {said}.", "Put that right and run the command again."
            )
        return done.stdout

    def text(self, *args: str) -> str:
        return self.run(*args).decode(errors="replace").strip()

    def lookup(self, rev: str) -> str | None:
        """The commit that a revision names, if it is here."""
        done = self.attempt("rev-parse", "--quiet", "--verify", "--end-of-options", f"{rev}^{{commit}}")
        return None if done.returncode else done.stdout.decode().strip()

    def obtain(self, rev: str) -> str | None:
        """`lookup`, but a shallow checkout asks its origin for a branch or commit that it lacks."""
        found = self.lookup(rev)
        if not found and self._boundary() and self._fetch("--depth=50", rev.removeprefix("origin/")):
            return self.lookup("FETCH_HEAD")
        return found

    def parents(self, rev: str) -> list[str]:
        """As the commit records them, even where a shallow checkout cuts them off."""
        header = self.attempt("cat-file", "commit", rev).stdout.partition(b"\n\n")[0]
        return [line.split()[1].decode() for line in header.split(b"\n") if line.startswith(b"parent ")]

    def resolve(self, rev: str) -> str:
        """The commit that a revision names. A shallow checkout fetches one that it lacks."""
        if found := self.obtain(rev):
            return found
        if not self._boundary():
            self.run("rev-parse", "--git-dir")  # Reports a repository that git refuses to open.
            raise SkillmendError(
                f"There is no commit {rev!r} here.", "Check the name, and that it is committed or fetched."
            )
        if self._fetch("--unshallow") and (found := self.lookup(rev)):
            return found
        raise SkillmendError(f"This shallow checkout lacks {rev!r}, and could not fetch it.", _FULL_HISTORY)

    def default_base(self) -> str:
        if target := os.environ.get("GITHUB_BASE_REF"):
            return f"origin/{target}"
        if base := next(filter(self.lookup, _DEFAULT_BASES), None):
            return base
        raise SkillmendError("There is no main or master branch to compare with.", "Name one with --base.")

    def branch(self, rev: str = "HEAD") -> str:
        """The branch that a revision names, without its remote, or ""."""
        name = self.attempt("rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", rev)
        parts = name.stdout.decode(errors="replace").strip().split("/")
        return "/".join(parts[3:] if parts[1:2] == ["remotes"] else parts[2:])

    def merge_base(self, base: str, head: str) -> str:
        """Deepens a shallow checkout until it holds every commit that only one side has."""
        for deeper in ("--deepen=50", "--deepen=1000", "--unshallow", None):
            found = self.attempt("merge-base", base, head).stdout.decode().strip()
            boundary = self._boundary()
            if not boundary and not found:
                raise SkillmendError("The base and the head share no history.", "Check --base and --head.")
            if found and (
                not boundary or boundary.isdisjoint(self.text("rev-list", f"{base}...{head}").split())
            ):
                return found
            if not deeper or not self._fetch(deeper, base, head):
                break
        raise SkillmendError(
            "This shallow checkout lacks the merge base, and could not fetch it.", _FULL_HISTORY
        )

    def messages(self, base: str, head: str) -> list[str]:
        """Those of the head's own commits, merges aside."""
        log = self.text("rev-list", "--no-merges", "--no-commit-header", "--format=%B%x00", head, f"^{base}")
        return log.split("\0")[:-1]

    def merged(self, base: str, head: str) -> str | None:
        """The tree that a merge would give, or None if it conflicts."""
        done = self.attempt("merge-tree", "--write-tree", base, head)
        if done.returncode > 1:
            raise SkillmendError("git could not work out the merge result.", "Install git 2.38 or later.")
        return None if done.returncode else done.stdout.decode().strip()

    def changes(self, before: str, after: str) -> list[FileChange]:
        """A rename shows as a removal and an addition."""
        raw = self.run("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", before, after)
        fields = [os.fsdecode(field) for field in raw.split(b"\0")]
        return [
            FileChange(path, *(None if mode == "000000" else mode for mode in status[1:].split()[:2]))
            for status, path in zip(fields[::2], fields[1::2], strict=False)
        ]

    def tree(self, rev: str) -> Tree:
        return _CommitTree(self, rev)

    def work_tree(self) -> FolderTree:
        return _WorkTree(self)

    def require_clean(self, paths: list[str]) -> None:
        if paths and (status := self.text("status", "--porcelain", "--ignored", "--", *paths)):
            raise SkillmendError(
                f"The files to edit have uncommitted changes: {collapse(status)}.",
                "Commit or stash them first, so that the signal's commit holds nothing else.",
            )

    def commit(self, change: Change) -> str:
        """Commit the change alone, whatever else is staged. If git refuses, the files are put back."""
        paths = list(change.files)
        self.require_clean(paths)
        self.work_tree().write(change.files)
        try:
            self.run("commit", "--quiet", "--only", "--file=-", "--", *paths, input=change.message.encode())
        except SkillmendError:
            self.work_tree().write(change.before)
            raise
        return self.text("rev-parse", "HEAD")

    def blob(self, name: str) -> bytes | None:
        """The blob `rev:path`, through one long-lived process."""
        if "\n" in name or name.endswith("\r"):
            raise SkillmendError(
                f"The path {name.partition(':')[2]!r} holds a line break.", "Rename the file."
            )
        requests, answers = self._objects.stdin, self._objects.stdout
        assert requests
        assert answers
        requests.write(os.fsencode(name) + b"\n")
        requests.flush()
        header = answers.readline()
        if header.endswith(b" missing\n"):
            return None
        if not header:
            raise SkillmendError(f"git could not read {name}.", "Check the repository with `git fsck`.")
        fields = header.split()
        content = answers.read(int(fields[2]) + 1)[:-1] if len(fields) == 3 else None
        return content if fields[1] == b"blob" else None

    @cached_property
    def _objects(self) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        process = subprocess.Popen([*_COMMAND, "cat-file", "--batch"], cwd=self.root, stdin=pipe, stdout=pipe)
        weakref.finalize(self, process.communicate)
        return process

    def _boundary(self) -> set[str]:
        """The commits whose parents a shallow checkout lacks."""
        folder = self.root / ".git"
        if not folder.is_dir():
            folder = self.root / self.text("rev-parse", "--git-common-dir")
        shallow = folder / "shallow"
        return set(shallow.read_text().split()) if shallow.exists() else set()

    def _fetch(self, depth: str, *revs: str) -> bool:
        return (
            self.attempt(
                "fetch", "--quiet", "--no-tags", depth, "--end-of-options", "origin", *revs
            ).returncode
            == 0
        )


class _CommitTree:
    def __init__(self, git: Git, rev: str) -> None:
        self._git = git
        self._rev = rev

    def read(self, path: str) -> bytes | None:
        return self._git.blob(f"{self._rev}:{path}")

    def files(self, folder: str) -> list[str]:
        entries = self._git.run("ls-tree", "-r", "-z", self._rev, "--", folder or ".").split(b"\0")
        return sorted(os.fsdecode(entry.partition(b"\t")[2]) for entry in entries if entry.startswith(b"100"))


class _WorkTree(FolderTree):
    """Lists through git, which leaves out ignored copies and needs no walk of build output."""

    def __init__(self, git: Git) -> None:
        super().__init__(git.root)
        self._git = git

    def files(self, folder: str) -> list[str]:
        listed = self._git.run(
            "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", folder or "."
        )
        paths = {os.fsdecode(path) for path in listed.split(b"\0") if path}
        # Only Markdown is ever edited, so only it is worth a system call.
        return sorted(path for path in paths if not path.endswith(".md") or self.is_regular(path))
