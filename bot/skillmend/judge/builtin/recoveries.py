"""A command failed, then passed unchanged. The skill may lack what came in between."""

from itertools import takewhile

from skillmend.judge.builtin.answers import Answer, defect
from skillmend.judge.builtin.calls import Call, output_lines
from skillmend.judge.builtin.facts import Facts, Failure
from skillmend.judge.builtin.rewrite import generalise, is_of_one_run, rewritten
from skillmend.judge.builtin.wording import any_is, is_evasive, names, prevents, says, terms, write
from skillmend.signal import Edit, Insert, Move, Replace


def recovered(facts: Facts, failure: Failure) -> Answer | None:
    retry, timeline = failure.retry, facts.timeline
    if not retry or failure.passed_before or failure.saying("transient", "outage"):
        return None
    cures = [call for call in facts.remedies(failure) if _may_cure(facts, failure, call)]
    if len(cures) != 1 or not set(timeline.changes(failure.call, retry)) <= {cures[0].step.number}:
        return None
    return (_misordered if cures[0].matches else _incomplete)(facts, failure, cures[0], retry)


def _may_cure(facts: Facts, failure: Failure, call: Call) -> bool:
    """True of a step of the skill that does more than look, and of a command that the error points to."""
    command, complaint = call.command, "\n".join(output_lines(failure.call.step))
    if command.is_builtin or is_evasive(call.matches[0].extra if call.matches else command.words[1:]):
        return False
    if len(command.words) > 1 and " ".join(command.words[:2]) in complaint:
        return not says("refers", complaint.partition(" ".join(command.words[:2]))[0][-10:])
    if call.matches:
        return all(match.instruction.advances for match in call.matches)
    if all(one.command.program != command.program for one in facts.instructions):
        return False
    subcommand = " ".join(command.words[1:2])
    is_named = terms(complaint) & terms(subcommand) - terms(failure.call.command.text)
    acts = call.step.number in facts.timeline.changes(failure.call, failure.retry or call)
    provides = failure.saying("absent") and says("changed", "\n".join(output_lines(call.step)))
    return bool((is_named and acts) or provides or prevents(subcommand, complaint))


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
    is_tied = shared or prevents(late.about, complaint) or failure.saying("absent")
    random = not is_tied or bool(failure.saying("verdict")) or says("tidies", second)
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
    # Upkeep answers the state of one machine on one day, and a repair the agent's own work.
    is_repair = failure.saying("verdict") or facts.timeline.has_own_work(failure.call)
    random = bool(is_repair) or any_is("upkeep", cure.command.words[1:3])
    evidence = [failure.evidence, cure.cited(), retry.cited()]
    return defect(source, edit, evidence, "lacking", random=random, command=retry.command.text, cure=text)
