"""Chat messages as the OpenAI, Anthropic and Gemini APIs take them, which Hermes also exports."""

from collections.abc import Iterable, Iterator

from skillmend.run.injected import split_skill
from skillmend.run.record import Record
from skillmend.run.results import unwrap
from skillmend.run.rewards import read_labels
from skillmend.run.rows import Rows
from skillmend.run.values import Json, at, each, first, integer, string, text_of, unquoted


def read_document(document: Json) -> Record:
    record = Record("openai-chat", string(document, "session_id"))
    _read_system(record, at(document, "system"))
    read_messages(record, each(first(document, "messages", "history", "traj", "input", "contents")))
    read_labels(record, document)
    return record


def read_rows(rows: Rows) -> Iterator[Record]:
    record = Record("openai-chat")
    read_messages(record, rows)
    yield record


def read_messages(record: Record, messages: Iterable[Json]) -> None:
    for message in messages:
        role, content = string(message, "role").lower(), first(message, "content", "parts")
        if at(message, "is_demo"):
            continue
        if role in ("tool", "function") or at(message, "type") == "function_call_output":
            ids = each(message, "tool_call_ids") or [first(message, "tool_call_id", "call_id")]
            result = unwrap(first(message, "content", "output"))
            failed = at(message, "is_error") is True or at(message, "status") == "error"
            code = integer(message, "extra", "returncode")
            record.result(string(ids[0]), result, is_error=failed, exit_code=code)
        elif role in ("system", "developer"):
            _read_system(record, content)
        elif at(message, "type") == "function_call":
            record.call(string(message, "name"), at(message, "arguments"), string(message, "call_id"))
        elif role:
            for block in each(content) or [content]:
                _read_block(record, role, block)
            _read_calls(record, message)


def _read_system(record: Record, content: Json) -> None:
    if skill := split_skill(text_of(content))[0]:
        record.skill(skill)


def _read_calls(record: Record, message: Json) -> None:
    for call in filter(None, each(unquoted(at(message, "tool_calls"))) or [at(message, "function_call")]):
        function = at(call, "function") or call
        record.call(string(function, "name"), first(function, "arguments", "args"), string(call, "id"))


def _read_block(record: Record, role: str, block: Json) -> None:
    kind = string(block, "type")
    if kind.endswith("tool_use"):
        record.call(string(block, "name"), at(block, "input"), string(block, "id"))
        record.format = record.format.replace("openai-chat", "anthropic-messages")
    elif kind.endswith("tool_result"):
        record.result(
            string(block, "tool_use_id"), unwrap(at(block, "content")), is_error=at(block, "is_error") is True
        )
    elif call := first(block, "functionCall", "function_call"):
        record.call(string(call, "name"), at(call, "args"), string(call, "id"))
    elif answer := first(block, "functionResponse", "function_response"):
        response = at(answer, "response")
        record.result(string(answer, "id"), unwrap(string(response, "output") or response))
    elif role in ("user", "human"):
        record.user(block)
    else:
        record.agent(block)
