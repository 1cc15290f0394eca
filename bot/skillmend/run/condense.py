"""Shows a run within a budget of characters.

Only skillmend's own lines start at the margin: every line of run text is indented, so none can
pass for a step's header or a cut.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import NamedTuple

from skillmend.run.model import CUT, Run, Step
from skillmend.text import clip, collapse, plural

INDENT = "    "
RESULT = "  result:"
INCOMPLETE = "[This log does not show every call. A step that is missing may still have been done.]"

# Characters of a step's input, and again of its output. Showing more steps comes before showing more of each.
_KEY_SIZES = (700, 2400, 12000)
_OTHER_SIZES = (160, 800, 12000)
_COMMAND_SIZE = 500
_ENDING = 3
_MISFITS = 20


class Condensed(NamedTuple):
    text: str
    shows_every_call: bool


def condense(run: Run, budget: int, relevant: re.Pattern[str] | None = None) -> str:
    """The run's numbered steps in at most `budget` characters, with every cut marked."""
    return fit(run, budget, relevant).text


def fit(run: Run, budget: int, relevant: re.Pattern[str] | None = None) -> Condensed:
    notice = [] if run.shows_every_call else [INCOMPLETE]
    blocks = _choose(run, budget - sum(len(line) + 1 for line in notice), relevant)
    lines, previous = notice, 0
    for step in run.steps:
        if step.number in blocks:
            lines += [_gap(previous + 1, step.number - 1)] * (step.number > previous + 1)
            lines.append(blocks[step.number])
            previous = step.number
    if run.steps and previous < run.steps[-1].number:
        lines.append(_gap(previous + 1, run.steps[-1].number))
    whole = all(_shows_call(step, blocks.get(step.number)) for step in run.steps if step.role == "tool")
    return Condensed(clip("\n".join(lines), budget) if budget > 0 else "", run.shows_every_call and whole)


def indented(text: str) -> list[str]:
    return [INDENT + line if line.strip() else "" for line in text.strip("\n").splitlines()]


def _gap(first: int, last: int) -> str:
    steps = f"step {first}" if first == last else f"steps {first}-{last}"
    return f"[… {steps} cut for length: {plural(last - first + 1, 'step')} taken, not shown …]"


def _shows_call(step: Step, block: str | None) -> bool:
    return block is not None and not (step.is_shell and CUT.search(block.partition(f"\n{RESULT}")[0]))


def _choose(run: Run, budget: int, relevant: re.Pattern[str] | None) -> dict[int, str]:
    """Each shown step's text, by number. Steps are rendered, and so redacted, only as they are tried."""
    if not run.steps:
        return {}
    last = run.steps[-1].number
    gap_size = len(_gap(1, last)) + 2 * len(str(last)) + 4
    key = dict.fromkeys(_key_steps(run, relevant))
    others = sorted((step for step in reversed(run.steps) if step not in key), key=lambda s: s.role != "tool")
    blocks: dict[int, str] = {}
    room = budget - gap_size
    for key_size, other_size in zip(_KEY_SIZES, _OTHER_SIZES, strict=True):
        misfits = 0
        for step in chain(key, others):
            old = blocks.get(step.number)
            if old is not None and not CUT.search(old):
                continue
            block = _block(step, min(key_size if step in key else other_size, max(budget // 6, 60)))
            if old is None:
                # Showing a step splits a gap, shortens it or closes it.
                neighbours = sum(
                    n in blocks or n in (0, last + 1) for n in (step.number - 1, step.number + 1)
                )
                cost = len(block) + 1 + (1 - neighbours) * gap_size
            else:
                cost = len(block) - len(old)
            if cost <= room:
                blocks[step.number] = block
                room -= cost
            elif (misfits := misfits + 1) > _MISFITS:
                break
    return blocks


def _key_steps(run: Run, relevant: re.Pattern[str] | None) -> Iterator[Step]:
    """The task, the ending and the loads; then corrections, relevant calls and errors, taking turns."""
    said = [step for step in run.steps if step.role == "user"]
    calls = [step for step in run.steps if step.role == "tool"]
    yield from said[:1]
    yield from reversed(run.steps[-_ENDING:])
    yield from filter(None, (run.step(load.step) for load in run.skills))
    matching = [step for step in calls if relevant and not step.writes and step.mentions(relevant)]
    # The call after an error often shows the way round it.
    errors = [calls[i : i + 2] for i, step in enumerate(calls) if step.failed or step.refused]
    turns = zip_longest(
        _from_both_ends(said),
        _from_both_ends([step for step in matching if step.failed]),
        _from_both_ends(matching),
        chain.from_iterable(reversed(errors)),
    )
    yield from filter(None, chain.from_iterable(turns))
    yield from (step for step in reversed(calls) if relevant and step.writes and step.mentions(relevant))


def _from_both_ends(steps: Sequence[Step]) -> Iterator[Step]:
    return (steps[i // 2] if i % 2 else steps[-1 - i // 2] for i in range(len(steps)))


def _block(step: Step, size: int) -> str:
    if step.role != "tool":
        return "\n".join([f"[step {step.number}] {step.role}", *indented(step.text(2 * size))])
    text = step.text(max(size, _COMMAND_SIZE) if step.is_shell else size)
    output = indented("(the skill's text)" if step.shows_skill else step.output(size))
    return "\n".join([_header(step), *indented(text), *([RESULT, *output] if any(output) else [])])


def _header(step: Step) -> str:
    kind = "shell" if step.is_shell else "edit" if step.writes else "tool"
    status = "refused" if step.refused else "failed" if step.failed else "ok" if step.passed else "no result"
    code = "" if step.exit_code is None else f", exit {step.exit_code}"
    tool = re.sub(r"[^\w.:-]+", "_", step.tool) or "_"
    folder = f", in {collapse(step.folder)}" if step.folder.strip() else ""
    return f"[step {step.number}] {kind} {tool}: {status}{code}{folder}"
