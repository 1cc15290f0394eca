"""`opencode export`, and `opencode run --format json`, which prints the same parts one a line."""

from collections.abc import Iterator

from skillmend.run.record import Record
from skillmend.run.results import Result
from skillmend.run.rows import Rows
from skillmend.run.values import Json, at, each, first, integer, string, text_of


def read_document(document: Json) -> Record:
    record = Record("opencode-export", string(document, "info", "id"))
    for message in each(document, "messages"):
        for part in each(message, "parts"):
            _read_part(record, part, string(message, "info", "role"))
        if at(message, "info", "error", "name") == "MessageAbortedError":
            record.user("[Request interrupted by user]")
    return record


def read_rows(rows: Rows) -> Iterator[Record]:
    record = Record("opencode-run")
    for row in rows:
        record.session = record.session or string(row, "sessionID")
        _read_part(record, at(row, "part"), "assistant")
    yield record


def _read_part(record: Record, part: Json, role: str) -> None:
    kind = at(part, "type")
    if kind == "text" and role == "user":
        record.user(string(part, "text"), human=not at(part, "synthetic"))
    elif kind == "text":
        record.agent(string(part, "text"))
    elif kind == "compaction":
        record.shows_every_call = False
    elif kind == "tool":
        state = at(part, "state")
        entry = record.call(string(part, "tool"), at(state, "input"))
        if at(state, "status") in ("completed", "error"):
            result = Result(text_of(first(state, "output", "error")), integer(state, "metadata", "exit"))
            entry.finish(result, is_error=at(state, "status") == "error")
