"""Which skills a change edits, and whether an edit is of large effect."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from skillmend.config import Settings
from skillmend.lint.compare import Comparison
from skillmend.signal import Kind, Signal
from skillmend.skill.catalog import Skill, is_excluded, skill_around
from skillmend.skill.document import Document, Rule, parse
from skillmend.skill.polarity import is_counter_example, is_forbidden_item, prohibits
from skillmend.text import mask_code_spans, plural
from skillmend.tree import Change, Tree, is_under

SEVERAL_RULES = 3
MANY_CHARACTERS = 400


class BodyEdit(NamedTuple):
    before: Skill
    after: Skill
    files: list[str]

    @property
    def effect(self) -> str | None:
        return _large_effect(
            *([side.version(file) for file in self.files] for side in (self.before, self.after))
        )


def is_large(signal: Signal, change: Change) -> str | None:
    """Why the edit is of large effect, as in "it deletes a rule"; None if it is not."""
    if signal.kind is Kind.EXECUTION_LAPSE:
        return None
    before, after = (
        [parse(side[path].decode(), path.removeprefix(f"{signal.folder}/")) for path in change.files]
        for side in (change.before, change.files)
    )
    return _large_effect(before, after)


def body_edits(before: Tree, after: Tree, paths: Iterable[str], settings: Settings) -> list[BodyEdit]:
    """The skills on both sides whose rules differ. Frontmatter, reminders and scripts are not body."""
    root = "/".join(PurePosixPath(settings.skills).parts)
    edits: dict[str, BodyEdit] = {}
    for path in paths:
        old = skill_around(path, before) if path.endswith(".md") and is_under(path, root) else None
        if old is None or is_excluded(old.folder, settings.exclude):
            continue
        edit = edits.get(old.folder) or BodyEdit(old, Skill(after, old.folder), [])
        file = path.removeprefix(old.path(""))
        survives = edit.after.exists
        if survives and file in {*edit.before.markdown_files, *edit.after.markdown_files}:
            was, now = (side.version(file).rules for side in (edit.before, edit.after))
            if [(rule.headings, rule.flat) for rule in was] != [(rule.headings, rule.flat) for rule in now]:
                edits.setdefault(old.folder, edit).files.append(file)
    return list(edits.values())


def _large_effect(before: Sequence[Document], after: Sequence[Document]) -> str | None:
    was, now = _rules(before), _rules(after)
    old, new = (Counter(rule.flat for rule in rules) for rules in (was, now))
    added = (new - old).total()
    if len(now) < len(was):
        return f"it deletes {plural(len(was) - len(now), 'rule')}"
    if _prohibitions(was) != _prohibitions(now):
        return "it changes what the skill forbids"
    if added >= SEVERAL_RULES:
        return f"it changes {plural(added, 'rule')}"
    changed = sum(Comparison(*versions).changed_characters for versions in zip(before, after, strict=True))
    return f"it changes {plural(changed, 'character')}" if changed > MANY_CHARACTERS else None


def _rules(documents: Iterable[Document]) -> list[Rule]:
    return [rule for document in documents for rule in document.rules]


def _prohibitions(rules: Iterable[Rule]) -> set[str]:
    """By the sentence, so that mending a command beside a "never" is not changing it."""
    found = set()
    for rule in rules:
        if is_forbidden_item(rule) or is_counter_example(rule):
            found.add(rule.flat)
        elif rule.kind != "code":
            spans = re.finditer(r"\S.*?(?:[.!?](?= )|[。！？]|$)", mask_code_spans(rule.flat))
            found.update(filter(prohibits, (rule.flat[span.start() : span.end()] for span in spans)))
    return found
