"""The ways in which the failure of a command shows its rule to be wrong."""

import re

from msgspec.structs import replace

from skillmend.judge.builtin.answers import Answer, Cited, defect, needs_model
from skillmend.judge.builtin.calls import cite, output_lines
from skillmend.judge.builtin.facts import Facts, Failure
from skillmend.judge.builtin.proof import is_circumstantial, is_mend
from skillmend.judge.builtin.rewrite import Variant, rewritten, variants
from skillmend.judge.builtin.wording import code, names, pattern, says, terms
from skillmend.judge.shell import PLACEHOLDER, is_flag
from skillmend.signal import Evidence, Signal

_KILLED_BY_TIME_LIMIT = 124
_DURATION = re.compile(r"(?:^|=)\d+[smh]?$")
_PORT = re.compile(r"(?::|(?i:port)[ =]| -p )(\d{2,5})\b")
_SECONDS = re.compile(r"(\d+)(?:\.\d+)? ?(?:s\b|sec|秒)", re.ASCII)


def rejected(facts: Facts, failure: Failure) -> Answer | None:
    """The program refuses the skill's own words, or asks for a flag that they lack."""
    if failure.retry or failure.passed_before or not failure.saying("misuse"):
        return None
    if failure.match.substituted or failure.naming(failure.match.extra, "misuse"):
        return None
    refusal = failure.naming(_own_words(failure), "misuse")
    cures = []
    for variant in variants(facts, failure):
        is_completion = failure.match.followed and not variant.removed
        line = failure.naming(variant.old | (variant.new if is_completion else set()), "misuse")
        if line := line or (refusal if is_completion else None):
            cures.append((variant, [line]))
    vouched = [cure for cure in cures if _is_successor(facts, failure, cure[0])]
    # Any subcommand that exists passes, so an unannounced one has to be the only one, and to do the job.
    is_sure = _did_the_job(facts, failure) or any(any(map(is_flag, it.old | it.new)) for it, _ in cures)
    if (vouched or (len(cures) == 1 and is_sure)) and is_mend(facts, failure, (vouched or cures)[0][0]):
        return _cured(facts, failure, *(vouched or cures)[0], "refused")
    return _unfixed(failure, refusal, "refused") if refusal else None


def crashed(facts: Facts, failure: Failure) -> Answer | None:
    """A script that comes with the skill crashes, or passed only once the agent had mended it."""
    skill = failure.instruction.source.applied.skill
    printed = "\n".join(output_lines(failure.call.step))
    if failure.saying("transient", "dependency"):
        return None
    is_cured = failure.retry and not failure.passed_before and failure.instruction.advances
    between = range(failure.call.step.number, failure.retry.step.number) if failure.retry and is_cured else ()
    fixes = [step for step in facts.run.steps if step.number in between and step.writes]
    files = {path.removeprefix(f"{skill.folder}/") for path in skill.tree.files(skill.folder)}
    home = f"skills/{skill.name}/"
    for word in failure.call.command.words[:3]:
        script = re.sub(rf"^(?:.*{re.escape(home)}|\./|\$[{{\w}}]+/)", "", word)
        name = re.compile(re.escape(script.rpartition("/")[2]))
        is_bad = (name.search(printed) and says("crash", printed)) or any(it.mentions(name) for it in fixes)
        if (home in word or script in files) and is_bad:
            hold = f"The fault is in the bundled script {script}, which the bot never edits. Fix it by hand."
            return replace(_unfixed(failure, failure.evidence, "script"), hold=hold)
    return None


def contradicted(facts: Facts, failure: Failure) -> Answer | None:
    """Nothing answers at the skill's port, and the run itself shows the service at another."""
    command = failure.instruction.command
    ports = list(_PORT.finditer(command.text))
    if len(ports) != 1 or (failure.errors and not failure.saying("transient", "outage")):
        return None
    port = ports[0][1]
    around = (*facts.timeline.before(failure.call.step), *facts.timeline.after(failure.call.step))
    steps = [step for step in around if not step.shows_skill and not step.mentions(re.compile(port))]
    printed = [cite(step.number, line) for step in steps for line in output_lines(step)]
    cures = {new: it for it in variants(facts, failure) if it.old == {port} for new in it.new}
    heard = {new: line for line in reversed(printed) for new in cures if names(line.quote, [new])}
    heard = heard or {it["port"]: line for line in printed if (it := pattern("listening").search(line.quote))}
    # Of several listeners, the rule means the one that it has most words in common with.
    about = terms(failure.instruction.about)
    shared = {actual: len(about & terms(line.quote)) for actual, line in heard.items()}
    meant = [actual for actual in heard if shared[actual] == max(shared.values())]
    if len(meant) != 1 or any(names(line.quote, [port]) for line in printed):
        return None
    actual, said = meant[0], heard[meant[0]]
    if any(step.mentions(re.compile(actual)) for step in steps if step.number <= said.step):
        return None
    if actual in cures:
        is_peculiar = says("own_machine", said.quote)
        return _cured(facts, failure, cures[actual], [failure.evidence, said], "port", random=is_peculiar)
    edit = rewritten(failure.instruction, command.text.replace(port, actual))
    evidence = [failure.call.cited(), failure.evidence, said]
    return defect(failure.instruction.source, edit, evidence, "port", random=True)


def cut_short(facts: Facts, failure: Failure) -> Answer | None:
    """The skill's own time limit ends the command. Once may be a slow day, unless past runs were as slow."""
    command, step = failure.instruction.command, failure.call.step
    has_limit = says("limit", command.text) and any(map(_DURATION.search, command.words))
    if not has_limit or not (step.exit_code == _KILLED_BY_TIME_LIMIT or failure.saying("limit")):
        return None
    later = [line for it in facts.timeline.after(step) if it.passed for line in output_lines(it)]
    if failure.saying("outage") or any(says("outage", line) for line in later):
        return None
    for variant in variants(facts, failure):
        if variant.added and all(map(_DURATION.search, variant.removed + variant.added)):
            limit = min(map(int, re.findall(r"\d+", " ".join(variant.removed))), default=0)
            past = (it.quote for it in facts.timeline.read_between(failure.call, variant.call))
            slow = [line for line in past if any(int(it) > limit for it in _SECONDS.findall(line))]
            random = failure.attempts < 2 and len(slow) < 3
            return _cured(facts, failure, variant, [failure.evidence], "limit", random=random)
    # What is broken does not finish under any limit.
    if facts.skipped_before(failure) or any(says("error", it) and not says("limit", it) for it in later):
        return None
    return _unfixed(failure, failure.evidence, "limit", random=True)


def replaced(facts: Facts, failure: Failure) -> Answer | None:
    """A variant passed, and nothing else changed."""
    variant = next(iter(variants(facts, failure)), None)
    if variant is None:
        return None
    subject = f"{failure} and {code(variant.call.command.text)} passed at step {variant.call.step.number}"
    if changes := facts.timeline.changes(failure.call, variant.call):
        return needs_model(subject, f"step {changes[0]} may be what made the difference")
    is_done = _did_the_job(facts, failure) or any("/" in word for word in variant.removed)
    if failure.saying("verdict") or not (is_done and is_mend(facts, failure, variant)):
        return needs_model(subject, "nothing shows that the variant does the same job")
    read, named = facts.timeline.read_between(failure.call, variant.call), failure.naming(variant.old)
    origin = next((line for line in read if names(line.quote, variant.new)), None)
    line, reason = (named, "refused") if named else (failure.evidence, "unexplained")
    return _cured(facts, failure, variant, [line, origin], reason)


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
    return _unfixed(failure, lack or failure.evidence, "unexplained", random=True)


def _own_words(failure: Failure) -> list[str]:
    """The words of the failing command that the skill spells out. Programs name themselves in any error."""
    words = [failure.instruction.command.words[index] for index in failure.match.pairs.values()]
    return [word for word in words if not PLACEHOLDER.search(word) and word != failure.call.command.program]


def _is_successor(facts: Facts, failure: Failure, variant: Variant) -> bool:
    """Whether the program says that the one word gave way to the other."""
    read = [line.quote for line in facts.timeline.read_between(failure.call, variant.call)]
    printed = "\n".join(read)
    hints = [printed[found.start() :][:120] for found in pattern("successor").finditer(printed)]
    hints += [it for it in read if names(it, variant.removed) and not says("usage", it) and "," not in it]
    return any(names(hint, variant.new) for hint in hints)


def _did_the_job(facts: Facts, failure: Failure) -> bool:
    return facts.run.outcome != "failure" or not facts.is_final(failure)


def _cured(
    facts: Facts, failure: Failure, variant: Variant, shown: Cited, reason: str, *, random: bool = False
) -> Signal:
    source, cure = failure.instruction.source, variant.call
    evidence = [failure.call.cited(), *shown, cure.cited()]
    random = random or is_circumstantial(facts, failure, variant)
    return defect(source, variant.edit, evidence, reason, "cured", random=random, cure=cure.command.text)


def _unfixed(failure: Failure, line: Evidence, reason: str, *, random: bool = False) -> Signal:
    return defect(failure.instruction.source, None, [failure.call.cited(), line], reason, random=random)
