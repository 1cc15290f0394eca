"""A command failed, then passed unchanged. The skill may lack what came in between."""

import re
from collections.abc import Iterator
from itertools import product, takewhile

from skillmend.judge.builtin.answers import Answer, defect
from skillmend.judge.builtin.calls import Call, cite, output_lines
from skillmend.judge.builtin.facts import Facts, Failure
from skillmend.judge.builtin.instructions import Source
from skillmend.judge.builtin.rewrite import generalise, is_of_one_run, rewritten
from skillmend.judge.builtin.wording import any_is, is_evasive, names, prevents, says, terms, write
from skillmend.judge.shell import PLACEHOLDER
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
    if command.is_builtin or is_evasive(call.matches[0].extra if call.matches else command.words[1:]):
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
    first, second = early.command.text, late.command.text
    if late.source.rule is early.source.rule:
        middle = late.source.rule.text.partition(first)[2].partition(second)[0]
        edit = Replace(first + middle + second, second + middle + first)
    # A flake also passes on a later try, whatever ran in between.
    complaint = "\n".join(output_lines(failure.call.step))
    shared = terms(complaint) & terms(late.about) - terms(early.command.program)
    evidence = [failure.evidence, cure.cited(), retry.cited()]
    random = not (shared or prevents(late.about, complaint) or failure.saying("absent"))
    return defect(late.source, edit, evidence, "late", random=random, command=first, cure=second)


def _incomplete(facts: Facts, failure: Failure, cure: Call, retry: Call) -> Answer | None:
    """The cure is a command that the skill never mentions."""
    instruction, source = failure.instruction, failure.instruction.source
    shared = [*takewhile(lambda word: word in retry.command.words, cure.command.words)]
    if names(source.document.source, [" ".join(cure.command.words[: max(2, len(shared) + 1)])]):
        return None
    text = generalise(cure.command.text, failure.match.values)
    edit: Edit | None = Insert(write("step", source.document.language, command=text), "before")
    if any(is_of_one_run(word, facts, instruction, retry) for word in text.split()[2:]):
        edit = None
    elif source.rule.kind == "code":
        edit = rewritten(instruction, f"{text}\n{instruction.command.text}")
    # Upkeep answers the state of one machine on one day.
    is_upkeep = any_is("upkeep", cure.command.words[1:3])
    evidence = [failure.evidence, cure.cited(), retry.cited()]
    return defect(source, edit, evidence, "lacking", random=is_upkeep, command=retry.command.text, cure=text)


def _misnamed(facts: Facts, failure: Failure, retry: Call) -> Answer | None:
    """A variable that the skill exports needed another name or another value, and the error says so."""
    exports = [it for it in facts.instructions if it.command.program == "export"]
    exported = [(it, call) for it in exports for call, match in facts.attempts[it][:1] if match.followed]
    for (instruction, first), call in product(exported, facts.remedies(failure)):
        old, new = first.command.words[-1], call.command.words[-1]
        (name, _, value), (new_name, _, new_value) = old.partition("="), new.partition("=")
        if call.command.program != "export" or (name == new_name) == (value == new_value):
            continue
        if name == new_name:
            is_own = any_is("personal", [name]) or is_of_one_run(new_value, facts, instruction, call)
            line = old in instruction.command.text and not is_own and failure.naming([value], "misuse")
        else:
            old, new = name, new_name
            line = not names(instruction.source.document.source, [new]) and failure.naming([new])
        if line:
            return _swapped(instruction.source, old, new, [line, call.cited()], retry)
    return None


def _swapped(source: Source, old: str, new: str, evidence: list[Evidence], retry: Call) -> Answer:
    edit, cited = Replace(old, new), [*evidence, retry.cited()]
    return defect(source, edit, cited, "swapped", command=retry.command.text, old=old, new=new)


def _misplaced(facts: Facts, failure: Failure, retry: Call) -> Answer | None:
    """Files had to go from the folder that a rule names to one that the project names."""
    # A tool's echo of a file that the agent wrote is not the project speaking.
    written = {step.number for step in facts.timeline.after(failure.call.step, retry) if step.writes}
    read = [line for line in facts.timeline.read_between(failure.call, retry) if line.step not in written]
    for source, folder in _folders(failure):
        inside = re.compile(rf"(?<![\w.-]){re.escape(folder)}/([\w.-]+)")
        before = (step for step in facts.timeline.before(failure.call.step) if step.number > source.read_at)
        used = {it[1]: cite(step.number, it[0]) for step in before if (it := inside.search(step.text(500)))}
        for target, move in _moves(facts, failure, folder, list(used)) if used else ():
            origin = next((line for line in read if names(line.quote, [target])), None)
            if origin and target != folder and not names(source.document.source, [f"{target}/"]):
                evidence = [[*used.values()][-1], failure.evidence, origin, move]
                return _swapped(source, f"{folder}/", f"{target}/", evidence, retry)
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
        is_elsewhere = found and not f"/{found[1]}".endswith(f"/{folder}")
        parts = found[1].strip("/").split("/") if found and is_elsewhere else []
        tails = ("/".join(parts[start:]) for start in range(len(parts)))
        yield from ((tail, cite(step.number, f"{tail}/")) for tail in tails)
