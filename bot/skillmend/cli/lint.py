"""`skillmend lint`: the required check."""

import os
from pathlib import Path
from typing import Any, BinaryIO

import click

from skillmend.cli.event import pull_request_base, read_event
from skillmend.cli.options import choose_one, json_option
from skillmend.cli.output import print_json, progress
from skillmend.cli.violations import as_json_object, print_outcome, tell_actions
from skillmend.errors import SkillmendError
from skillmend.git import Git
from skillmend.lint.commits import Outcome, lint_commits, lint_staged, lint_trees
from skillmend.signal import (
    Declaration,
    Kind,
    declared_by_body,
    declared_by_branch,
    declared_by_commit,
    declared_by_labels,
)
from skillmend.tree import FolderTree


@click.command("lint")
@click.option(
    "--base", metavar="REV", help="The branch to merge into. Default: the pull request's, else main."
)
@click.option("--head", metavar="REV", help="The change. Default: HEAD.")
@click.option(
    "--diff", "patch", type=click.File("rb"), metavar="FILE", help="Check a patch instead; - is stdin."
)
@click.option("--staged", is_flag=True, help="Check what is staged instead, as a pre-commit hook does.")
@click.option(
    "--type", "kind", type=click.Choice([kind.value for kind in Kind]), help="Declare the change's type."
)
@json_option
def command(
    base: str | None, head: str | None, patch: BinaryIO | None, staged: bool, kind: str | None, as_json: bool
) -> None:
    """Check that a change to a skill stays within its type.

    The type comes from --type, the branch name, commit trailers and, under GitHub Actions, the pull
    request's labels and description. A change with no type only has to keep the appendix sound.

    \b
    Examples:
      skillmend lint --base main
      git diff | skillmend lint --diff - --type lapse
    """
    choose_one(head=head, diff=patch, staged=staged)
    choose_one(base=base, staged=staged)
    declared = [Declaration(Kind(kind), None, "--type")] if kind else []
    if patch:
        outcome = _lint_patch(patch.read(), base, declared)
    elif staged:
        git = Git.around(Path.cwd())
        # A follow-up commit on a signal's branch is no whole signal, so the branch name is not read.
        outcome = lint_staged(git, declared)
    else:
        outcome = _lint_revisions(read_event(), base, head, declared)
        if not outcome.changed_files:
            progress(
                "No commit changes anything. For uncommitted work, use --staged or `git diff` with --diff."
            )
    raise SystemExit(_report(outcome, as_json=as_json))


def lint_event(event_name: str, event: dict[str, Any]) -> int:
    """Check the pull request or merge-queue group of an event, and give the exit status."""
    if not isinstance(event.get(event_name.removesuffix("_target")), dict):
        raise SkillmendError(
            f"The event has no `{event_name}`.", "Run the check on pull_request or merge_group."
        )
    return _report(_lint_revisions(event, None, None, []), as_json=False)


def _lint_revisions(
    event: dict[str, Any], base: str | None, head: str | None, declared: list[Declaration]
) -> Outcome:
    git = Git.around(Path.cwd())
    if group := event.get("merge_group"):
        base, head = base or group.get("base_sha"), head or group.get("head_sha")
        return lint_commits(
            git, git.resolve(base or git.default_base()), git.resolve(head or "HEAD"), declared or None
        )
    if pull := event.get("pull_request"):
        source = pull.get("head") or {}
        labels = [label.get("name", "") for label in pull.get("labels") or ()]
        declared += declared_by_labels(labels) + declared_by_branch(source.get("ref", ""))
        declared += declared_by_body(pull.get("body") or "")
        tip = git.resolve(head or source.get("sha") or "HEAD")
        return lint_commits(
            git, git.resolve(base) if base else pull_request_base(git, pull, tip), tip, declared
        )
    tip = git.resolve(head or "HEAD")
    declared += declared_by_branch(git.branch(head or "HEAD"))
    return lint_commits(git, git.resolve(base or git.default_base()), tip, declared)


def _lint_patch(data: bytes, base: str | None, declared: list[Declaration]) -> Outcome:
    from skillmend.lint.patch import apply_patch

    git = Git.around(Path.cwd()) if base else Git.discover(Path.cwd())
    tree = git.tree(git.resolve(base)) if git and base else FolderTree(git.root if git else Path.cwd())
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise SkillmendError(
            "The patch is UTF-16, as PowerShell's `>` writes it.", "Use `git diff --output=FILE`."
        )
    patch = data.decode("utf-8-sig", errors="surrogateescape")
    before, after, changes = apply_patch(patch, tree, may_be_applied=not base)
    return lint_trees(before, after, changes, declared + declared_by_commit(patch), before)


def _report(outcome: Outcome, *, as_json: bool) -> int:
    if as_json:
        print_json(as_json_object(outcome))
    else:
        print_outcome(outcome)
    if os.environ.get("GITHUB_ACTIONS") or os.environ.get("GITHUB_EVENT_NAME"):
        tell_actions(outcome, to_stderr=as_json)
    return 1 if outcome.violations else 0
