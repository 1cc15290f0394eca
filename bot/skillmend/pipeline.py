"""Reflection: runs → applied skills → judge → verify → fold → mend."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from skillmend.config import Settings
from skillmend.errors import SkillmendError
from skillmend.feedback import write_feedback
from skillmend.findings import Finding, Findings, Usage
from skillmend.judge.applied import build_case
from skillmend.judge.case import Judge, Verdict
from skillmend.judge.verify import verify
from skillmend.mend import decide_in
from skillmend.rivals import are_rivals, goes_beyond
from skillmend.run.load import Unreadable
from skillmend.run.model import Run
from skillmend.signal import Signal
from skillmend.skill.catalog import Catalog
from skillmend.text import plural

_PROGRESS_EVERY = 25


class _Review(NamedTuple):
    run_name: str
    result: Verdict | SkillmendError


def reflect(
    runs: Iterable[Run | Unreadable],
    catalog: Catalog,
    judge: Judge,
    settings: Settings,
    *,
    progress: Callable[[str], None] = lambda _: None,
) -> Findings:
    """Equal signals fold into one, most frequent first. A bad run is an error only if no run is good."""
    verdicts: list[tuple[str, Verdict]] = []
    failures: list[tuple[str, SkillmendError]] = []
    reviews = _in_order(
        partial(_review, catalog, judge),
        runs,
        settings.concurrency if judge.calls_out else 1,
    )
    for done, (name, result) in enumerate(reviews, 1):
        if isinstance(result, Verdict):
            verdicts.append((name, result))
        else:
            failures.append((name, result))
        if done == 2 and judge.calls_out:
            progress(f"Judging with {judge.name}, at most {settings.concurrency} runs at a time.")
        if done > 1 and (judge.calls_out or done % _PROGRESS_EVERY == 0):
            progress(f"{done} runs judged ({name})")
    if failures and not verdicts:
        raise failures[0][1]

    by_id: defaultdict[tuple[str, str], list[Signal]] = defaultdict(list)
    for signal in (signal for _, verdict in verdicts for signal in verdict.signals):
        by_id[signal.folder, signal.id].append(signal)
    folded = [_fold(catalog, signals, settings) for signals in by_id.values()]
    folded.sort(key=lambda pair: -len(pair[0].signal.runs))
    return Findings(
        findings=tuple(finding for finding, _ in folded),
        notes=(*(note for _, notes in folded for note in notes), *_folded_notes(verdicts)),
        errors=tuple(str(error) if name in error.cause else f"{name}: {error}" for name, error in failures),
        runs=len(verdicts),
        usage=sum((verdict.usage for _, verdict in verdicts), Usage()),
    )


def _fold(catalog: Catalog, signals: list[Signal], settings: Settings) -> tuple[Finding, list[str]]:
    """The one finding that an id gets, and a note for each fix to its rule that this leaves out."""
    faults = (decide_in(catalog, signal, settings) for signal in _by_fault(signals))
    finding = min(faults, key=lambda one: (not one.change, -len(one.signal.runs)))
    left_out = _by_fault([signal for signal in signals if goes_beyond(signal, finding.signal)])
    return finding, [
        f"Not in {one.id}, because it is about other words of the same rule of `{one.skill}` "
        f"({plural(len(one.runs), 'run')}): {write_feedback(one, finding.language)}"
        for one in left_out
    ]


def _by_fault(signals: list[Signal]) -> list[Signal]:
    faults: list[Signal] = []
    for signal in signals:
        same = next((at for at, fault in enumerate(faults) if not are_rivals(fault, signal)), None)
        if same is None:
            faults.append(signal)
        else:
            faults[same] = faults[same].joined(signal)
    return faults


def _review(catalog: Catalog, judge: Judge, run: Run | Unreadable) -> _Review:
    if isinstance(run, Unreadable):
        return _Review(run.name, run.error)
    try:
        case, notes = build_case(run, catalog)
        verdict = verify(case, judge.judge(case)) if case.skills else Verdict()
    except SkillmendError as error:
        return _Review(run.name, error)
    if run.skipped_lines:
        notes.append(f"Skipped {plural(run.skipped_lines, 'line')} of the log that could not be read.")
    return _Review(run.name, Verdict(verdict.signals, (*notes, *verdict.notes), verdict.usage))


def _in_order(
    review: Callable[[Run | Unreadable], _Review], runs: Iterable[Run | Unreadable], at_once: int
) -> Iterator[_Review]:
    """Unlike `Executor.map`, reads only a little ahead, so that a batch is never in memory whole."""
    if at_once == 1:
        yield from map(review, runs)
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    pool = ThreadPoolExecutor(at_once)
    pending: deque[Future[_Review]] = deque()
    try:
        for run in runs:
            pending.append(pool.submit(review, run))
            if len(pending) > 2 * at_once:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
    finally:
        pool.shutdown(cancel_futures=True)


def _folded_notes(verdicts: list[tuple[str, Verdict]]) -> tuple[str, ...]:
    if len(verdicts) == 1:
        return tuple(dict.fromkeys(verdicts[0][1].notes))
    counts = Counter(note for _, verdict in verdicts for note in dict.fromkeys(verdict.notes))
    source = {note: name for name, verdict in verdicts for note in verdict.notes}
    return tuple(
        f"{source[note] if count == 1 else f'{count} runs'}: {note}" for note, count in counts.most_common()
    )
