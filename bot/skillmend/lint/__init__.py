"""The linter: is this change allowed for its type? It reads the two trees, never diff text."""

from collections import Counter
from collections.abc import Iterator, Sequence

from skillmend.config import Settings
from skillmend.lint.additions import invisible_additions
from skillmend.lint.body import body_faults
from skillmend.lint.lapse import lapse_faults
from skillmend.lint.reminders import appendix_faults
from skillmend.lint.violations import Page, Violation
from skillmend.signal import Declaration, Kind
from skillmend.skill.catalog import Skill, UnreadableFile, is_excluded, skill_around
from skillmend.tree import SKILL_FILES, Change, FileChange, Overlay, Tree

__all__ = ["Violation", "declared_kind", "lint", "lint_change"]

_REGULAR = "100644"


def lint(
    before: Tree, after: Tree, changes: Sequence[FileChange], kind: Kind | None, settings: Settings
) -> list[Violation]:
    """With no kind, only what holds for every pull request is checked."""
    try:
        found = [*_bounds_faults(before, after, changes, kind, settings)] if kind else []
        found += _new_appendix_faults(before, after, changes, settings)
    except UnreadableFile as error:
        return [Violation("unreadable-file", error.path, 1, error.cause)]
    return sorted(dict.fromkeys(found), key=lambda violation: (violation.file, violation.line))


def lint_change(tree: Tree, change: Change, kind: Kind, settings: Settings) -> list[Violation]:
    return lint(
        tree, Overlay(tree, change.files), [FileChange(path) for path in change.files], kind, settings
    )


def declared_kind(declarations: Sequence[Declaration]) -> tuple[Kind | None, list[Violation]]:
    """A lapse outranks the rest, so that no label can loosen it. Other disagreements fail."""
    kinds = {declared.kind: declared.source for declared in declarations if declared.kind}
    ids = sorted({declared.id for declared in declarations if declared.id})
    found = []
    if len(ids) > 1:
        found.append(Violation("multiple-signals", "", 0, f"The change holds signals {' and '.join(ids)}."))
    if Kind.EXECUTION_LAPSE in kinds:
        return Kind.EXECUTION_LAPSE, found
    if len(kinds) > 1:
        claims = " and ".join(f"{source} says {kind.value}" for kind, source in kinds.items())
        found.append(Violation("conflicting-types", "", 0, f"The type is in doubt: {claims}."))
    return next(iter(kinds), None), found


def _bounds_faults(
    before: Tree, after: Tree, changes: Sequence[FileChange], kind: Kind, settings: Settings
) -> Iterator[Violation]:
    is_lapse = kind is Kind.EXECUTION_LAPSE
    homes = {change: skill_around(change.path, before) for change in changes if change.path.endswith(".md")}
    # The skill in question is the first whose SKILL.md changes, else the first with any changed Markdown.
    touched = [(change.path != home.path(home.main_file), home) for change, home in homes.items() if home]
    old = min(touched, key=lambda pair: pair[0])[1] if touched else None
    files = []
    for change in changes:
        home = homes.get(change)
        is_own = old and home and home.folder == old.folder
        if not (old and is_own) or (is_lapse and change.path != old.path(old.main_file)):
            allowed = _bounds(old, is_lapse=is_lapse)
            yield Violation("out-of-bounds", change.path, 1, f"The {kind.value} may change only {allowed}.")
        elif problem := _mode_problem(change):
            yield Violation("file-mode", change.path, 1, f"The file {problem}.")
        else:
            files.append(change.path.removeprefix(old.path("")))
    if is_lapse and not changes:
        yield Violation(
            "reminder-count", "", 0, "A lapse adds or updates one reminder; this changes nothing."
        )
    if kind is Kind.DISCOVERY and not changes:
        yield Violation("not-one-new-rule", "", 0, "A discovery adds one rule; this changes nothing.")
    if not old or not files or not (new := Skill(after, old.folder)).exists:
        return
    for file in files:
        yield from invisible_additions(old.version(file), Page.of(new, new.version(file)))
    yield from lapse_faults(old, new) if is_lapse else body_faults(old, new, files, kind, settings)


def _bounds(skill: Skill | None, *, is_lapse: bool) -> str:
    if is_lapse:
        return skill.path(skill.main_file) if skill else "the SKILL.md of one existing skill"
    return f"Markdown in {skill.folder or '.'}/" if skill else "the Markdown of one existing skill"


def _mode_problem(change: FileChange) -> str | None:
    is_skill_file = change.path.rpartition("/")[2] in SKILL_FILES
    if change.new_mode is None or change.old_mode is None:
        if is_skill_file:
            return "is added, removed or renamed"
        return None if (change.new_mode or change.old_mode) == _REGULAR else "is not a regular file"
    if change.old_mode != change.new_mode:
        return f"goes from mode {change.old_mode} to {change.new_mode}"
    return None if change.new_mode.startswith("100") else "is a link"


def _new_appendix_faults(
    before: Tree, after: Tree, changes: Sequence[FileChange], settings: Settings
) -> Iterator[Violation]:
    """Only what the base did not already break. A skill that moves takes its old faults along."""
    paths = [change.path for change in changes if change.path.endswith(".md")]
    old, new = (_touched_skills(paths, tree, settings) for tree in (before, after))
    moved = [skill for folder, skill in old.items() if not Skill(after, folder).exists]
    for folder, skill in new.items():
        faults = list(appendix_faults(skill, settings))
        earlier = ([old[folder]] if folder in old else moved) if faults else []
        known = Counter(_signature(fault) for one in earlier for fault in _old_faults(one, settings))
        for fault in faults:
            known[_signature(fault)] -= 1
            if known[_signature(fault)] < 0:
                yield fault


def _touched_skills(paths: list[str], tree: Tree, settings: Settings) -> dict[str, Skill]:
    skills = filter(None, (skill_around(path, tree) for path in paths))
    return {skill.folder: skill for skill in skills if not is_excluded(skill.folder, settings.exclude)}


def _old_faults(skill: Skill, settings: Settings) -> list[Violation]:
    try:
        return list(appendix_faults(skill, settings))
    except UnreadableFile:
        return []  # The change may be the repair; then nothing in it is excused.


def _signature(fault: Violation) -> tuple[str, str]:
    # Which reminder is the one too many depends on their order; only the excess counts.
    return fault.name, "" if fault.name == "too-many-reminders" else fault.excerpt
