"""A command of the skill failed and then passed unchanged. What happened in between may be what the skill lacks."""

import re
from collections.abc import Iterator

from skillmend.judge.builtin.answers import Answer, code, signal
from skillmend.judge.builtin.calls import Call, cite, output_lines
from skillmend.judge.builtin.facts import Facts, Failure
from skillmend.judge.builtin.instructions import Source
from skillmend.judge.builtin.rewrite import generalise, is_of_one_run
from skillmend.judge.builtin.shell import PLACEHOLDER
from skillmend.judge.builtin.wording import any_is, names, terms, write
from skillmend.signal import Edit, Insert, Kind, Move, Replace
from skillmend.text import code_spans


def misordered(facts: Facts, failure: Failure) -> Answer | None:
    """It passed once a step that the skill puts after it had been done."""
    retry, instruction = failure.retry, failure.instruction
    if not retry or not failure.saying("absent", "unready"):
        return None
    later = [
        (call, other)
        for other in facts.instructions
        if other.stance == "required" and instruction.precedes(other)
        for call, match in facts.attempts[other][:1]
        if match.followed and call.result == "passed" and failure.call.order < call.order < retry.order
    ]
    if len(later) != 1 or not _is_only_change(facts, failure, later[0][0]):
        return None
    call, other = later[0]
    if not terms(" ".join(failure.errors)) & _provides(call, other.prose):
        return None
    source = other.source
    edit: Edit = Move(instruction.source.rule.text, "before")
    if source.rule is instruction.source.rule:
        first, second, text = instruction.command.text, other.command.text, source.rule.text
        middle = text.partition(first)[2].partition(second)[0]
        edit = Replace(first + middle + second, second + middle + first)
    why = f"The agent kept to the skill's order, so this is no lapse: {code(instruction.command.text)} passed only after {code(other.command.text)}, which the skill puts later."
    return signal(Kind.SKILL_DEFECT, source, edit, [failure.evidence, call.cited(), retry.cited()], why)


def misplaced(facts: Facts, failure: Failure) -> Answer | None:
    """It passed once files had gone from the folder that a rule names to one that the project names."""
    retry = failure.retry
    if not retry or not failure.saying("absent", "unready"):
        return None
    between = facts.steps_after(failure.call, retry)
    read = [cite(step.number, it) for step in (failure.call.step, *between[:-1]) for it in output_lines(step)]
    for source, folder in _folders(failure):
        inside = re.compile(rf"(?<![\w.-]){re.escape(folder)}/([\w.-]+)")
        before = [step for step in facts.steps_before(failure.call) if step.number > source.read_at]
        written = [(step, found) for step in before if (found := inside.search(step.text(500)))]
        if not written:
            continue
        step, path = written[-1]
        for target, call in _moves(facts, failure, folder):
            origin = next((line for line in read if names(line.quote, [target])), None)
            if origin and not names(source.document.source, [f"{target}/"]):
                evidence = [cite(step.number, path[0]), failure.evidence, origin, call.cited(), retry.cited()]
                why = f"The agent used the folder that the rule gives, so this is no lapse: {code(failure.call.command.text)} passed only once the files were in {code(target)}."
                return signal(Kind.SKILL_DEFECT, source, Replace(f"{folder}/", f"{target}/"), evidence, why)
    return None


def incomplete(facts: Facts, failure: Failure) -> Answer | None:
    """It passed after a command that the skill never mentions, and that the error points to."""
    retry, instruction = failure.retry, failure.instruction
    if not retry or not failure.saying("absent", "unready"):
        return None
    programs = {one.command.program for one in facts.instructions}
    known = {call.command.words for call in facts.calls if call.matches or call.order < failure.call.order}
    complaint = "\n".join(output_lines(failure.call.step))
    cures = [
        call
        for call in facts.calls_between(failure.call, retry)
        if call.result == "passed" and call.command.words not in known and len(call.command.words) > 1
        if not any(any_is(kind, call.command.words[1:]) for kind in ("probe", "looks", "weaker"))
        if call.command.text in complaint
        or (call.command.program in programs and terms(complaint) & _provides(call))
    ]
    if len(cures) != 1 or not _is_only_change(facts, failure, cures[0]):
        return None
    text = generalise(cures[0].command.text, failure.match.values)
    is_general = not any(is_of_one_run(word, facts, instruction, retry) for word in text.split()[2:])
    edit: Edit = Insert(write("step", instruction.source.document.language, command=text), "before")
    if instruction.source.rule.kind == "code":
        edit = Replace(instruction.command.text, f"{text}\n{instruction.command.text}")
    why = f"The agent followed every step, so this is no lapse: {code(instruction.command.text)} passed only after {code(text)}, which the skill never mentions."
    evidence = [failure.evidence, cures[0].cited(), retry.cited()]
    return signal(Kind.SKILL_DEFECT, instruction.source, edit if is_general else None, evidence, why)


def _is_only_change(facts: Facts, failure: Failure, call: Call) -> bool:
    return failure.retry is not None and set(facts.changes(failure.call, failure.retry)) <= {call.step.number}


def _provides(call: Call, prose: str = "") -> set[str]:
    printed = output_lines(call.step)[:5]
    return terms(" ".join([*call.command.words[1:], prose, *printed])) - terms(call.command.program)


def _folders(failure: Failure) -> Iterator[tuple[Source, str]]:
    """The folders in which the rules up to the failing one tell the agent to put files."""
    failing = failure.instruction.source
    for rule in reversed(failing.document.rules[: failing.rule.number]):
        for span in code_spans(rule.text) if rule.kind != "code" else ():
            if found := re.fullmatch(r"([\w.-][\w./-]*)/[^/ ]*", PLACEHOLDER.sub("*", span)):
                yield Source(failing.applied, failing.document, rule), found[1]


def _moves(facts: Facts, failure: Failure, folder: str) -> Iterator[tuple[str, Call]]:
    """The folders to which a command took files from this one."""
    for call in facts.calls_between(failure.call, failure.retry):
        *_, origin, target = ("", *call.command.words)
        name = origin.rpartition("/")[2]
        target = target.removesuffix(f"/{name}").rstrip("/")
        is_move = f"{origin}/".startswith(f"{folder}/") and not f"{target}/".startswith(f"{folder}/")
        if is_move and call.result == "passed" and re.fullmatch(r"\.?\w[\w./-]*", target):
            yield target, call
