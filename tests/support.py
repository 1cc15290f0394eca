"""Builders shared by the tests."""

import subprocess

from skillmend.skill.catalog import Skill
from skillmend.tree import Overlay


class _Empty:
    def read(self, path):
        return None

    def files(self, folder):
        return []


def _bytes(content):
    return content.encode() if isinstance(content, str) else content


def tree_of(files):
    return Overlay(_Empty(), {path: _bytes(content) for path, content in files.items()})


def skill_of(markdown, name="demo", files=None):
    folder = f"skills/{name}"
    contents = {"SKILL.md": markdown, **(files or {})}
    return Skill(tree_of({f"{folder}/{file}": content for file, content in contents.items()}), folder)


class Repo:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)
        self.git("init", "--quiet", "--initial-branch=main")
        self.git("config", "user.name", "Test")
        self.git("config", "user.email", "test@example.com")

    def git(self, *args):
        done = subprocess.run(["git", *args], cwd=self.root, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, path, content):
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(_bytes(content))

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def commit(self, message, files=None):
        for path, content in (files or {}).items():
            self.write(path, content)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)
        return self.git("rev-parse", "HEAD")
