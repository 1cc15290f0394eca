import os

import pytest

from skillmend.errors import SkillmendError
from skillmend.git import Git
from skillmend.tree import Change, FileChange


@pytest.fixture
def git(repo):
    return Git(repo.root)


def test_a_commits_tree_gives_exact_bytes_and_lists_regular_files(repo, git):
    files = {"a b/é*.md": b"one\r\n\0", "a b/empty": b"", "c": b"two"}
    (repo.root / "link").symlink_to("c")
    tree = git.tree(repo.commit("Add", files))
    assert {path: tree.read(path) for path in tree.files("")} == files
    assert tree.files("a b") == ["a b/empty", "a b/é*.md"]
    assert [tree.read(path) for path in ("a b", "absent", "c/d", "c")] == [None, None, None, b"two"]


def test_a_path_with_a_line_break_is_refused(repo, git):
    with pytest.raises(SkillmendError, match="line break"):
        git.tree(repo.commit("Add")).read("a\nb.md")


def test_changes_show_modes_renames_and_names_in_any_encoding(repo, git):
    before = repo.commit("Add", {"old": "text", "run": ""})
    odd = os.fsdecode(b"\xff.md")
    repo.git("mv", "old", odd)
    (repo.root / "run").chmod(0o755)
    after = repo.commit("Change")
    assert git.changes(before, after) == [
        FileChange("old", "100644", None),
        FileChange("run", "100644", "100755"),
        FileChange(odd, None, "100644"),
    ]
    assert git.tree(after).read(odd) == b"text"


def test_a_replace_ref_cannot_stand_in_for_a_commit(repo, git):
    first, second = repo.commit("One", {"a": "1"}), repo.commit("Two", {"a": "2"})
    repo.git("replace", second, first)
    assert git.tree(second).read("a") == b"2"


def test_messages_are_those_of_the_heads_own_commits(repo, git):
    repo.commit("Root")
    repo.git("branch", "work")
    repo.commit("Theirs")
    repo.git("switch", "work")
    repo.commit("Ours\n\nBody")
    repo.git("merge", "--no-edit", "main")
    assert [message.strip() for message in git.messages("main", "work")] == ["Ours\n\nBody"]
    assert git.parents("work")[1] == git.merge_base("main", "work") == git.resolve("main")


def test_unrelated_histories_are_an_error(repo, git):
    first = repo.commit("One")
    repo.git("switch", "--orphan", "other")
    with pytest.raises(SkillmendError, match="share no history"):
        git.merge_base(first, repo.commit("Two"))


def test_a_branch_is_named_without_its_remote(repo, git):
    commit = repo.commit("One")
    repo.git("update-ref", "refs/remotes/origin/a/b", commit)
    assert [git.branch(rev) for rev in ("HEAD", "origin/a/b", commit)] == ["main", "a/b", ""]


def test_the_default_base_is_the_pull_requests_then_the_origins_then_main(repo, git, monkeypatch):
    with pytest.raises(SkillmendError, match="--base"):
        git.default_base()
    repo.commit("One")
    assert git.default_base() == "main"
    repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
    assert git.default_base() == "origin/main"
    monkeypatch.setenv("GITHUB_BASE_REF", "next")
    assert git.default_base() == "origin/next"


def test_a_revision_is_never_read_as_an_option(repo, git):
    repo.commit("One")
    with pytest.raises(SkillmendError, match="no commit '--all'"):
        git.resolve("--all")


def test_the_work_tree_leaves_out_ignored_deleted_and_linked_markdown(repo, git):
    repo.commit("Add", {".gitignore": "build/\n", "gone.md": "", "build/a.md": ""})
    (repo.root / "gone.md").unlink()
    repo.write("new.md", "")
    (repo.root / "link.md").symlink_to("new.md")
    assert git.work_tree().files("") == [".gitignore", "new.md"]


CHANGE = Change({"a.md": b"old"}, {"a.md": b"new"}, "Edit")


def test_a_commit_holds_the_change_alone(repo, git):
    before = repo.commit("Add", {"a.md": "old"})
    repo.write("staged", "")
    repo.git("add", "staged")
    assert git.changes(before, git.commit(CHANGE)) == [FileChange("a.md")]
    assert repo.git("status", "--short") == "A  staged"


def test_a_commit_never_overwrites_uncommitted_work(repo, git):
    repo.commit("Add", {"a.md": "old"})
    repo.write("a.md", "mine")
    with pytest.raises(SkillmendError, match="uncommitted"):
        git.commit(CHANGE)
    assert repo.read("a.md") == "mine"


def test_a_refused_commit_puts_the_files_back(repo, git):
    repo.commit("Add", {"a.md": "old"})
    repo.write(".git/hooks/pre-commit", "#!/bin/sh\necho Not today; exit 1\n")
    (repo.root / ".git/hooks/pre-commit").chmod(0o755)
    with pytest.raises(SkillmendError, match="Not today"):
        git.commit(CHANGE)
    assert repo.git("status", "--short") == ""
