"""Recognises a log by its content and hands it to its reader, which is imported only then."""

import importlib
import re
from collections.abc import Callable, Iterator
from itertools import islice
from types import ModuleType

from skillmend.errors import SkillmendError
from skillmend.run import limits
from skillmend.run.record import Record
from skillmend.run.rows import Rows, as_utf8
from skillmend.run.values import Json, at, bytes_without_colour, each, first, string, without_colour

Test = Callable[[Json], object]

OTHER_FORMATS = (
    "Send the agent's own log, or write the run in the plain JSON form that docs/runs.md describes."
)
# Every version of the packed form opens with these two lines.
PACKED_OPENING = r"skillmend-run\s\d{1,9}\s{1,80}\[about\]"
_PACKED_BYTES = 64 * 1024
_SAMPLE_ROWS = 500
_OPENING_SIZE = 4096
# A fence or a prompt: JSON after one is a command's output in a report.
_PASTED = rb"(?m)^ *+(?:```|[$%] \w)"
_STARTS_AS_JSON = r'\{\s*(?:"|\}|$)|\[\s*(?:[\[\]{"]|$|[\d\s,.]+\]\s*$)'
_STARTS_AS_DOCUMENT = r"(?i)<(?:\?xml|!doctype|html)|%PDF-|\{\\rtf"


def _is_message(row: Json) -> bool:
    return bool(string(row, "role")) and bool(row.keys() & {"content", "tool_calls", "parts"})


def _is_openhands_event(row: Json) -> bool:
    return "source" in row and (string(row, "kind").endswith("Event") or ("action" in row and "args" in row))


def _any(test: Test, rows: list[Json]) -> bool:
    return any(isinstance(row, dict) and test(row) for row in rows)


# One row is a whole run. Each module has `read_document(row) -> Record`.
_DOCUMENTS: dict[str, Test] = {
    "atif": lambda row: string(row, "schema_version").startswith("ATIF-"),
    "mini_swe_agent": lambda row: (
        string(row, "trajectory_format").startswith("mini-swe-agent") or at(row, "info", "mini_version")
    ),
    "swe_agent": lambda row: _any(
        lambda step: "action" in step and "observation" in step, each(row, "trajectory")
    ),
    "opencode": lambda row: _any(
        lambda message: "info" in message and "parts" in message, each(row, "messages")
    ),
    "gemini": lambda row: (
        each(row, "messages")
        and ("projectHash" in row or _any(lambda message: message.get("type") == "gemini", row["messages"]))
    ),
    "openhands": lambda row: _any(_is_openhands_event, each(first(row, "items", "history", "events"))),
    "sharegpt": lambda row: _any(lambda turn: "from" in turn, each(row, "conversations")),
    "messages": lambda row: _any(
        _is_message, each(first(row, "messages", "history", "traj", "input", "contents"))
    ),
    "plain": lambda row: _any(
        lambda step: step.keys() & {"user", "agent", "command", "tool"}, each(row, "steps")
    ),
}
# The rows together are a run. Each module has `read_rows(rows) -> Iterator[Record]`.
_ROWS: dict[str, Test] = {
    "otel": lambda row: (
        row.keys() & {"resourceSpans", "batches"}
        or _any(lambda trace: "spans" in trace, [row, *each(row, "data")])
        or ("attributes" in row and row.keys() & {"context", "spanId", "span_id"})
    ),
    "codex": lambda row: (
        (string(row, "type") in ("session_meta", "response_item") and "payload" in row)
        or (row.get("type") == "function_call" and "call_id" in row)
        or "record_type" in row
    ),
    "codex_exec": lambda row: string(row, "type") in ("thread.started", "item.completed"),
    "copilot": lambda row: string(row, "type") in ("session.start", "user.message", "tool.execution_start"),
    "pi": lambda row: row.get("type") in ("message", "message_end") and string(row, "message", "role"),
    "claude": lambda row: (
        (row.get("type") in ("user", "assistant") and isinstance(row.get("message"), dict))
        or (row.get("type") == "system" and row.get("subtype") == "init")
    ),
    "gemini": lambda row: (
        "projectHash" in row
        or row.get("type") == "gemini"
        or (row.get("type") == "init" and "session_id" in row)
        or (row.get("type") == "tool_use" and "tool_id" in row)
    ),
    "opencode": lambda row: "type" in row and string(row, "part", "type"),
    "openhands": _is_openhands_event,
    "messages": _is_message,
}
# These keep their rows' values undecoded, so only each line has to be small.
_LAZY_READERS = ("claude", "codex")
# Each module has `read_text(text) -> Record`.
_TEXTS = {
    "claude_terminal": r"(?m)^ {0,4}(?:[●⏺] [\w :.-]{1,80}\(|⎿)",
    "gemini_markdown": r"(?m)^(?:\S{1,8} )?## MODEL(?: \S{1,8})?$",
    "prose": "",
}


def _reader(name: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{name}")


def _matching(tests: dict[str, Test], row: Json) -> str | None:
    return next((name for name, test in tests.items() if test(row)), None)


def read_records(data: bytes, task: str | None = None) -> Iterator[Record]:
    """The runs in one file, which is usually one."""
    if data.startswith(b"SQLite format 3\0"):
        yield _reader("lingzhou").read_database(data, task)
        return
    utf8 = as_utf8(data)
    # Before any search for JSON, which a packed run may quote.
    if is_packed(utf8[:_PACKED_BYTES].decode(errors="replace")):
        yield from _reader("packed").read_records(decode_text(data))
        return
    rows = Rows(utf8)
    sampled = 0
    for row in islice(rows, _SAMPLE_ROWS):
        sampled += 1
        if _matching(_DOCUMENTS, row):
            yield from _read_documents(rows)
            return
        if name := _matching(_ROWS, row):
            yield from _read_rows(name, rows)
            return
    if sampled > rows.skipped and not re.search(_PASTED, utf8[:_OPENING_SIZE]):
        raise SkillmendError("The file is JSON, but not in a log format that skillmend knows.", OTHER_FORMATS)
    yield _read_text(decode_text(data))


def _read_rows(name: str, rows: Rows) -> Iterator[Record]:
    if name not in _LAZY_READERS:
        rows.check_values()
    for record in _reader(name).read_rows(rows):
        record.skipped_lines = rows.skipped
        record.shows_every_call &= not rows.has_gap
        yield record


def _read_documents(rows: Rows) -> Iterator[Record]:
    # Each record waits for the next, so that the last can carry the count of skipped lines.
    record = None
    for row in rows:
        if name := _matching(_DOCUMENTS, row):
            if record:
                yield record
            record = _reader(name).read_document(row)
    if record:
        record.skipped_lines = rows.skipped
        yield record


def is_packed(text: str) -> bool:
    return "skillmend-run" in text and bool(re.search(rf"(?<![^\r\n]){PACKED_OPENING}", text))


def decode_text(data: bytes) -> str:
    """Text that a person saved or copied from a terminal, in whatever encoding."""
    import chardet

    limits.check_size("Text that is not a JSON log", len(data), limits.TEXT_BYTES)
    encoding = chardet.detect(bytes_without_colour(data), max_bytes=limits.TEXT_BYTES)["encoding"]
    if encoding is None:
        raise SkillmendError("The file is binary, not text or an agent's log.", OTHER_FORMATS)
    # Terminals pad their lines, and web pages turn spaces into no-break ones.
    text = without_colour(data.decode(encoding, "replace")).replace("\xa0", " ")
    lines = re.split(r"\r\n?|\n", text, maxsplit=limits.TEXT_LINES)
    limits.check_count("Text that is not a JSON log", len(lines), limits.TEXT_LINES, "lines")
    return "\n".join(map(str.rstrip, lines))


def _read_text(text: str) -> Record:
    start = text.lstrip()[:_OPENING_SIZE]
    if not start:
        raise SkillmendError(
            "The file is empty.", "Send the agent's log, or describe the command and its error."
        )
    if re.match(_STARTS_AS_JSON, start):
        raise SkillmendError(
            "The file starts as JSON, but holds no run or is cut short.",
            "Save the whole log again and send that.",
        )
    if re.match(_STARTS_AS_DOCUMENT, start):
        raise SkillmendError("The file is a web page or a document, not an agent's log.", OTHER_FORMATS)
    name = next(name for name, sign in _TEXTS.items() if re.search(sign, text))
    record: Record = _reader(name).read_text(text)
    return record
