"""The format of the model's answer, and how a proposal in it becomes a signal."""

import re
from typing import Literal

import msgspec

from skillmend.judge.case import Applied, Case
from skillmend.judge.verify import Unsupported, check_edit
from skillmend.redact import MARK
from skillmend.run.model import Outcome
from skillmend.signal import Edit, Evidence, Insert, Kind, Move, Remind, Replace, Signal
from skillmend.skill.document import Document, Rule
from skillmend.text import clip, collapse, quote_pattern

# Beside a code block, a model may give the step as code, where the editor takes Markdown.
_BARE_COMMAND = re.compile(r"[a-z./][^`\u0080-\U0010ffff]*(?<![\w)][.:])")


class Proposal(msgspec.Struct, kw_only=True):
    type: Literal["SKILL_DEFECT", "EXECUTION_LAPSE", "DISCOVERY", "OPTIMIZATION"]
    skill: str
    file: str = "SKILL.md"
    rule: int | None = None
    quote: str | None = None
    evidence: tuple[Evidence, ...]
    why: str = ""
    may_be_random: bool = False
    script: str | None = None
    edit: Edit | None = None


class Answer(msgspec.Struct, kw_only=True):
    summary: str = ""
    outcome: Outcome | None = None
    signals: tuple[Proposal, ...]


def to_signal(case: Case, proposal: Proposal, judge: str) -> Signal:
    kind = Kind[proposal.type]
    applied = applied_skill(case, proposal.skill)
    named = [one for one in applied.documents if one.file == proposal.file]
    documents = [*named, *(one for one in applied.documents if one not in named)]
    proposal = msgspec.structs.replace(proposal, edit=_unredacted(proposal.edit, documents))
    document, rule = (documents[0], None) if kind is Kind.DISCOVERY else _rule(documents, proposal)
    script = _script(applied, proposal.script or "") if kind is Kind.SKILL_DEFECT else ""
    edit = None if script else proposal.edit
    check_edit(kind, edit, rule, document)
    if isinstance(edit, Move) and (other := document.locate(edit.other)):
        edit = Move(other.text, edit.side)
    if isinstance(edit, Insert) and rule and rule.kind == "code" and _BARE_COMMAND.fullmatch(edit.text):
        code = f"```{rule.language}\n{edit.text}\n```" if "\n" in edit.text else f"`{edit.text}`"
        edit = Insert(code, edit.side)
    return Signal(
        kind=kind,
        skill=applied.skill.name,
        folder=applied.skill.folder,
        file=document.file,
        rule=rule.anchor if rule else None,
        edit=edit,
        evidence=proposal.evidence,
        why=proposal.why,
        judge=judge,
        may_be_random=proposal.may_be_random and kind is Kind.SKILL_DEFECT,
        hold=f"The fault is in the script `{script}`, and skillmend edits no scripts. Fix it there."
        if script
        else "",
    )


def applied_skill(case: Case, name: str) -> Applied:
    for applied in case.skills:
        if applied.skill.name == name:
            return applied
    raise Unsupported(
        f"the run applied no skill of that name, only {', '.join(a.skill.name for a in case.skills)}."
    )


def _rule(documents: list[Document], proposal: Proposal) -> tuple[Document, Rule]:
    """The words find the rule, first those that the edit works on; the number only breaks ties."""
    for document in documents:
        for quote in filter(None, (collapse(_worked_on(proposal.edit)), collapse(proposal.quote or ""))):
            if rule := document.locate(quote, proposal.rule):
                return document, rule
    raise Unsupported("the words that it quotes are not in exactly one rule of the skill.")


def _unredacted(edit: Edit | None, documents: list[Document]) -> Edit | None:
    """The model saw the rules redacted. Where it quotes a mark, put back what the rule says there."""
    quote = _worked_on(edit)
    if MARK not in quote:
        return edit
    pattern = re.compile(quote_pattern(quote).pattern.replace(re.escape(MARK), r"([^\s`/]+)"))
    found = next(filter(None, (pattern.search(rule.text) for one in documents for rule in one.rules)), None)
    if found and isinstance(edit, Remind):
        return msgspec.structs.replace(edit, quote=found[0])
    if found and isinstance(edit, Replace):
        values = iter(found.groups())
        return Replace(found[0], re.sub(re.escape(MARK), lambda _: next(values, MARK), edit.new))
    return edit


def _worked_on(edit: Edit | None) -> str:
    return edit.old if isinstance(edit, Replace) else edit.quote if isinstance(edit, Remind) else ""


def _script(applied: Applied, path: str) -> str:
    """The bundled file that the model names, which it may have seen under another folder."""
    skill = applied.skill
    name = path.strip().replace("\\", "/").rpartition("/")[2]
    bundled = (
        [file for file in skill.tree.files(skill.folder) if file.rpartition("/")[2] == name] if name else []
    )
    if name.endswith(".md"):
        return ""
    return bundled[0].removeprefix(f"{skill.folder}/") if bundled else clip(path.strip(), 200)
