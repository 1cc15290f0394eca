"""Checking the text that a judge wants to put into a skill."""

from collections.abc import Iterator
from itertools import chain

from msgspec.structs import replace

from skillmend.judge.case import Applied
from skillmend.judge.evidence import Record
from skillmend.judge.grounding import Term, terms_of, ungrounded
from skillmend.redact import is_redacted
from skillmend.run.model import Redact
from skillmend.signal import Add, Edit, Insert, Remind, Replace
from skillmend.skill.catalog import Skill
from skillmend.skill.document import Document, Rule
from skillmend.skill.reminder import MAX_LENGTHS
from skillmend.text import clip, collapse, quote_pattern

_MAX_FIX = 6000
_MAX_HEADING = 300


def fix_doubt(record: Record, applied: Applied, rule: Rule | None, edit: Edit | None, near: int) -> str:
    """Why the fix cannot be written as it is, or "". The search of the run starts at the step `near`."""
    if not isinstance(edit, Replace | Insert | Add):
        return ""
    source = "\n".join(document.source for document in applied.documents)
    added = edit.new if isinstance(edit, Replace) else edit.text
    if len(added) >= _MAX_FIX:
        return "The fix is far longer than one rule. A shorter one would release it."
    if is_redacted(added) and not (rule and is_redacted(rule.text)):
        return "The fix holds a value that was redacted. Put a placeholder in its place to release it."
    unknown = ungrounded(
        _new_terms(edit, rule), chain([source], record.passages(near), _bundle(applied.skill))
    )
    if unknown:
        names = ", ".join(f"`{clip(term, 80)}`" for term in unknown[:5])
        return f"The fix uses {names}, found nowhere in the run, report or skill. Check that to release it."
    return ""


def _bundle(skill: Skill) -> Iterator[str]:
    """The names of the skill's files, and the Markdown that the run may not have read."""
    yield "\n".join(skill.tree.files(skill.folder))
    yield from ((skill.read(file) or b"").decode(errors="replace") for file in skill.markdown_files)


def _new_terms(edit: Replace | Insert | Add, rule: Rule | None) -> list[Term]:
    if not isinstance(edit, Replace):
        return terms_of(edit.text)
    # The span is read in its rule, where it may be part of a command or a URL.
    before = rule.text if rule else edit.old
    after = quote_pattern(edit.old).sub(lambda _: edit.new, before)
    language = rule.language if rule and rule.kind == "code" else None
    return [term.beyond(before) for term in terms_of(after, language)]


def bounded(edit: Edit | None, document: Document, redact: Redact) -> Edit | None:
    """The edit with all that a judge wrote in it redacted and of bounded length."""

    def fix(text: str) -> str:
        # An address that the skill already gives is no leak, and has to survive an edit beside it.
        redacted = redact(text)
        hidden = set(text.split()) - set(redacted.split())
        return clip(text if all(word in document.source for word in hidden) else redacted, _MAX_FIX)

    def line(text: str, limit: int) -> str:
        return clip(collapse(redact(text)), limit)

    match edit:
        case Replace():
            return replace(edit, new=fix(edit.new))
        case Insert():
            return replace(edit, text=fix(edit.text))
        case Add():
            return Add(fix(edit.text), line(edit.section, _MAX_HEADING))
        case Remind():
            return Remind(
                edit.quote,
                line(edit.scenario, MAX_LENGTHS["scenario"]),
                line(edit.deviation, MAX_LENGTHS["deviation"]),
            )
    return edit
