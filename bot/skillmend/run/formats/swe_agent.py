"""SWE-agent's `.traj`. Its tools are shell commands, and it records no exit codes."""

from itertools import takewhile

from skillmend.run.record import Record
from skillmend.run.results import Result
from skillmend.run.rewards import read_labels
from skillmend.run.values import Json, at, each, string, text_of


def read_document(document: Json) -> Record:
    record = Record("swe-agent")
    history = (message for message in each(document, "history") if not at(message, "is_demo"))
    for message in takewhile(lambda message: at(message, "role") != "assistant", history):
        record.user(at(message, "content"), human=at(message, "role") == "user")
    for step in each(document, "trajectory"):
        record.agent(string(step, "thought"))
        if action := string(step, "action").strip():
            record.call("bash", {"command": action}).finish(Result(text_of(at(step, "observation"))))
    read_labels(record, document)
    return record
