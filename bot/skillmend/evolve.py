"""From a feedback line to a finding: a person or an agent says what the edit is."""

import re

from skillmend.config import Settings
from skillmend.errors import SkillmendError
from skillmend.feedback import Reading, read_feedback
from skillmend.findings import Finding
from skillmend.mend import decide_in
from skillmend.signal import Add, Delete, Edit, Kind, Replace, Signal
from skillmend.skill.catalog import Catalog, Skill
from skillmend.skill.document import Document, Rule
from skillmend.skill.quotes import owner
from skillmend.text import clip, collapse, quote_pattern


def evolve(
    catalog: Catalog,
    skill: Skill,
    feedback: str,
    settings: Settings,
    *,
    file: str | None = None,
    section: str = "",
) -> Finding:
    readings = read_feedback(feedback)
    file = file or readings[0].file
    if file and file not in skill.markdown_files:
        known = ", ".join(skill.markdown_files)
        raise SkillmendError(f"{file} is not a Markdown file of {skill.name}.", f"Its files are: {known}.")
    edit, rule = _interpret(readings, skill, file, section)
    signal = Signal(
        kind=readings[0].kind,
        skill=skill.name,
        folder=skill.folder,
        file=rule.file if rule else file or skill.main_file,
        rule=rule.anchor if rule else None,
        edit=edit,
        judge="feedback line",
    )
    return decide_in(catalog, signal, settings)


def _interpret(
    readings: list[Reading], skill: Skill, file: str | None, section: str
) -> tuple[Edit, Rule | None]:
    first = readings[0]
    if isinstance(first.edit, Add):
        return Add(first.edit.text, section), None
    see_rules = f"`skillmend rules {skill.name}` lists the rules."
    if first.kind is Kind.OPTIMIZATION:
        document = skill.document(file or skill.main_file)
        if not (rule := _numbered(document, first)):
            raise SkillmendError(f"{document.file} has no rule {first.number}.", see_rules)
        return Replace(rule.text, first.edit.new) if isinstance(first.edit, Replace) else first.edit, rule
    # Text beats number, but a rule that has both beats one that has only the text. A rule that is fixed
    # already counts too, so that a line applied twice does not go on to find its quote elsewhere.
    for find in (_numbered_holder, _numbered_fixed, _any_holder):
        for reading in readings:
            for document in [skill.document(file)] if file else skill.documents():
                if rule := find(document, reading):
                    return reading.edit, rule
    quote = clip(collapse(readings[-1].quote), 80)
    raise SkillmendError(
        f"No rule of {skill.name} has the words {quote!r}.", f"Quote them exactly; {see_rules}"
    )


def _numbered(document: Document, reading: Reading) -> Rule | None:
    return next((rule for rule in document.rules if rule.number == reading.number), None)


def _numbered_holder(document: Document, reading: Reading) -> Rule | None:
    rule = _numbered(document, reading)
    return rule if rule and quote_pattern(reading.quote).search(rule.text) else None


def _numbered_fixed(document: Document, reading: Reading) -> Rule | None:
    rule = _numbered(document, reading)
    return rule if rule and _is_fixed(rule, reading) else None


def _any_holder(document: Document, reading: Reading) -> Rule | None:
    rule = document.locate(reading.quote) or owner(reading.quote, document.rules)
    if rule and isinstance(reading.edit, Replace) and not _has_words(rule, reading.quote):
        return None
    # A deletion moves the numbers, so a line applied twice would take the next rule that has its words.
    is_doubtful = rule and isinstance(reading.edit, Delete) and rule.flat != collapse(reading.quote)
    if (not rule or is_doubtful) and (holders := document.holders(reading.quote)):
        numbers = ", ".join(str(holder.number) for holder in holders)
        noun = "rules" if len(holders) > 1 else "rule"
        raise SkillmendError(
            f"The quote is not in rule {reading.number} of {document.file}, but in {noun} {numbers}.",
            "Give the number of the one that you mean.",
        )
    return rule


def _has_words(rule: Rule, quote: str) -> bool:
    """Against the number, "cat" in "concatenate" is too little to go by."""
    return bool(re.search(rf"(?a:\b|(?<!\w)){quote_pattern(quote).pattern}(?a:\b|(?!\w))", rule.text))


def _is_fixed(rule: Rule, reading: Reading) -> bool:
    if not isinstance(reading.edit, Replace):
        return False
    new = collapse(reading.edit.new)
    return new not in collapse(reading.quote) and bool(quote_pattern(new, whole_words=True).search(rule.text))
