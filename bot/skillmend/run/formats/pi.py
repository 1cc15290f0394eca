"""Sessions of pi and of OpenClaw, which is built on it."""

from collections.abc import Iterator

from skillmend.run.record import Record
from skillmend.run.results import Result, unwrap
from skillmend.run.rows import Rows
from skillmend.run.values import Json, at, each, integer, string, text_of


def read_rows(rows: Rows) -> Iterator[Record]:
    record = Record("pi-openclaw")
    parents: set[str] = set()
    for row in rows:
        kind, parent = row.get("type"), string(row, "parentId")
        # The calls of an abandoned branch did run, so they stay; but the agent no longer knew of them.
        if kind == "compaction" or (parent and parent in parents):
            record.shows_every_call = False
        parents.add(parent)
        if kind == "session":
            record.session = string(row, "id")
        elif kind in ("message", "message_end"):
            _read_message(record, row.get("message"))
    yield record


def _read_message(record: Record, message: Json) -> None:
    role, content = at(message, "role"), at(message, "content")
    if role == "user":
        record.user(content)
    elif role == "assistant":
        record.agent(content)
        for block in each(content):
            if at(block, "type") == "toolCall":
                record.call(string(block, "name"), at(block, "arguments"), string(block, "id"))
    elif role == "toolResult":
        # OpenClaw can leave `isError` false on a failure.
        failed = at(message, "isError") is True or at(message, "details", "status") in ("error", "failed")
        code = integer(message, "details", "exitCode")
        result = unwrap(content) if failed or code else Result(text_of(content))
        result = result._replace(running=at(message, "details", "status") == "running")
        record.result(string(message, "toolCallId"), result, is_error=failed, exit_code=code)
