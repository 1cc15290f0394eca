"""mini-swe-agent. Its commands are tool calls, or fenced blocks that the next user message answers."""

import re

from skillmend.run.formats.messages import read_messages
from skillmend.run.record import Entry, Record
from skillmend.run.results import unwrap
from skillmend.run.rewards import read_labels
from skillmend.run.values import Json, at, each, string, text_of

_COMMAND = r"(?s)```(?:bash|mswea_bash_command)[ \t]*\n((?:(?!\n```).)*+)(?:\n```|\Z)"


def read_document(document: Json) -> Record:
    record = Record("mini-swe-agent")
    waiting: Entry | None = None
    for message in each(document, "messages"):
        role, text = at(message, "role"), text_of(at(message, "content"))
        if role == "user" and waiting:
            waiting.finish(unwrap(text))
            waiting = None
        elif role == "assistant" and not at(message, "tool_calls"):
            record.agent(re.sub(_COMMAND, "", text))
            # A reply with several blocks is rejected, and none of them runs.
            commands = re.findall(_COMMAND, text)
            waiting = record.call("bash", {"command": commands[0]}) if len(commands) == 1 else None
        elif role == "exit":
            record.agent(f"Stopped: {string(message, 'extra', 'exit_status')}\n{text}")
        else:
            read_messages(record, [message, *each(message, "output")])
    read_labels(record, document)
    return record
