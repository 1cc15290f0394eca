"""Gemini CLI: a session as one document or as JSONL, and `--output-format stream-json`."""

from collections.abc import Iterable, Iterator

from skillmend.run.record import Record
from skillmend.run.results import Result, unwrap
from skillmend.run.rows import Rows
from skillmend.run.values import Json, at, each, first, string, text_of


def read_document(document: Json) -> Record:
    record = Record("gemini-cli-session", string(document, "sessionId"))
    _read_messages(record, each(document, "messages"))
    return record


def read_rows(rows: Rows) -> Iterator[Record]:
    is_stream = any(row.get("type") in ("init", "tool_use") for row in rows)
    yield _read_stream(rows) if is_stream else _read_session(rows)


def _read_session(rows: Rows) -> Record:
    """The file is a journal: a later row replaces or removes earlier messages."""
    record = Record("gemini-cli-session")
    messages: dict[str, Json] = {}
    for index, row in enumerate(rows):
        record.session = record.session or string(row, "sessionId")
        if replacement := each(row, "$set", "messages"):
            kept = {string(message, "id") or f"{index}.{n}": message for n, message in enumerate(replacement)}
            record.shows_every_call &= messages.keys() <= kept.keys()
            messages = kept
        elif target := string(row, "$rewindTo"):
            record.shows_every_call = False
            while target in messages:
                messages.popitem()
        elif "type" in row:
            messages[string(row, "id") or str(index)] = row
    _read_messages(record, messages.values())
    return record


def _read_messages(record: Record, messages: Iterable[Json]) -> None:
    for message in messages:
        content = at(message, "content")
        said = [
            part for part in each(content) or [content] if not first(part, "functionCall", "functionResponse")
        ]
        if at(message, "type") == "user":
            record.user(said)
        elif at(message, "type") == "gemini":
            record.agent(said)
        for call in each(message, "toolCalls"):
            entry = record.call(string(call, "name"), at(call, "args"))
            parts = each(call, "result") or [at(call, "result")]
            response = at(parts[0], "functionResponse", "response") or string(call, "resultDisplay")
            status = at(call, "status")
            if status in ("success", "error", "cancelled", None):
                entry.finish(
                    read_response(response), is_error=status == "error", refused=status == "cancelled"
                )


def read_response(response: Json) -> Result:
    result = unwrap(first(response, "output", "error") or response)
    return result._replace(is_error=bool(at(response, "error")))


def _read_stream(rows: Rows) -> Record:
    record = Record("gemini-cli-stream")
    reply: list[str] = []
    for row in rows:
        kind = row.get("type")
        record.session = record.session or string(row, "session_id")
        if kind == "message" and row.get("role") == "assistant":
            reply.append(text_of(row.get("content")))
            continue
        record.agent("".join(reply))
        reply = []
        if kind == "message":
            record.user(row.get("content"))
        elif kind == "tool_use":
            record.call(string(row, "tool_name"), row.get("parameters"), string(row, "tool_id"))
        elif kind == "tool_result":
            result = read_response(row.get("output") or at(row, "error", "message"))
            record.result(string(row, "tool_id"), result, is_error=row.get("status") == "error")
    record.agent("".join(reply))
    return record
