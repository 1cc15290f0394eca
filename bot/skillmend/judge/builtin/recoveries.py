"""A command failed, then passed unchanged. The skill may lack what came in between."""

import re
from collections.abc import Iterator

from skillmend.judge.builtin.answers import Answer, defect
from skillmend.judge.builtin.calls import Call, cite, output_lines
from skillmend.judge.builtin.facts import Facts, Failure
from skillmend.judge.builtin.instructions import Source
from skillmend.judge.builtin.rewrite import generalise, is_of_one_run, rewritten
from skillmend.judge.builtin.shell import PLACEHOLDER
from skillmend.judge.builtin.wording import any_is, code, names, prevents, says, terms, write
from skillmend.signal import Edit, Evidence, Insert, Move, Replace
from skillmend.text import code_spans


def recovered(facts: Facts, failure: Failure) -> Answer | None:
    retry, timeline = failure.retry, facts.timeline
    if not retry or failure.passed_before or failure.saying("transient", "outage"):
        return None
    cures = [call for call in facts.remedies(failure) if _may_cure(facts, failure, call)]
    answer = None
    if len(cures) == 1 and set(timeline.changes(failure.call, retry)) <= {cures[0].step.number}:
        decide = _misordered if cures[0].matches else _incomplete
        answer = decide(facts, failure, cures[0], retry)
    return answer or _misnamed(facts, failure, retry) or _misplaced(facts, failure, retry)


def _may_cure(facts: Facts, failure: Failure, call: Call) -> bool:
    """True of a step of the skill that does more than look, and of a command that the error points to."""
    command, complaint = call.command, "\n".join(output_lines(failure.call.step))
    if command.is_builtin or any(any_is(it, command.words[1:]) for it in ("probe", "looks", "weaker")):
        return False
    if len(command.words) > 1 and " ".join(command.words[:2]) in complaint:
        return True
    if call.matches:
        return all(match.instruction.advances for match in call.matches)
    if all(one.command.program != command.program for one in facts.instructions):
        return False
    subcommand = " ".join(command.words[1:2])
    is_named = terms(complaint) & terms(subcommand) - terms(failure.call.command.text)
    provides = failure.saying("absent") and says("changed", "\n".join(output_lines(call.step)))
    return bool(is_named or provides or prevents(subcommand, complaint))


def _misordered(facts: Facts, failure: Failure, cure: Call, retry: Call) -> Answer | None:
    """The cure is a step that the skill puts later."""
    early = failure.instruction
    late = next((match.instruction for match in cure.matches if match.followed), None)
    if late is None or late.stance != "required" or not early.precedes(late):
        return None
    edit: Edit = Move(early.source.rule.text, "before")
    if late.source.rule is early.source.rule:
        first, second = early.command.text, late.command.text
        middle = late.source.rule.text.partition(first)[2].partition(second)[0]
        edit = Replace(first + middle + second, second + middle + first)
    reason = f"{code(early.command.text)} passed only after {code(late.command.text)}, which comes later"
    return defect(late.source, edit, [failure.evidence, cure.cited(), retry.cited()], reason)


def _incomplete(facts: Facts, failure: Failure, cure: Call, retry: Call) -> Answer | None:
    """The cure is a command that the skill never mentions."""
    instruction, source = failure.instruction, failure.instruction.source
    if names(source.document.source, [" ".join(cure.command.words[:2])]):
        return None
    text = generalise(cure.command.text, failure.match.values)
    edit: Edit | None = Insert(write("step", source.document.language, command=text), "before")
    if any(is_of_one_run(word, facts, instruction, retry) for word in text.split()[2:]):
        edit = None
    elif source.rule.kind == "code":
        edit = rewritten(instruction, f"{text}\n{instruction.command.text}")
    reason = f"{code(instruction.command.text)} passed only after {code(text)}, which the skill lacks"
    # Upkeep answers the state of one machine on one day.
    is_upkeep = any_is("upkeep", cure.command.words[1:3])
    evidence = [failure.evidence, cure.cited(), retry.cited()]
    return defect(source, edit, evidence, reason, may_be_random=is_upkeep)


def _misnamed(facts: Facts, failure: Failure, retry: Call) -> Answer | None:
    """The value that the skill exports had to go into the variable that the error names."""
    exports = [it for it in facts.instructions if it.command.program == "export" and facts.attempts[it]]
    for call in facts.remedies(failure):
        new, _, value = call.command.words[-1].partition("=")
        line = failure.naming([new]) if call.command.program == "export" else None
        for instruction in exports if line else ():
            old, _, given = facts.attempts[instruction][0][0].command.words[-1].partition("=")
            if given == value and old != new and not names(instruction.source.document.source, [new]):
                evidence = [line, call.cited(), retry.cited()]
                reason = f"{code(retry.command.text)} passed only with {code(new)} in place of {code(old)}"
                return defect(instruction.source, Replace(old, new), evidence, reason)
    return None


def _misplaced(facts: Facts, failure: Failure, retry: Call) -> Answer | None:
    """Files had to go from the folder that a rule names to one that the project names."""
    read = facts.timeline.read_between(failure.call, retry)
    for source, folder in _folders(failure):
        inside = re.compile(rf"(?<![\w.-]){re.escape(folder)}/([\w.-]+)")
        before = (step for step in facts.timeline.before(failure.call.step) if step.number > source.read_at)
        used = {it[1]: cite(step.number, it[0]) for step in before if (it := inside.search(step.text(500)))}
        for target, move in _moves(facts, failure, folder, list(used)) if used else ():
            origin = next((line for line in read if names(line.quote, [target])), None)
            if origin and target != folder and not names(source.document.source, [f"{target}/"]):
                evidence = [[*used.values()][-1], failure.evidence, origin, move, retry.cited()]
                reason = f"{code(retry.command.text)} passed only once the files were in {code(target)}"
                return defect(source, Replace(f"{folder}/", f"{target}/"), evidence, reason)
    return None


def _folders(failure: Failure) -> Iterator[tuple[Source, str]]:
    """The folders that the rules up to the failing one name, nearest first."""
    failing = failure.instruction.source
    for rule in reversed(failing.document.rules[: failing.rule.number]):
        for span in code_spans(rule.text) if rule.kind != "code" else ():
            if found := re.fullmatch(r"([\w.-][\w./-]*)/[^/ ]*", PLACEHOLDER.sub("*", span)):
                yield Source(failing.applied, failing.document, rule), found[1]


def _moves(facts: Facts, failure: Failure, folder: str, files: list[str]) -> Iterator[tuple[str, Evidence]]:
    """The folders to which a command took the files, or in which the agent wrote them again."""
    for call in facts.remedies(failure):
        *_, origin, target = ("", *call.command.words)
        target = target.removesuffix(f"/{origin.rpartition('/')[2]}").rstrip("/")
        if f"{origin}/".startswith(f"{folder}/") and re.fullmatch(r"\.?\w[\w./-]*", target):
            yield target, call.cited()
    name = "|".join(map(re.escape, files))
    for step in facts.timeline.after(failure.call.step, failure.retry):
        found = re.search(rf"([\w./-]+)/(?:{name})", step.text(500)) if step.writes else None
        # A tool's path may start at the root, so each tail of it is a candidate, the longest first.
        parts = found[1].strip("/").split("/") if found else []
        for start in range(len(parts)):
            target = "/".join(parts[start:])
            yield target, cite(step.number, f"{target}/")
