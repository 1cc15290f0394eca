"""Applying a signal's edit to a skill. The source is spliced, never rendered again."""

from skillmend.errors import AlreadyApplied, Held
from skillmend.feedback import corrected
from skillmend.signal import Add, Edit, Insert, Kind, Move, Remind, Replace, Signal
from skillmend.skill import appendix, arrange
from skillmend.skill.blocks import LISTS, with_checkbox_of, without_marker
from skillmend.skill.catalog import Skill
from skillmend.skill.document import Document, Rule, parse
from skillmend.skill.facts import is_fact
from skillmend.skill.generated import generated_from
from skillmend.skill.plain import PlainTree, saved_like
from skillmend.skill.readback import Meaning, checked, meaning, rearranged, says
from skillmend.skill.replace import Rewrite, own_mentions, repeats, rewrite
from skillmend.skill.sections import end_of_section
from skillmend.text import Language, collapse, quote_pattern
from skillmend.tree import Overlay

_UNCHANGED = "The skill already says this."


def edited_files(skill: Skill, signal: Signal, edit: Edit, language: Language) -> dict[str, bytes]:
    """The new contents by path. Raises Held if the edit cannot be made as meant."""
    plain = Skill(PlainTree(skill.tree), skill.folder)
    rule = _locate(plain.document(signal.file), signal)
    target = plain.main_file if isinstance(edit, Remind) else signal.file
    _require_handwritten(plain, target, rule.lines[0] if rule and rule.file == target else 0)
    sources = _sources(plain, signal, edit, rule, language)
    if not isinstance(edit, Remind) and plain.main.reminders:
        after = Skill(Overlay(plain.tree, _by_path(plain, sources)), skill.folder)
        sources[plain.main_file] = appendix.following_the_rules(plain, after, edit)
    changed = {
        file: saved_like(skill.read(file) or b"", source)
        for file, source in sources.items()
        if source != plain.document(file).source
    }
    if not changed:
        raise AlreadyApplied(_UNCHANGED)
    return _by_path(skill, changed)


def _require_handwritten(skill: Skill, file: str, line: int) -> None:
    if source := generated_from(skill, file, line):
        raise Held(f"{skill.path(file)} is generated from {source}. Make the change there.")


def _by_path(skill: Skill, sources: dict[str, str]) -> dict[str, bytes]:
    return {skill.path(file): source.encode(errors="replace") for file, source in sources.items()}


def _locate(document: Document, signal: Signal) -> Rule | None:
    if not signal.rule:
        return None
    rule, edit = document.anchored(signal.rule), signal.edit
    if not rule and isinstance(edit, Replace) and says(document, corrected(signal.rule.text, edit)):
        raise AlreadyApplied(_UNCHANGED)
    if not rule:
        raise Held(
            f"Rule {signal.rule.number} of {signal.file} has changed or gone since the signal was found."
        )
    return rule


def _sources(
    skill: Skill, signal: Signal, edit: Edit, rule: Rule | None, language: Language
) -> dict[str, str]:
    document = skill.document(signal.file)
    if isinstance(edit, Add):
        return {document.file: _added(skill, document, edit)}
    if not rule:
        raise Held("The signal names no rule.")
    if isinstance(edit, Remind):
        return {skill.main_file: _reminded(skill, rule, edit, language)}
    if isinstance(edit, Replace) and (edit.new.strip() or collapse(edit.old) != rule.flat):
        return _replaced(skill, rule, edit, spread=signal.kind is Kind.SKILL_DEFECT and is_fact(edit.old))
    if isinstance(edit, Insert):
        return {document.file: _inserted(document, rule, edit)}
    if isinstance(edit, Move):
        return {document.file: _moved(document, rule, edit)}
    return {document.file: _deleted(document, rule)}


def _reminded(skill: Skill, rule: Rule, edit: Remind, language: Language) -> str:
    reminder = appendix.compose(rule, edit, language)
    source = appendix.with_reminder(skill, reminder)
    checked(skill.main, source, meaning(skill.main.rules), new_appendix=True)
    if not any(written[:3] == reminder[:3] for written in parse(source, skill.main_file).reminders):
        raise Held("The reminder would not read back as written. Reword its scenario and what happened.")
    return source


def _replaced(skill: Skill, rule: Rule, edit: Replace, *, spread: bool) -> dict[str, str]:
    if not any(quote_pattern(words).search(rule.text) for words in (edit.old, edit.new)):
        raise Held(f"Rule {rule.number} does not have the words to be replaced.")
    document = skill.document(rule.file)
    places = own_mentions(document, rule, edit)
    if not places:
        raise AlreadyApplied(_UNCHANGED)
    own = rewrite(document, places, edit.new)
    meant = _meaning_of(own)
    if meaning(document.rules[rule.number - 1 :][: len(meant)]) == meant and len(meant) > 1:
        raise AlreadyApplied(_UNCHANGED)
    rewrites = {rule.file: [own]}
    word = max(edit.old.split(), key=len).encode()
    for file in skill.markdown_files if spread else ():
        if word in (skill.read(file) or b""):
            found = repeats(skill.document(file), places[0], edit)
            editable = [one for one in found if not generated_from(skill, file, one.rule.lines[0])]
            rewrites.setdefault(file, []).extend(editable)
    return {file: _rewritten(skill.document(file), some) for file, some in rewrites.items()}


def _rewritten(document: Document, rewrites: list[Rewrite]) -> str:
    lines, expected = list(document.lines), meaning(document.rules)
    for one in sorted(rewrites, key=lambda one: -one.rule.number):
        lines[one.rule.block.start : one.rule.block.end] = [one.lines]
        expected[one.rule.number - 1 : one.rule.number] = _meaning_of(one)
    return checked(document, "".join(lines), expected)


def _meaning_of(rewritten: Rewrite) -> Meaning:
    """Only a paragraph may grow into several rules, such as a step and its command."""
    kind, text = rewritten.rule.kind, rewritten.text
    grows = kind == "paragraph" and any(opening in text for opening in ("\n\n", "\n```", "\n- "))
    return meaning(parse(text).rules) if grows else [(kind, collapse(text))]


def _inserted(document: Document, rule: Rule, edit: Insert) -> str:
    is_row = rule.kind == "row" and edit.text.lstrip().startswith("|")
    span = arrange.step_of(rule, as_row=is_row)
    text = _as_sibling(span, edit.text)
    at = _rules_before(document, span.first.start if edit.side == "before" else span.last.end)
    new = [("row", collapse(text))] if is_row else meaning(parse(text).rules)
    expected = meaning(document.rules)
    if new in (expected[at : at + len(new)], expected[max(0, at - len(new)) : at]):
        raise AlreadyApplied(_UNCHANGED)
    expected[at:at] = new
    return rearranged(document, arrange.insert(document, span, text, edit.side), expected)


def _added(skill: Skill, document: Document, edit: Add) -> str:
    span = end_of_section(document, edit.section, edit.text)
    text = _as_sibling(span, edit.text)
    if says(document, edit.text) or says(document, text):
        raise AlreadyApplied(_UNCHANGED)
    _require_handwritten(skill, document.file, span.last.end)
    expected, at = meaning(document.rules), _rules_before(document, span.last.end)
    expected[at:at] = meaning(parse(text).rules)
    return rearranged(document, arrange.insert(document, span, text, "after"), expected)


def _as_sibling(beside: arrange.Span, text: str) -> str:
    """A new rule's text, less the marker that a list supplies, and with the empty box of a task list."""
    text = text.replace("\r\n", "\n").strip()
    if beside.parent.type not in LISTS:
        return text
    neighbour = "".join(block.content for block in beside.first.children[:1])
    return with_checkbox_of(neighbour.lower().replace("[x]", "[ ]"), without_marker(text))


def _deleted(document: Document, rule: Rule) -> str:
    span, expected = arrange.extent_of(rule), meaning(document.rules)
    del expected[_rules_in(document, span)]
    return rearranged(document, arrange.delete(document, span), expected)


def _moved(document: Document, rule: Rule, edit: Move) -> str:
    other = document.locate(edit.other)
    if not other:
        raise Held(f"No one rule has the wording of the place that rule {rule.number} should move to.")
    if rule.headings != other.headings:
        raise Held("The two rules stand in different sections. Move the step by hand.")
    if (rule.number < other.number) == (edit.side == "before"):
        raise AlreadyApplied(_UNCHANGED)
    span, beside = arrange.step_of(rule), arrange.step_of(other)
    source = arrange.move(document, span, beside, edit.side)
    order = list(document.rules)
    moved, anchors = order[_rules_in(document, span)], order[_rules_in(document, beside)]
    del order[_rules_in(document, span)]
    at = order.index(anchors[0]) if edit.side == "before" else order.index(anchors[-1]) + 1
    return rearranged(document, source, meaning([*order[:at], *moved, *order[at:]]))


def _rules_before(document: Document, line_index: int) -> int:
    return sum(rule.block.start < line_index for rule in document.rules)


def _rules_in(document: Document, span: arrange.Span) -> slice:
    return slice(_rules_before(document, span.first.start), _rules_before(document, span.last.end))
