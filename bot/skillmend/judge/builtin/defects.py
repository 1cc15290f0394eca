"""The ways in which the failure of a command shows its rule to be wrong."""

import re

from skillmend.judge.builtin.answers import Answer, defect, needs_model
from skillmend.judge.builtin.calls import cite, output_lines
from skillmend.judge.builtin.facts import Facts, Failure
from skillmend.judge.builtin.rewrite import Variant, replacement, variants
from skillmend.judge.builtin.shell import PLACEHOLDER, is_flag
from skillmend.judge.builtin.wording import any_is, code, names, pattern, says, tokens
from skillmend.signal import Edit, Evidence, Signal

_KILLED_BY_TIME_LIMIT = 124
_DURATION = re.compile(r"(?:^|=)\d+[smh]?$")
_PATH = re.compile(r"/|\w\.[a-z]")


def rejected(facts: Facts, failure: Failure) -> Answer | None:
    """The program refuses the skill's own words, or asks for a flag that they lack."""
    if failure.retry or failure.passed_before or not failure.saying("misuse"):
        return None
    if failure.naming(failure.match.extra, "misuse"):
        return None
    reason = "the program refused the skill's own words"
    refusal = failure.naming(_own_words(failure), "misuse")
    cures = []
    for variant in variants(facts, failure):
        is_completion = failure.match.followed and not variant.removed
        line = failure.naming(variant.old | (variant.new if is_completion else set()), "misuse")
        if line := line or (refusal if is_completion else None):
            cures.append((variant, line))
    vouched = [cure for cure in cures if _is_successor(facts, failure, cure[0])]
    # Any subcommand that exists passes, so an unannounced one has to be the only one, and to do the job.
    is_plain = len(cures) == 1 and (
        _did_the_job(facts, failure) or any(map(is_flag, cures[0][0].old | cures[0][0].new))
    )
    if vouched or is_plain:
        return _cured(facts, failure, *(vouched or cures)[0], reason)
    return _defect(failure, None, [refusal], reason) if refusal else None


def crashed(facts: Facts, failure: Failure) -> Answer | None:
    """A script that comes with the skill crashes, or passed only once the agent had mended it."""
    skill = failure.instruction.source.applied.skill
    printed = "\n".join(output_lines(failure.call.step))
    if failure.saying("transient", "dependency"):
        return None
    files = {path.removeprefix(f"{skill.folder}/") for path in skill.tree.files(skill.folder)}
    home = f"skills/{skill.name}/"
    for word in failure.call.command.words[:3]:
        script = re.sub(rf"^(?:.*{re.escape(home)}|\./|\$[{{\w}}]+/)", "", word)
        name = script.rpartition("/")[2]
        has_crashed = name in printed and says("crash", printed)
        if (home in word or script in files) and (has_crashed or _was_mended(facts, failure, name)):
            hold = f"The fault is in the bundled script {script}, which the bot never edits. Fix it by hand."
            return _defect(failure, None, [failure.evidence], "the skill's own script is at fault", hold=hold)
    return None


def contradicted(facts: Facts, failure: Failure) -> Answer | None:
    """Nothing answers at the skill's port, and the run itself shows the service at another."""
    command = failure.instruction.command
    ports = {at: it[1] for at, word in enumerate(command.words) if (it := re.search(r":(\d{2,5})\b", word))}
    if len(ports) != 1:
        return None
    [(at, port)] = ports.items()
    around = (*facts.timeline.before(failure.call.step), *facts.timeline.after(failure.call.step))
    steps = [step for step in around if not step.shows_skill and not step.mentions(re.compile(port))]
    printed = [cite(step.number, line) for step in steps for line in output_lines(step)]
    heard = {it["port"]: line for line in printed if (it := pattern("listening").search(line.quote))}
    if len(heard) != 1 or any(names(line.quote, [port]) for line in printed):
        return None
    [(actual, announcement)] = heard.items()
    if any(step.mentions(re.compile(actual)) for step in steps if step.number <= announcement.step):
        return None
    reason = f"the run shows the service on port {actual}"
    if cure := next((variant for variant in variants(facts, failure) if variant.new == {actual}), None):
        return _cured(facts, failure, cure, failure.evidence, reason, also=announcement)
    new = command.source(at, at).replace(f":{port}", f":{actual}")
    edit = replacement(facts, failure.instruction, at, at, new)
    return _defect(failure, edit, [failure.evidence, announcement], reason, may_be_random=True)


def cut_short(facts: Facts, failure: Failure) -> Answer | None:
    """The skill's own time limit ends the command. Once may be a slow day."""
    command, step = failure.instruction.command, failure.call.step
    has_limit = says("limit", command.text) and any(map(_DURATION.search, command.words))
    if not has_limit or not (step.exit_code == _KILLED_BY_TIME_LIMIT or failure.saying("limit")):
        return None
    if any(says("outage", line) for it in (step, *facts.timeline.after(step)) for line in output_lines(it)):
        return None
    reason = "the skill's own time limit ended it"
    for variant in variants(facts, failure):
        if variant.added and all(map(_DURATION.search, variant.removed + variant.added)):
            return _cured(
                facts, failure, variant, failure.evidence, reason, may_be_random=failure.attempts < 2
            )
    return _defect(failure, None, [failure.evidence], reason, may_be_random=True)


def replaced(facts: Facts, failure: Failure) -> Answer | None:
    """A variant passed, and nothing else changed. It may be luck unless the run points to the difference."""
    variant = next(iter(variants(facts, failure)), None)
    if variant is None:
        return None
    subject = f"{failure} and {code(variant.call.command.text)} passed at step {variant.call.step.number}"
    if changes := facts.timeline.changes(failure.call, variant.call):
        return needs_model(subject, f"step {changes[0]} may be what made the difference")
    learned = [word for word in variant.new if not word.isdigit()]
    read = facts.timeline.read_between(failure.call, variant.call)
    origin = next((line for line in read if names(line.quote, learned)), None)
    named = failure.naming(variant.old)
    # A listing that has the new word and lacks the old says "no such thing" in any language.
    listing = "\n".join(line.quote for line in read if line.step != failure.call.step.number)
    is_unlisted = named and names(listing, learned) and not names(listing, variant.old)
    is_absent = bool(failure.naming(tokens(variant.removed), "absent") or is_unlisted)
    if not _is_same_job(facts, failure, variant, is_absent=is_absent):
        return needs_model(subject, "nothing shows that the variant does the same job")
    reason = "it failed on the very words that differ" if named else "it failed with nothing else amiss"
    is_traced = named or origin or is_absent
    return _cured(
        facts, failure, variant, named or failure.evidence, reason, also=origin, may_be_random=not is_traced
    )


def persistent(facts: Facts, failure: Failure) -> Answer | None:
    """It fails as written, and the agent did nothing that could be to blame. It may be this checkout."""
    flagged = failure.naming([word for word in _own_words(failure) if is_flag(word)])
    lack = flagged or failure.naming(_own_words(failure), "absent") or failure.saying("absent")
    if not (lack or failure.attempts > 1) or not facts.is_final(failure):
        return None
    if facts.timeline.has_own_work(failure.call) and not flagged:
        return None
    if failure.saying("verdict") or failure.naming([*failure.match.extra, *failure.match.values.values()]):
        return None
    # A library may be missing from the machine, or from a search path that the skill sets.
    if failure.saying("dependency") and not any("=" in word for word in _own_words(failure)):
        return None
    reason = "it failed as written, and nothing else in the run explains that"
    return _defect(failure, None, [lack or failure.evidence], reason, may_be_random=True)


def _was_mended(facts: Facts, failure: Failure, script: str) -> bool:
    if not failure.retry or failure.passed_before or not failure.instruction.advances:
        return False
    between, name = range(failure.call.step.number, failure.retry.step.number), re.compile(re.escape(script))
    return any(step.writes and step.number in between and step.mentions(name) for step in facts.run.steps)


def _own_words(failure: Failure) -> list[str]:
    """The words of the failing command that the skill spells out. Programs name themselves in any error."""
    words = [failure.instruction.command.words[index] for index in failure.match.pairs.values()]
    return [word for word in words if not PLACEHOLDER.search(word) and word != failure.call.command.program]


def _is_successor(facts: Facts, failure: Failure, variant: Variant) -> bool:
    """Whether the program says that the one word gave way to the other."""
    read = [line.quote for line in facts.timeline.read_between(failure.call, variant.call)]
    printed = "\n".join(read)
    hints = [printed[found.start() :][:120] for found in pattern("successor").finditer(printed)]
    hints += [
        line for line in read if names(line, variant.removed) and not says("usage", line) and "," not in line
    ]
    return any(names(hint, variant.new) for hint in hints)


def _did_the_job(facts: Facts, failure: Failure) -> bool:
    return facts.run.outcome != "failure" or not facts.is_final(failure)


def _is_same_job(facts: Facts, failure: Failure, variant: Variant, *, is_absent: bool) -> bool:
    """Whether the variant mends a path, a setting or a missing flag, rather than choosing something else."""
    instruction = failure.instruction
    if any_is("personal", (word for word in variant.added if is_flag(word) or "=" in word)):
        return False
    if not variant.removed:
        is_setting = any(is_flag(word) or "=" in word for word in variant.added)
        return is_setting and not failure.saying("verdict") and _did_the_job(facts, failure)
    if len(variant.removed) != 1 or len(variant.added) != 1:
        return False
    [old], [new] = variant.removed, variant.added
    if _PATH.search(old) and "=" not in old:
        is_relative_to_skill = f"/{instruction.source.applied.skill.name}/" in new
        return is_absent and not is_relative_to_skill
    at = instruction.command.words.index(old)
    before, after = ("", *instruction.command.words)[at], (*instruction.command.words, "-")[at + 1]
    is_setting = "=" in old or (is_flag(old) and not is_flag(after)) or (is_flag(before) and not is_flag(old))
    is_known = new.isalpha() and names(instruction.source.document.source, [new])
    is_other_choice = not is_absent and (is_known or (any_is("destination", [before]) and old not in new))
    is_local_choice = says("bar", f"{before} {old}") or (is_flag(before) and any_is("personal", [before]))
    return (
        (is_setting or is_absent)
        and not (is_other_choice or is_local_choice)
        and _did_the_job(facts, failure)
    )


def _cured(
    facts: Facts,
    failure: Failure,
    variant: Variant,
    line: Evidence,
    reason: str,
    *,
    also: Evidence | None = None,
    may_be_random: bool = False,
) -> Signal:
    reason = f"{reason}, and {code(variant.call.command.text)} passed"
    evidence = [line, also, variant.call.cited()]
    # The skill may be right everywhere else.
    may_be_random = may_be_random or says("own_machine", facts.timeline.asked(failure.call))
    return _defect(failure, variant.edit, evidence, reason, may_be_random=may_be_random)


def _defect(
    failure: Failure,
    edit: Edit | None,
    evidence: list[Evidence | None],
    reason: str,
    *,
    may_be_random: bool = False,
    hold: str = "",
) -> Signal:
    cited = [failure.call.cited(), *evidence]
    return defect(failure.instruction.source, edit, cited, reason, may_be_random=may_be_random, hold=hold)
