"""The ways in which a failure of a command that was typed as written shows its rule to be wrong."""

import re

from skillmend.judge.builtin.answers import Answer, code, defect, failed, needs_model
from skillmend.judge.builtin.calls import cite, output_lines
from skillmend.judge.builtin.facts import Facts, Failure
from skillmend.judge.builtin.rewrite import Variant, replacement, variants
from skillmend.judge.builtin.shell import PLACEHOLDER, is_flag
from skillmend.judge.builtin.wording import names, pattern, says, tokens
from skillmend.signal import Edit, Evidence, Signal

_KILLED_BY_TIME_LIMIT = 124


def rejected(facts: Facts, failure: Failure) -> Answer | None:
    """The program refuses the skill's own words, or asks for a flag that they lack."""
    if failure.retry or failure.passed_before or not failure.saying("misuse"):
        return None
    complaint = "\n".join(output_lines(failure.call.step))
    cures = []
    for variant in variants(facts, failure):
        wrong = tokens(variant.removed, variant.added) or set(variant.removed)
        lacking = set() if variant.removed or not failure.match.followed else tokens(variant.added)
        if line := failure.saying("misuse", naming=wrong | lacking):
            cures.append(
                (_is_linked(facts, failure, variant), names(complaint, tokens(variant.added)), variant, line)
            )
    best = [cure for cure in cures if cure[:2] == max(other[:2] for other in cures)]
    if len(best) == 1:
        is_linked, _, variant, line = best[0]
        # Any subcommand that exists passes, so a bare swap has to be vouched for, or to have done the job.
        if is_linked or any(map(is_flag, variant.added + variant.removed)) or _went_on(facts, failure):
            return _cured(failure, variant, line, "the program refused the skill's own words")
    if line := failure.saying("misuse", naming=_own_words(failure)):
        return _defect(failure, None, [line], "the program refused the skill's own words")
    return None


def contradicted(facts: Facts, failure: Failure) -> Answer | None:
    """Nothing answers at the skill's port, and the run itself shows the service at another."""
    words = failure.instruction.command.words
    ports = [(at, found[1]) for at, word in enumerate(words) if (found := re.search(r":(\d{2,5})\b", word))]
    line = failure.saying("transient", "error") if ports else None
    if not line:
        return None
    at, port = ports[0]
    steps = [*facts.steps_before(failure.call), *facts.steps_after(failure.call)]
    tries = re.compile(rf"\b{port}\b")
    printed = [(step, it) for step in steps if not step.mentions(tries) for it in output_lines(step)]
    printed = [(step, it) for step, it in printed if step.number > failure.instruction.source.read_at]
    heard = {
        found["port"]: cite(step.number, it)
        for step, it in printed
        if (found := pattern("listening").search(it))
    }
    if len(heard) != 1 or any(names(it, [port]) for _, it in printed):
        return None
    [(actual, announcement)] = heard.items()
    typed = "\n".join(step.text(2000) for step in steps if step.number <= announcement.step)
    if names(typed, [actual]):
        return None
    reason = f"the run shows the service on port {actual}"
    for variant in variants(facts, failure):
        if tokens(variant.added, variant.removed) == {actual}:
            return _cured(failure, variant, line, reason, also=announcement)
    source = failure.instruction.command.source(at, at)
    edit = replacement(facts, failure.instruction, at, at, source.replace(f":{port}", f":{actual}"))
    return _defect(failure, edit, [line, announcement], reason, may_be_random=True)


def cut_short(facts: Facts, failure: Failure) -> Answer | None:
    """The skill's own time limit ends the command. Once may be a slow day."""
    command = failure.instruction.command
    has_limit = says("limit", command.text) and any(re.fullmatch(r"\d+[smh]?", it) for it in command.words)
    timed_out = failure.call.step.exit_code == _KILLED_BY_TIME_LIMIT or failure.saying("limit")
    nearby = (line for step in facts.steps_after(failure.call) for line in output_lines(step))
    if not (has_limit and timed_out) or any(says("outage", line) for line in (*failure.errors, *nearby)):
        return None
    reason = "the skill's own time limit ended it"
    for variant in variants(facts, failure):
        if (
            all(re.fullmatch(r"\d+[smh]?", word) for word in variant.removed + variant.added)
            and variant.added
        ):
            return _cured(failure, variant, failure.evidence, reason, may_be_random=failure.attempts < 2)
    return _defect(failure, None, [failure.evidence], reason, may_be_random=True)


def replaced(facts: Facts, failure: Failure) -> Answer | None:
    """A variant passed with nothing else changed, and the run shows where the agent got it from."""
    variant = next(iter(variants(facts, failure)), None)
    if variant is None:
        return None
    subject = (
        f"{failed(failure)} and {code(variant.call.command.text)} passed at step {variant.call.step.number}"
    )
    if changes := facts.changes(failure.call, variant.call):
        return needs_model(subject, f"step {changes[0]} may be what made the difference")
    if _is_other_folder(facts, failure, variant):
        return f"Noise: {subject}, which is the same path seen from another folder."
    new = tokens(variant.added, variant.removed)
    origin = next(
        (line for line in facts.read_between(failure.call, variant.call) if names(line.quote, new)), None
    )
    absent = failure.saying("absent", naming=tokens(variant.removed, variant.added))
    if absent and variant.added and (origin or not new):
        return _cured(failure, variant, absent, "what the skill names does not exist", also=origin)
    if origin and _is_setting(variant):
        reason = "nothing but a setting that the agent looked up had changed"
        return _cured(failure, variant, failure.evidence, reason, also=origin)
    return needs_model(subject, "nothing shows that the variant does the same job")


def crashed(facts: Facts, failure: Failure) -> Answer | None:
    """A script that comes with the skill crashes. The bot never edits scripts."""
    skill = failure.instruction.source.applied.skill
    for word in failure.call.command.words[:3]:
        script = re.sub(rf"^(?:.*/{re.escape(skill.name)}/|\./|\$[{{\w}}]+/)", "", word)
        is_bundled = "." in script and (skill.read(script) is not None or f"/{skill.name}/" in word)
        printed = "\n".join(output_lines(failure.call.step))
        if (
            is_bundled
            and not failure.saying("transient")
            and says("crash", printed)
            and script.rpartition("/")[2] in printed
        ):
            hold = (
                f"The fault is in the bundled script {script}, and scripts are never edited. Fix it by hand."
            )
            return _defect(
                failure, None, [failure.evidence], "the script that comes with the skill crashed", hold=hold
            )
    return None


def dangling(facts: Facts, failure: Failure) -> Answer | None:
    """A path that the skill gives is not there, and the run shows no other. It may be this checkout."""
    paths = [word for word in _own_words(failure) if re.search(r"/|\w\.\w", word)]
    line = failure.saying("absent", naming=paths)
    if not line or any(step.role == "user" for step in facts.steps_before(failure.call)[-1:]):
        return None
    return _defect(failure, None, [line], "a path that the skill gives does not exist", may_be_random=True)


def _own_words(failure: Failure) -> list[str]:
    """The words of the failing command that the skill spells out. Programs name themselves in any error."""
    words = [failure.instruction.command.words[index] for index in failure.match.pairs.values()]
    given = [word for word in words if not PLACEHOLDER.search(word) and word != failure.call.command.program]
    return [] if failure.saying("misuse", naming=failure.match.extra) else given


def _is_linked(facts: Facts, failure: Failure, variant: Variant) -> bool:
    """Whether the program says that the one word gave way to the other."""
    printed = "\n".join(line.quote for line in facts.read_between(failure.call, variant.call))
    hints = (printed[found.start() :][:120] for found in pattern("successor").finditer(printed))
    lines = (
        line for line in printed.splitlines() if names(line, variant.removed) and says("successor", line)
    )
    return any(names(text, tokens(variant.added, variant.removed)) for text in (*hints, *lines))


def _went_on(facts: Facts, failure: Failure) -> bool:
    return facts.run.outcome != "failure" or not facts.is_final(failure)


def _is_setting(variant: Variant) -> bool:
    """Whether a flag or variable gave way to another with the same value."""
    old, new = ([word.partition("=") for word in side] for side in (variant.removed, variant.added))
    return len(old) == len(new) == 1 and old[0][1:] == new[0][1:] and (bool(old[0][1]) or is_flag(old[0][0]))


def _is_other_folder(facts: Facts, failure: Failure, variant: Variant) -> bool:
    old, new = (f"/{side[0].removeprefix('./')}" if side else "" for side in (variant.removed, variant.added))
    moved = any(
        step.mentions(re.compile(r"\bcd ")) for step in (*facts.steps_before(failure.call), failure.call.step)
    )
    is_skills_folder = f"/{failure.instruction.source.applied.skill.name}/" in new
    return (
        bool(old and new)
        and (old.endswith(new) or new.endswith(old))
        and (moved or is_skills_folder or ".." in new)
    )


def _cured(
    failure: Failure,
    variant: Variant,
    line: Evidence,
    reason: str,
    *,
    also: Evidence | None = None,
    may_be_random: bool = False,
) -> Signal:
    reason = f"{reason}, and {code(variant.call.command.text)} passed"
    return _defect(
        failure, variant.edit, [line, also, variant.call.cited()], reason, may_be_random=may_be_random
    )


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
