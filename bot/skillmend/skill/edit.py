"""Applying a signal to a skill. Edits splice the source, and each is parsed again before it is believed."""

from collections.abc import Iterable

from skillmend.errors import AlreadyApplied, Held
from skillmend.signal import Add, Edit, Insert, Kind, Move, Remind, Replace, Signal
from skillmend.skill import appendix, arrange
from skillmend.skill.catalog import Skill
from skillmend.skill.document import Document, Rule, parse
from skillmend.skill.generated import generated_from
from skillmend.skill.replace import Rewrite, is_fact, repeats, rewrite
from skillmend.skill.sections import end_of_section
from skillmend.text import Language, collapse, quote_pattern
from skillmend.tree import Overlay

_BOM = "\ufeff"
_UNCHANGED = "The skill already says this."


def edited_files(skill: Skill, signal: Signal, edit: Edit, language: Language) -> dict[str, bytes]:
    """The new contents by path. Raises Held if the edit cannot be made as meant."""
    plain = Skill(_Plain(skill), skill.folder)
    rule = _locate(plain.document(signal.file), signal)
    if source := generated_from(plain, signal.file, rule.lines[0] if rule else 0):
        raise Held(f"{skill.path(signal.file)} is generated from {source}. Make the change there.")
    sources = _sources(plain, signal, edit, rule, language)
    if not isinstance(edit, Remind) and plain.main.reminders:
        after = Skill(Overlay(plain.tree, _by_path(plain, sources)), skill.folder)
        sources[plain.main_file] = appendix.following_the_rules(plain, after, edit)
    changed = {
        file: _saved_like(skill.read(file) or b"", source)
        for file, source in sources.items()
        if source != plain.document(file).source
    }
    if not changed:
        raise AlreadyApplied(_UNCHANGED)
    return _by_path(skill, changed)


def _says(document: Document, text: str) -> bool:
    """Whether the document has the text, as one rule or as several in a row."""
    flats = [rule.flat for rule in document.rules]
    starts = range(len(flats))
    forms = ([collapse(text)], [flat for _, flat in _meaning(parse(text).rules)])
    return any(form and flats[start : start + len(form)] == form for form in forms for start in starts)


class _Plain:
    """The skill's tree with no byte-order marks and every last line ended, so that no splice minds either."""

    def __init__(self, skill: Skill) -> None:
        self._tree = skill.tree
        self.files = skill.tree.files

    def read(self, path: str) -> bytes | None:
        data = self._tree.read(path)
        if not data or data.endswith(b"\n"):
            return data and data.removeprefix(_BOM.encode())
        return data.removeprefix(_BOM.encode()) + (b"\r\n" if b"\r\n" in data else b"\n")


def _saved_like(original: bytes, source: str) -> str:
    if not original.endswith(b"\n"):
        source = source.removesuffix("\n").removesuffix("\r")
    return _BOM * original.startswith(_BOM.encode()) + source


def _by_path(skill: Skill, sources: dict[str, str]) -> dict[str, bytes]:
    return {skill.path(file): source.encode(errors="replace") for file, source in sources.items()}


def _locate(document: Document, signal: Signal) -> Rule | None:
    if not signal.rule:
        return None
    rule, edit = document.anchored(signal.rule), signal.edit
    if isinstance(edit, Replace):
        corrected = quote_pattern(edit.old).sub(lambda _: edit.new, signal.rule.text)
        if not rule and _says(document, corrected):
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
        return {document.file: _added(document, edit)}
    if not rule:
        raise Held("The signal names no rule.")
    if isinstance(edit, Remind):
        return {skill.main_file: _reminded(skill, rule, edit, language)}
    if isinstance(edit, Replace) and (edit.new.strip() or collapse(edit.old) != rule.flat):
        return _replaced(skill, rule, edit, spread=signal.kind is Kind.SKILL_DEFECT and is_fact(edit.old))
    if isinstance(edit, Insert):
        return {document.file: _inserted(document, rule, edit)}
    return {
        document.file: _moved(document, rule, edit) if isinstance(edit, Move) else _deleted(document, rule)
    }


def _reminded(skill: Skill, rule: Rule, edit: Remind, language: Language) -> str:
    reminder = appendix.compose(rule, edit, language)
    source = appendix.with_reminder(skill, reminder)
    _require(skill.main, source, _meaning(skill.main.rules), new_appendix=True)
    if not any(written[:3] == reminder[:3] for written in parse(source, skill.main_file).reminders):
        raise Held("The reminder would not read back as written. Reword its scenario and what happened.")
    return source


def _replaced(skill: Skill, rule: Rule, edit: Replace, *, spread: bool) -> dict[str, str]:
    if not any(quote_pattern(words).search(rule.text) for words in (edit.old, edit.new)):
        raise Held(f"Rule {rule.number} does not have the words to be replaced.")
    own = rewrite(skill.document(rule.file), rule, edit)
    if not own:
        raise AlreadyApplied(_UNCHANGED)
    rewrites = {rule.file: [own]}
    word = max(edit.old.split(), key=len).encode()
    for file in skill.markdown_files if spread else ():
        if word in (skill.read(file) or b""):
            found = repeats(skill.document(file), rule, edit)
            editable = [one for one in found if not generated_from(skill, file, one.rule.lines[0])]
            rewrites.setdefault(file, []).extend(editable)
    return {file: _rewritten(skill.document(file), some) for file, some in rewrites.items()}


def _rewritten(document: Document, rewrites: list[Rewrite]) -> str:
    lines, expected = list(document.lines), _meaning(document.rules)
    for rule, source, text in sorted(rewrites, key=lambda one: -one.rule.number):
        lines[rule.block.start : rule.block.end] = [source]
        # Only a paragraph may grow into several rules, such as a step and its command.
        grows = rule.kind == "paragraph" and ("\n\n" in text or "\n```" in text or "\n- " in text)
        expected[rule.number - 1 : rule.number] = (
            _meaning(parse(text).rules) if grows else [(rule.kind, collapse(text))]
        )
    return _require(document, "".join(lines), expected)


def _inserted(document: Document, rule: Rule, edit: Insert) -> str:
    text = edit.text.replace("\r\n", "\n").strip()
    is_row = rule.kind == "row" and text.startswith("|")
    span = arrange.step_of(rule, as_row=is_row)
    at = _rules_before(document, span.first.start if edit.side == "before" else span.last.end)
    new, expected = (
        [("row", collapse(text))] if is_row else _meaning(parse(text).rules),
        _meaning(document.rules),
    )
    if new in (expected[at : at + len(new)], expected[max(0, at - len(new)) : at]):
        raise AlreadyApplied(_UNCHANGED)
    expected[at:at] = new
    return _require(document, arrange.insert(document, span, text, edit.side), expected)


def _added(document: Document, edit: Add) -> str:
    text = edit.text.replace("\r\n", "\n").strip()
    if _says(document, text):
        raise AlreadyApplied(_UNCHANGED)
    span = end_of_section(document, edit.section, text)
    expected, at = _meaning(document.rules), _rules_before(document, span.last.end)
    expected[at:at] = _meaning(parse(text).rules)
    return _require(document, arrange.insert(document, span, text, "after"), expected)


def _deleted(document: Document, rule: Rule) -> str:
    span, expected = arrange.extent_of(rule), _meaning(document.rules)
    del expected[_rules_in(document, span)]
    return _require(document, arrange.delete(document, span), expected)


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
    return _require(document, source, _meaning([*order[:at], *moved, *order[at:]]))


def _rules_before(document: Document, line_index: int) -> int:
    return sum(rule.block.start < line_index for rule in document.rules)


def _rules_in(document: Document, span: arrange.Span) -> slice:
    return slice(_rules_before(document, span.first.start), _rules_before(document, span.last.end))


def _meaning(rules: Iterable[Rule]) -> list[tuple[str, str]]:
    return [(rule.kind, rule.flat) for rule in rules]


def _require(
    before: Document, source: str, expected: list[tuple[str, str]], *, new_appendix: bool = False
) -> str:
    """The source, if it parses to exactly the expected rules under the same headings."""
    after = parse(source, before.file)
    headings = [heading.text for heading in before.headings]
    kept = [heading.text for heading in after.headings][: len(headings) if new_appendix else None]
    if _meaning(after.rules) == expected and kept == headings:
        return source
    last = before.rules[-1] if before.rules else None
    if (
        last
        and last.block.type == "fence"
        and len(last.text.split("\n")) + 1 >= last.block.end - last.block.start
    ):
        raise Held(
            f"The code fence opened on line {last.lines[0]} of {before.file} is never closed. Close it first."
        )
    raise Held("The edit would not parse as meant: it would change the Markdown around it. Make it by hand.")
