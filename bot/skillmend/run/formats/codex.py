"""Codex rollouts. Early ones, like the Responses API, hold the same items without the envelope."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import msgspec

from skillmend.run.record import Entry, Record
from skillmend.run.results import unwrap
from skillmend.run.rows import Rows
from skillmend.run.values import NULL, decode, each, integer, string

_CALLS = {"function_call", "custom_tool_call", "local_shell_call", "web_search_call"}
_RESULTS = {"function_call_output", "custom_tool_call_output"}
# Most results are of commands that passed. Their header says so without the output being decoded.
_PASSED = re.compile(
    rb'"(?:(?:Chunk ID|Wall time): [^\\"]*+\\n)*+(?:Process exited with code|Exit code:) 0\\n'
)


class _Item(msgspec.Struct, gc=False):
    type: str = ""
    id: Any = None
    role: str | None = None
    name: str | None = None
    call_id: str | None = None
    content: msgspec.Raw = NULL
    arguments: msgspec.Raw = NULL
    input: msgspec.Raw = NULL
    action: msgspec.Raw = NULL
    output: msgspec.Raw = NULL
    exit_code: Any = None


class _Row(_Item, gc=False):
    payload: _Item | None = None


def read_rows(rows: Rows) -> Iterator[Record]:
    record = Record("codex-rollout")
    calls: dict[str | None, Entry] = {}
    exit_codes: dict[str | None, int | None] = {}
    for row in rows.decoded(_Row):
        item = row.payload or row
        if item.type in _CALLS:
            calls[item.call_id] = _read_call(record, item)
        elif item.type in _RESULTS:
            _read_result(record, item)
        elif item.type == "exec_command_end":
            exit_codes[item.call_id] = integer(item.exit_code)
        elif item.role:
            _read_message(record, item)
        elif row.type == "session_meta":
            record.session = record.session or string(item.id)
        elif row.type == "compacted":
            record.shows_every_call = False
    for call_id, code in exit_codes.items():
        if (call := calls.get(call_id)) and call.exit_code is None and code is not None:
            call.exit_code, call.answered = code, True
    yield record


def _read_call(record: Record, item: _Item) -> Entry:
    if item.name:
        arguments = item.arguments if item.type == "function_call" else item.input
        return record.call(item.name, arguments, item.call_id or "")
    return record.call(item.type.removesuffix("_call"), item.action, item.call_id or "")


def _read_result(record: Record, item: _Item) -> None:
    if _PASSED.match(item.output) and not record.has_running_commands:
        record.lazy_result(item.call_id or "", partial(_output, item.output), exit_code=0)
    else:
        record.result(item.call_id or "", unwrap(decode(item.output)))


def _output(output: msgspec.Raw) -> str:
    return unwrap(decode(output)).text


def _read_message(record: Record, item: _Item) -> None:
    if item.role == "assistant":
        record.agent(decode(item.content))
    elif item.role == "user":
        content = decode(item.content)
        for part in each(content) or [content]:
            record.user(part)
