"""Lingzhou's `runtime.db`, in which each row of `runs` is one tool call of some task."""

import sqlite3
from contextlib import closing
from itertools import count

from skillmend.errors import SkillmendError
from skillmend.run.record import Record
from skillmend.run.results import Result
from skillmend.run.values import Json, at, integer, string, unquoted

# A view or computed column could make a query endless. Real ones take a few steps for each row.
_MILLIONS_OF_STEPS = 200


def read_database(data: bytes, task: str | None) -> Record:
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            # These two bytes mark write-ahead logging, which a database in memory cannot use.
            database.deserialize(b"".join((data[:18], b"\1\1", memoryview(data)[20:])))
            steps = count()
            database.set_progress_handler(lambda: next(steps) > _MILLIONS_OF_STEPS, 1_000_000)
            database.text_factory = lambda text: text.decode(errors="replace")
            return _read_task(database, task)
    except (sqlite3.Error, UnicodeError) as error:
        raise SkillmendError(
            f"The database is damaged, or is not Lingzhou's runtime.db ({str(error)[:100]}).",
            "Send a copy of state/runtime.db from Lingzhou's folder.",
        ) from error


def _read_task(database: sqlite3.Connection, wanted: str | None) -> Record:
    tasks = {}
    if database.execute("SELECT 1 FROM sqlite_master WHERE name = 'tasks'").fetchone():
        database.row_factory = sqlite3.Row
        tasks = {str(at(row, "id")): row for row in map(dict, database.execute("SELECT * FROM tasks"))}
    calls = [tuple(row) for row in database.execute("SELECT task_id, status FROM runs ORDER BY id")]
    failed = [task for task, _ in calls if at(tasks, str(task), "status") == "failed"]
    failed = failed or [task for task, status in calls if task and status == "failed"]
    if wanted is None and not failed:
        raise SkillmendError("The database holds no failed task.", "Choose a task with `--task ID`.")
    task = str(failed[-1]) if wanted is None else wanted
    known = list(dict.fromkeys(str(task) for task, _ in reversed(calls)))
    if task not in known:
        latest = ", ".join(known[:10])[:200] or "none"
        raise SkillmendError(
            f"The database holds no calls of task {task}.", f"Its latest tasks are: {latest}."
        )

    row = at(tasks, task)
    record = Record("lingzhou", f"{task} {string(row, 'created_at')}")
    record.outcome = "failure" if at(row, "status") == "failed" else None
    record.user(string(unquoted(at(row, "data")), "goal") or string(row, "title"))
    query = "SELECT status, data FROM runs WHERE CAST(task_id AS TEXT) = ? ORDER BY id"
    for status, data in database.execute(query, (task,)):
        _read_call(record, status, unquoted(data))
    return record


def _read_call(record: Record, status: object, data: Json) -> None:
    request, answer = unquoted(at(data, "input_json")), unquoted(at(data, "output_json"))
    details = at(answer, "metadata")
    tool = string(data, "tool_name") or string(request, "tool")
    command = string(details, "command")
    entry = record.call(tool, at(request, "params") or ({"command": command} if command else None))
    if status in ("pending", "running"):
        return
    printed = "\n".join(filter(None, (string(details, f"{name}_preview") for name in ("stdout", "stderr"))))
    told = [
        string(answer, "summary") or string(data, "log_text"),
        string(data, "error_text") or string(answer, "error"),
    ]
    entry.finish(
        Result(printed or "\n".join(dict.fromkeys(filter(None, told))), integer(details, "returncode")),
        is_error=status == "failed",
        refused=status == "cancelled" or at(answer, "skipped") is True,
    )
