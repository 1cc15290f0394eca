"""Makes runs of files that lie together: each gets its sub-agents and its grader's verdict."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from skillmend.errors import SkillmendError
from skillmend.run import limits
from skillmend.run.build import Context, build_run
from skillmend.run.files import Allowance, File, is_archive, read_file
from skillmend.run.formats import OTHER_FORMATS, read_records
from skillmend.run.model import Run, label
from skillmend.run.record import Record
from skillmend.run.rewards import VERDICT_FILES, Verdict, graded_folder, read_verdict
from skillmend.run.subagents import head_of, parent_session

_JSON_NAMES = (".json", ".jsonl", ".ndjson", ".traj")
_LOG_NAMES = (*_JSON_NAMES, ".gz", ".tgz", ".zip")
_COMPANIONS = ("config.json", "lock.json", "manifest.json", "-index.json", ".meta.json", *VERDICT_FILES)
_DOCUMENTATION = r"(?i)(?:skill|readme)\.md$|/references/"


class Unreadable(NamedTuple):
    name: str
    error: SkillmendError


class Batch(NamedTuple):
    context: Context
    task: str | None
    depth: int = 0
    allowance: Allowance | None = None
    verdict: Verdict = (None, "")
    """That of the folder which holds this archive."""

    def read(self, name: str, files: list[File]) -> Iterator[Run | Unreadable]:
        empty = True
        for result in _Folder(self, files).read():
            empty = False
            yield result
        if empty:
            yield self.unreadable(name, SkillmendError("There is no run in it.", OTHER_FORMATS))

    def unreadable(self, name: str, error: SkillmendError) -> Unreadable:
        shown = label(name, self.context.redact)
        return Unreadable(shown, SkillmendError(f"{shown}: {self.context.redact(error.cause)}", error.remedy))


class _Folder:
    def __init__(self, batch: Batch, files: list[File]) -> None:
        self._batch = batch
        graders = _grader_files(files) if len(files) > 1 else {}
        self._verdicts = _verdicts(graders)
        self._logs: list[File] = []
        self._subagents: dict[str, list[File]] = defaultdict(list)
        self._adopted: set[str] = set()
        for file in files:
            if file.path in graders:
                continue
            parent = parent_session(head_of(file)) if len(files) > 1 else ""
            (self._subagents[parent] if parent else self._logs).append(file)

    def read(self) -> Iterator[Run | Unreadable]:
        trials: dict[str, list[File]] = defaultdict(list)
        for file in self._logs:
            folder = self._graded_folder(file)
            if folder is not None and file.path.startswith(posixpath.join(folder, "agent/")):
                trials[folder].append(file)
        for file in self._logs:
            folder = self._graded_folder(file)
            if folder not in trials:
                yield from self._read_file(file)
            elif file is trials[folder][0]:
                yield from self._read_trial(trials[folder])
        for session, files in self._subagents.items():
            for file in () if session in self._adopted else files:
                yield from self._read_file(file, adopt=False)

    def _graded_folder(self, file: File) -> str | None:
        folder = posixpath.dirname(file.path)
        while folder not in self._verdicts:
            if folder == posixpath.dirname(folder):
                return None
            folder = posixpath.dirname(folder)
        return folder

    def _read_trial(self, files: list[File]) -> list[Run | Unreadable]:
        """A Harbor trial holds one run up to four times; the fullest copy stands for it."""
        results = [result for file in files for result in self._read_file(file)]
        runs = [result for result in results if isinstance(result, Run)]
        return [max(runs, key=_fullness)] if runs else results[:1]

    def _read_file(self, file: File, *, adopt: bool = True) -> Iterator[Run | Unreadable]:
        folder = self._graded_folder(file)
        outcome, verifier = verdict = self._batch.verdict if folder is None else self._verdicts[folder]
        try:
            data = read_file(file)
            if is_archive(data):
                yield from self._read_archive(file, data, verdict)
                return
            for index, record in enumerate(read_records(data, self._batch.task)):
                _check_is_run(file, record)
                if adopt:
                    self._adopt_subagents(record)
                record.outcome, record.verifier = outcome or record.outcome, verifier or record.verifier
                name = f"{file.name} ({index + 1})" if index else file.name
                yield build_run(name, record, self._batch.context)
        except SkillmendError as error:
            # A folder holds much that was never meant as a log.
            meant = file.path.endswith(_LOG_NAMES) and not file.path.endswith(_COMPANIONS)
            if file.chosen or meant or isinstance(error, limits.Exceeded):
                yield self._batch.unreadable(file.name, error)
        except RecursionError:
            yield self._batch.unreadable(
                file.name, limits.exceeded("The nesting of its JSON", "some 900 levels")
            )
        except MemoryError:
            yield self._batch.unreadable(file.name, limits.exceeded("Reading it", "this machine's memory"))

    def _read_archive(self, file: File, data: bytes, verdict: Verdict) -> Iterator[Run | Unreadable]:
        from skillmend.run.archives import unpack

        limits.check_count("The nesting of archives", self._batch.depth + 1, limits.ARCHIVE_DEPTH, "levels")
        allowance = self._batch.allowance or Allowance()
        inner = self._batch._replace(depth=self._batch.depth + 1, allowance=allowance, verdict=verdict)
        return inner.read(file.name, unpack(file, data, allowance))

    def _adopt_subagents(self, record: Record, ancestors: tuple[str, ...] = ()) -> None:
        ancestors += (record.session,)
        for file in self._subagents.get(record.session, ()):
            try:
                for child in read_records(read_file(file)):
                    # Claude Code's sub-agents share their parent's session; those of Codex have their own.
                    if child.session not in ancestors:
                        self._adopt_subagents(child, ancestors)
                    record.adopt(child)
            except SkillmendError:
                record.shows_every_call = False
        self._adopted.add(record.session)


def _grader_files(files: list[File]) -> dict[str, bytes]:
    """By path. A log may be called result.json too, so a file counts only if it holds a verdict."""
    found = {}
    for file in files:
        if (name := posixpath.basename(file.path)) in VERDICT_FILES:
            with suppress(SkillmendError):
                data = read_file(file, limits.TEXT_BYTES)
                if any(read_verdict({name: data})):
                    found[file.path] = data
    return found


def _verdicts(graders: dict[str, bytes]) -> dict[str, Verdict]:
    folders: dict[str, dict[str, bytes]] = defaultdict(dict)
    for path, data in graders.items():
        folders[graded_folder(path)][posixpath.basename(path)] = data
    return {folder: read_verdict(named) for folder, named in folders.items()}


def _check_is_run(file: File, record: Record) -> None:
    if not record.entries:
        raise SkillmendError(
            "The log holds no messages or tool calls.", "Send the log of a run that got under way."
        )
    if record.format != "prose":
        return
    # Any text reads as prose, so a file that nobody chose has to show a failure.
    if file.chosen:
        is_run = len(record.entries) > 1 or not file.path.endswith(_JSON_NAMES)
    else:
        is_run = any(entry.has_error for entry in record.entries) and not re.search(_DOCUMENTATION, file.path)
    if not is_run:
        raise SkillmendError("The file is not a log in a format that skillmend knows.", OTHER_FORMATS)


def _fullness(run: Run) -> tuple[bool, bool, bool, bool, int]:
    has_task = any(step.role == "user" for step in run.steps)
    return run.format != "prose", bool(run.skills), has_task, run.format != "atif", len(run.steps)
