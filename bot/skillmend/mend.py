"""From a signal to a change. `mend` is the only route: locate, splice, lint."""

from itertools import islice

from msgspec.structs import replace

from skillmend.config import Settings
from skillmend.errors import AlreadyApplied, Held
from skillmend.findings import Finding
from skillmend.lint import lint_change
from skillmend.signal import Kind, Replace, Signal
from skillmend.skill.appendix import reminder_of
from skillmend.skill.catalog import Catalog, Skill, UnreadableFile
from skillmend.skill.edit import edited_files
from skillmend.skill.facts import is_fact
from skillmend.text import Language, quote_pattern
from skillmend.tree import Change, Overlay, Tree

_MAX_PLACES = 100


def mend(tree: Tree, signal: Signal, settings: Settings) -> Change:
    """Raises Held, with the reason, if the edit cannot be made or the linter would block it."""
    if signal.edit is None:
        raise Held("No run proves a fix. Send one that does, or give the fix yourself.")
    skill = Skill(tree, signal.folder)
    try:
        files = edited_files(skill, signal, signal.edit, _language(skill, settings))
    except UnreadableFile as error:
        raise Held(str(error)) from error
    change = Change({path: tree.read(path) or b"" for path in files}, files, signal.commit_message)
    if violations := lint_change(tree, change, signal.kind, settings):
        raise Held(f"{violations[0].name}: {violations[0].message} {violations[0].remedy}")
    return change


def decide(tree: Tree, signal: Signal, settings: Settings) -> Finding:
    """Propose the signal's change, or hold it."""
    skill = Skill(tree, signal.folder)
    try:
        finding = Finding(
            signal=signal, language=_language(skill, settings), repeats_reminder=_repeats(skill, signal)
        )
    except UnreadableFile as error:
        return Finding(signal=signal, language=settings.language or "en", reason=str(error))
    try:
        if signal.hold:
            raise Held(signal.hold)
        if signal.may_be_random and len(signal.runs) < 2:
            raise Held(
                "One run cannot show that this is not chance. A second, different run would release it."
            )
        return replace(finding, change=mend(tree, signal, settings))
    except Held as held:
        return replace(finding, reason=str(held), already_applied=isinstance(held, AlreadyApplied))


def decide_in(catalog: Catalog, signal: Signal, settings: Settings) -> Finding:
    """`decide`, and list the places, in this skill or another, that still have the corrected words."""
    finding, edit = decide(catalog.tree, signal, settings), signal.edit
    is_defect = signal.kind is Kind.SKILL_DEFECT
    if not (finding.change and is_defect and isinstance(edit, Replace) and is_fact(edit.old)):
        return finding
    after = Overlay(catalog.tree, finding.change.files)
    places = (
        f"{path}:{line}" for path in catalog.markdown_paths() for line in _lines_left(after, path, edit)
    )
    return replace(finding, also_in=tuple(islice(places, _MAX_PLACES)))


def _lines_left(tree: Tree, path: str, edit: Replace) -> list[int]:
    data = tree.read(path) or b""
    if max(edit.old.split(), key=len).encode() not in data:
        return []
    text = data.decode(errors="replace")
    if edit.old in edit.new:
        text = quote_pattern(edit.new).sub(lambda fixed: "\n" * fixed[0].count("\n"), text)
    found = islice(quote_pattern(edit.old, whole_words=True).finditer(text), _MAX_PLACES)
    return sorted({text.count("\n", 0, place.start()) + 1 for place in found})


def _language(skill: Skill, settings: Settings) -> Language:
    return settings.language or skill.main.language


def _repeats(skill: Skill, signal: Signal) -> bool:
    if signal.kind is not Kind.EXECUTION_LAPSE or not signal.rule:
        return False
    rule = skill.document(signal.file).anchored(signal.rule)
    return bool(rule and reminder_of(skill, rule))
