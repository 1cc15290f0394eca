"""ShareGPT conversations, as Hermes saves them: calls and results are JSON inside tags."""

import re

from skillmend.run.record import Record
from skillmend.run.results import unwrap
from skillmend.run.rewards import read_labels
from skillmend.run.values import Json, at, each, string, text_of, unquoted


def _split(tag: str, text: str) -> tuple[str, list[Json]]:
    """The text outside the tags, and the value inside each."""
    pieces = re.split(rf"(?s)<{tag}>(.*?)(?:</{tag}>|\Z)", text)
    return "".join(pieces[::2]), [unquoted(piece.strip()) for piece in pieces[1::2]]


def read_document(document: Json) -> Record:
    record = Record("sharegpt")
    for turn in each(document, "conversations"):
        speaker, text = at(turn, "from"), text_of(at(turn, "value"))
        if speaker in ("gpt", "assistant", "function_call"):
            said, calls = _split("tool_call", _split("think", text)[0])
            if speaker == "function_call":
                said, calls = "", each(unquoted(text)) or [unquoted(text)]
            record.agent(said)
            for call in calls:
                record.call(string(call, "name"), at(call, "arguments"))
        elif speaker in ("tool", "observation") or text.startswith("<tool_response>"):
            for response in _split("tool_response", text)[1] or [text]:
                wrapped = isinstance(response, dict) and "content" in response
                record.result("", unwrap(response["content"] if wrapped else response))
        else:
            record.user(text, human=speaker in ("human", "user"))
    read_labels(record, document)
    return record
