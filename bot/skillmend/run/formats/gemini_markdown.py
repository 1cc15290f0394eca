"""The Markdown that Gemini CLI's `/chat share` writes."""

import re

from skillmend.run.formats.gemini import read_response
from skillmend.run.record import Record
from skillmend.run.values import at, string, unquoted

_TURN = r"(?m)^(?:\S{1,8} )?## (USER|MODEL)(?: \S{1,8})?$"
_TOOL = r"\*\*Tool (Command|Response)\*\*:\s*+```json\n((?:(?!```|\*\*Tool ).*+\n)*+)```"


def read_text(text: str) -> Record:
    record = Record("gemini-cli-markdown")
    _, *turns = re.split(_TURN, text)
    for speaker, turn in zip(turns[::2], turns[1::2], strict=True):
        said, *rest = re.split(_TOOL, turn.strip().removesuffix("---"))
        if speaker == "MODEL":
            record.agent(said)
        else:
            record.user(said)
        for kind, block in zip(rest[::3], map(unquoted, rest[1::3]), strict=True):
            if kind == "Command":
                record.call(string(block, "name"), at(block, "args"), string(block, "id"))
            else:
                record.result(string(block, "id"), read_response(at(block, "response")))
    return record
