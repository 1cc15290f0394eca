"""Whether a variant that passed is right for every run, and not just for this task, input or machine."""

import re
from itertools import pairwise
from pathlib import PurePosixPath

from skillmend.judge.builtin.facts import Facts, Failure
from skillmend.judge.builtin.rewrite import Variant, generalise
from skillmend.judge.builtin.wording import any_is, names, pattern, says
from skillmend.judge.shell import is_flag


def is_circumstantial(facts: Facts, failure: Failure, variant: Variant) -> bool:
    """Whether something other than the rule may have called for the variant."""
    timeline, call, instruction = facts.timeline, failure.call, failure.instruction
    wanted = re.search(rf"{re.escape(call.command.program)}\W+v?\d.*", instruction.source.document.source)
    tries = facts.attempts[instruction]
    works = any(it.result == "passed" and how.followed and not how.extra for it, how in tries)
    if works or timeline.is_peculiar(call.step, variant.call.step) or (wanted and says("newer", wanted[0])):
        return True
    changed = timeline.changes(call, variant.call)
    changes = [step for step in timeline.after(call.step) if step.number in changed and not step.writes]
    # A flag's name depends on the program alone. Any other word also depends on the project and the task.
    if any(map(is_flag, variant.old)) and variant.added:
        return any(it.role == "user" or any_is("upkeep", it.text(500).split()) for it in changes)
    new = [word for word in variant.added if not is_flag(word) and not word.isdigit()]
    earlier = (it for it in timeline.before(call.step) if it.is_shell or it.writes)
    # The agent put the new thing there itself, or silently took the old one away.
    is_own = any(names(it.text(2000), new if it.output() else [*new, *variant.old]) for it in earlier)
    is_off_course = facts.skipped_before(failure) or facts.is_astray(failure)
    return bool(changed or is_own or is_off_course or instruction.is_example)


def is_mend(facts: Facts, failure: Failure, variant: Variant) -> bool:
    """Whether the run shows that the old words are wrong in themselves, and where the new are from."""
    cure, asked = variant.call.command, facts.timeline.asked(variant.call)
    printed = facts.timeline.read_between(failure.call, variant.call)
    read = "\n".join(it.quote for it in printed)
    is_read = names(read, [word for word in variant.new if not word.isdigit()])
    is_unknown = bool(failure.naming(variant.old, "unknown"))
    options = [(flag, it) for flag, it in pairwise(cure.words) if is_flag(flag) and not is_flag(it)]
    values = {flag: it for flag, it in options if it in variant.added}
    settings = [*values, *(word for word in variant.added if is_flag(word) or "=" in word)]
    if says("bar", " ".join(settings)) and not is_unknown:
        return False
    if _gains_unit(failure, variant) or _ends_conflict(failure, variant):
        return True
    if cure.operands == failure.call.command.operands:
        # A flag that keeps its value means the same. A variable with a wrong name is simply not read.
        is_blamed = failure.naming(variant.old) or not any(map(is_flag, variant.old))
        return bool(is_blamed) and (is_read or any(flag in variant.added for flag, _ in options))
    if any_is("personal", settings):
        return False
    if not variant.removed:
        # What the error asks for may be what this one input needs.
        inputs, is_named = failure.match.values.values(), failure.naming(variant.new)
        is_needed = (failure.saying("misuse") or (is_named and not inputs)) and not failure.saying("damage")
        is_given = all(names(f"{read}\n{asked}", [it]) for it in values.values())
        return bool(is_needed) and is_given and not (is_named and failure.naming(inputs))
    if not variant.added or is_flag(variant.removed[0]):
        return bool(failure.naming([word for word in variant.old if is_flag(word)], "unknown"))
    old, new = variant.removed[0], generalise(variant.added[0], failure.match.values)
    if len(variant.added) > 1:
        return is_unknown and not settings
    if re.search(r"/|\w\.[a-z]", old):
        namesakes = set(re.findall(rf"(?m)^\S+/{re.escape(PurePosixPath(new).name)}$", read))
        is_chosen = len(namesakes) > 1 or names(asked, variant.new) or "/skills/" in new
        return bool(failure.saying("absent")) and not is_chosen and _is_same_file(old, new)
    jobs = [pattern("job").findall(word) for word in (old, new)]
    is_other = (all(jobs) and jobs[0] != jobs[1]) or (any_is("destination", values) and not is_unknown)
    # A listing that has the new word and lacks the old says "no such thing" in any language.
    is_listed = any(names(it.quote, variant.old) for it in printed if it.step != failure.call.step.number)
    is_gone = is_read and not is_listed and (failure.naming(variant.old) or failure.saying("absent"))
    return bool(is_unknown or is_gone) and not is_other


def _gains_unit(failure: Failure, variant: Variant) -> bool:
    """The program refused a bare number, and took the same number with its unit."""
    old, new = " ".join(variant.old), " ".join(variant.new)
    return bool(
        old.isdigit() and re.fullmatch(rf"{old}[A-Za-z]{{1,3}}", new) and failure.naming([old], "misuse")
    )


def _ends_conflict(failure: Failure, variant: Variant) -> bool:
    """The program refused two of the skill's flags together, and the one that went was no safeguard."""
    line = None if variant.added else failure.naming(variant.old, "conflict")
    kept = (
        it.partition("=")[0] for it in failure.instruction.command.words if it in variant.call.command.words
    )
    is_safeguard = says("bar", " ".join(variant.removed)) or any_is("probe", variant.removed)
    return bool(line and names(line.quote, filter(is_flag, kept))) and not is_safeguard


def _is_same_file(old: str, new: str) -> bool:
    """A path that only gains or loses leading folders was more likely typed from the wrong one."""
    old, new = (word.rpartition("=")[2].removeprefix("./") for word in (old, new))
    short, long = sorted((PurePosixPath(old).stem, PurePosixPath(new).stem), key=len)
    is_shifted = "/" in old and (old.endswith(f"/{new}") or new.endswith(f"/{old}"))
    is_kin = short in long or set(re.split("[-_.]", short)) <= set(re.split("[-_.]", long))
    return is_kin and not is_shifted and says("stand_in", old) == says("stand_in", new)
