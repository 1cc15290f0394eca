"""Reads runs from files, folders, archives and reports, one at a time."""

import io
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from skillmend.errors import SkillmendError
from skillmend.redact import Redactor
from skillmend.run.batch import Batch
from skillmend.run.batch import Unreadable as Unreadable
from skillmend.run.build import Context
from skillmend.run.files import File, cannot_read, file_at, walk
from skillmend.run.formats import is_packed
from skillmend.run.model import Outcome, Run, excerpt
from skillmend.run.rewards import VERDICT_FILES
from skillmend.run.subagents import subagent_logs

_REPORT_CHARACTERS = 70_000


class Source(NamedTuple):
    name: str
    data: bytes


def read_runs(
    sources: Iterable[Path | Source],
    *,
    report: str = "",
    outcome: Outcome | None = None,
    skills: Sequence[str] = (),
    task: str | None = None,
    redact: Sequence[str] = (),
) -> Iterator[Run | Unreadable]:
    """Each run once, however many ways it is stored. With no sources, the report itself is the run."""
    sources = list(sources)
    packed: list[str] = []
    if is_packed(report):
        from skillmend.run.formats.packed import split_report

        report, packed = split_report(report)
    redactor = Redactor(redact)
    context = Context(redactor, excerpt(report, redactor, _REPORT_CHARACTERS), outcome, tuple(skills))
    texts = packed or ([report] if report.strip() and not sources else [])
    sources += [Source("report", text.encode(errors="replace")) for text in texts]
    return _distinct(_read_sources(sources, Batch(context, task)))


def _read_sources(sources: list[Path | Source], batch: Batch) -> Iterator[Run | Unreadable]:
    if not sources:
        remedy = "Give an agent's log, or a report with the command that failed and its error."
        yield Unreadable("report", SkillmendError("There is no run to read.", remedy))
    # Files given together are read together: one may be another's reward or sub-agent.
    loose: list[File] = []
    neighbours: dict[str, File] = {}
    for source in sources:
        if isinstance(source, Source):
            loose.append(
                File(source.name, source.name, partial(io.BytesIO, source.data), len(source.data), True)
            )
            continue
        try:
            if source.is_dir():
                yield from batch.read(str(source), walk(source))
            else:
                neighbours |= {file.path: file for file in _neighbours(source)}
                loose.append(file_at(source, source.name, chosen=True))
        except OSError as error:
            yield batch.unreadable(source.name, cannot_read(error))
        except SkillmendError as error:
            yield batch.unreadable(source.name, error)
    for file in loose:
        neighbours.pop(file.path, None)
    if loose:
        yield from batch.read(loose[0].name, [*loose, *neighbours.values()])


def _neighbours(log: Path) -> list[File]:
    """The files that belong to a log: its sub-agents' logs, and its grader's verdict."""
    folder = log.absolute().parent
    paths = [*subagent_logs(log.absolute()), folder / "reward.txt", folder / "reward.json"]
    if folder.name == "agent":
        paths += [
            folder.parent / "result.json",
            *(folder.parent / "verifier" / name for name in VERDICT_FILES),
        ]
    return [file_at(path, path.name) for path in paths if path.is_file() and not path.is_symlink()]


def _distinct(results: Iterator[Run | Unreadable]) -> Iterator[Run | Unreadable]:
    seen: set[str] = set()
    first: Run | None = None
    for result in results:
        if isinstance(result, Run):
            # A lone run needs no fingerprint, which costs a pass over its steps.
            if first:
                seen.add(first.fingerprint)
            first = None if seen else result
            if seen:
                if result.fingerprint in seen:
                    continue
                seen.add(result.fingerprint)
        yield result
