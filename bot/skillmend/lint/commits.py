"""Linting commits: the merge base against the head, under the base's settings."""

from collections.abc import Sequence
from typing import NamedTuple

from skillmend.config import settings_of
from skillmend.git import Git
from skillmend.lint import Violation, declared_kind, lint
from skillmend.signal import Declaration, Kind, declared_by_commit
from skillmend.skill.catalog import skill_around
from skillmend.tree import FileChange, Tree


class Outcome(NamedTuple):
    kind: Kind | None
    changed_files: int
    violations: list[Violation]


def lint_trees(
    before: Tree, after: Tree, changes: Sequence[FileChange], declarations: Sequence[Declaration], base: Tree
) -> Outcome:
    kind, found = declared_kind(declarations)
    if changes:
        found = [fault._replace(file=changes[0].path, line=1) for fault in found]
    # Settings that are broken in the base must not block their own repair, or work outside the skills.
    if kind or _touches_a_skill(changes, after):
        found += lint(before, after, changes, kind, settings_of(base))
    return Outcome(kind, len(changes), found)


def lint_commits(git: Git, base: str, head: str, declarations: Sequence[Declaration] | None) -> Outcome:
    """Both revisions are commit ids. With `declarations` None, as for a merge queue, no trailer counts."""
    fork = git.merge_base(base, head)
    if declarations is not None:
        trailers = (declared_by_commit(message) for message in git.messages(base, head))
        declarations = [*declarations, *(declared for some in trailers for declared in some)]
    changes = git.changes(fork, head)
    outcome = lint_trees(git.tree(fork), git.tree(head), changes, declarations or [], git.tree(base))
    if fork != base and not outcome.violations and _touches_a_skill(changes, git.tree(head)):
        return outcome._replace(violations=_merge_faults(git, base, head))
    return outcome


def lint_staged(git: Git, declarations: Sequence[Declaration]) -> Outcome:
    head = git.lookup("HEAD") or git.run("mktree").decode().strip()
    index = git.text("write-tree")
    return lint_trees(git.tree(head), git.tree(index), git.changes(head, index), declarations, git.tree(head))


def _touches_a_skill(changes: Sequence[FileChange], tree: Tree) -> bool:
    return any(change.path.endswith(".md") and skill_around(change.path, tree) for change in changes)


def _merge_faults(git: Git, base: str, head: str) -> list[Violation]:
    """Two sound changes can merge into a stale quote or one reminder too many. A conflict blocks anyway."""
    merged = git.merged(base, head)
    if not merged:
        return []
    found = lint_trees(
        git.tree(base), git.tree(merged), git.changes(base, merged), [], git.tree(base)
    ).violations
    return [fault._replace(message=f"Once merged with the base: {fault.message}") for fault in found]
