"""Filling `prompt.md` with a case, within a fixed size."""

import re
from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

from skillmend.judge.appeals import without_appeals
from skillmend.judge.builtin import describe_facts
from skillmend.judge.case import Case
from skillmend.judge.model.asking import PROMPT_BUDGET, Section, fill
from skillmend.judge.sight import Sight
from skillmend.run.condense import condense
from skillmend.run.model import Redact
from skillmend.skill.document import Document, Rule
from skillmend.text import clip, code_spans, collapse

_TEMPLATE = files(__package__) / "prompt.md"
_MAX_REPORT = 6000
_MAX_FACTS = 5000
_MAX_RULE = 8000
_MAX_TERMS = 300
_GAP = "[rules cut]"
_TERM = re.compile(r"[A-Za-z][\w.-]{2,40}\w", re.ASCII)


class Entry(NamedTuple):
    """A rule as the prompt shows it."""

    title: str
    headings: str
    columns: str
    text: str


def write_prompt(case: Case) -> str:
    """The same case always gives the same bytes."""
    run = case.run
    extras = [
        Section("outcome", run.outcome or "Not given: decide from the run."),
        Section("report", _ends(without_appeals(run.report), _MAX_REPORT)),
        Section("verifier", _ends(without_appeals(run.verifier), _MAX_REPORT)),
        Section("facts", _facts(case)),
    ]
    extras = [section for section in extras if section.text.strip()]
    loads = clip(_loads(case), _MAX_FACTS)
    room = PROMPT_BUDGET - len(fill(_TEMPLATE, [Section("skills", ""), Section("run", loads), *extras]))

    rules = [rule for one in case.skills for document in one.documents for rule in document.rules]
    entries = list(_entries(case))
    # The rules may take half; whichever side needs less leaves the rest to the other.
    for_steps = room - min(len(_listing(entries)), room // 2)
    steps = clip(without_appeals(condense(run, for_steps, code_terms(rules))), for_steps)
    skills = _listing(_most_relevant(entries, steps + run.report, room - len(steps)))
    return fill(_TEMPLATE, [Section("skills", skills), Section("run", loads + steps), *extras])


def _facts(case: Case) -> str:
    facts = [without_appeals(fact) for fact in describe_facts(case)]
    preface = (
        "From matching the skill's commands with the run's. They are leads, and may be irrelevant or wrong."
    )
    return clip("\n- ".join([preface, *facts]), _MAX_FACTS) if facts else ""


def _loads(case: Case) -> str:
    lines = [
        f"The agent read {document.file} of {one.skill.name} at step {step}."
        if (step := Sight(case.run, one.load, document).read_at)
        else f"The agent is taken to have had {document.file} of {one.skill.name} from the start."
        for one in case.skills
        for document in one.documents
    ]
    return "\n".join(lines) + "\n\n"


def _ends(text: str, limit: int) -> str:
    """A test log has its verdict at the end."""
    text = text.strip()
    return text if len(text) <= limit else f"{text[: limit // 2]}\n[text cut]\n{text[-limit // 2 :]}"


def _entries(case: Case) -> Iterator[Entry]:
    redact = case.run.redact
    for applied in case.skills:
        for document in applied.documents:
            title = clip(f"# Skill: {applied.skill.name}, file: {document.file}", 300)
            sight = Sight(case.run, applied.load, document)
            for rule in document.rules:
                headings = clip(redact(" > ".join(rule.headings)), 300)
                columns = clip(redact(_columns(document, rule)), 300)
                yield Entry(
                    title, headings and f"## {headings}", columns, _rule(rule, sight.saw(rule), redact)
                )


def _columns(document: Document, rule: Rule) -> str:
    """A row means little without its table's header, which is not a rule."""
    table = next((block for block in rule.block.ancestors() if block.type == "table"), None)
    return f"Columns: {collapse(document.excerpt(table.start + 1))}" if table else ""


def _rule(rule: Rule, seen: bool, redact: Redact) -> str:
    text = _ends(redact(rule.text), _MAX_RULE)
    unseen = "" if seen else " (the agent did not see this text: report nothing on it)"
    body = f"\n```{clip(rule.language, 20)}\n{text}\n```" if rule.kind == "code" else f" {collapse(text)}"
    return f"[rule {rule.number}]{unseen}{body}"


def _listing(entries: list[Entry] | list[Entry | None]) -> str:
    """None stands for a rule that was cut."""
    lines: list[str] = []
    last = Entry("", "", "", "")
    for entry in entries:
        if entry is None:
            lines += [] if lines[-1:] == [_GAP] else [_GAP]
            continue
        if entry.title != last.title:
            lines += ["", entry.title]
        if entry.headings and entry[:2] != last[:2]:
            lines += ["", entry.headings]
        if entry.columns and entry[:3] != last[:3]:
            lines.append(entry.columns)
        lines.append(entry.text)
        last = entry
    return "\n".join(lines).strip()


def _most_relevant(entries: list[Entry], run_text: str, budget: int) -> list[Entry | None]:
    """All the rules if they fit, else those whose words the run uses most."""
    used = _vocabulary(run_text)

    def relevance(index: int) -> float:
        words = _vocabulary(entries[index].text)
        return len(words & used) / (len(words) + 3)

    ranked = sorted(range(len(entries)), key=relevance, reverse=True)

    def top(count: int) -> list[Entry | None]:
        kept = set(ranked[:count])
        return [entry if index in kept else None for index, entry in enumerate(entries)]

    fits, too_many = 0, len(entries) + 1
    while too_many - fits > 1:
        count = (fits + too_many) // 2
        fits, too_many = (count, too_many) if len(_listing(top(count))) <= budget else (fits, count)
    return top(fits)


def _vocabulary(text: str) -> set[str]:
    """Words, and pairs of characters for scripts that are written without spaces."""
    return {*_TERM.findall(text.casefold()), *re.findall(r"(?=([^\W\x00-\x7f]{2}))", text)} - {"rule"}


def code_terms(rules: list[Rule]) -> re.Pattern[str] | None:
    """Matches the calls that bear on the rules: those that use a program, tool or file that they name."""
    lines = [
        line
        for rule in rules
        for line in (rule.text.split("\n") if rule.kind == "code" else code_spans(rule.text))
    ]
    heads = (term for line in lines if not line.lstrip().startswith("#") for term in _TERM.findall(line)[:2])
    terms = list(dict.fromkeys(heads))[:_MAX_TERMS]
    return re.compile(rf"\b(?:{'|'.join(map(re.escape, terms))})\b", re.ASCII) if terms else None
