"""Harbor's Agent Trajectory Interchange Format. Tool names and outputs are the source agent's."""

import re

from skillmend.run.record import Record
from skillmend.run.results import unwrap
from skillmend.run.rewards import read_labels
from skillmend.run.tools import kind_by_name
from skillmend.run.values import Json, at, each, first, string, text_of

# What Harbor appends to a Claude Code result, most of it a second copy.
_APPENDED = r"(?:\A|\n\n)\[(?:(?:stdout|stderr)\]\n|metadata\] \{|error\] tool reported failure)"


def read_document(document: Json) -> Record:
    record = Record("atif", string(document, "session_id"))
    for step in each(document, "steps"):
        if not at(step, "is_copied_context"):
            _read_step(record, step)
    for child in each(document, "subagent_trajectories"):
        record.adopt(read_document(child))
    if at(document, "continued_trajectory_ref"):
        record.shows_every_call = False
    read_labels(record, document)
    return record


def _read_step(record: Record, step: Json) -> None:
    source, message = at(step, "source"), at(step, "message")
    delegated = at(step, "extra", "is_sidechain") is True
    if source == "agent":
        record.agent(message)
    else:
        record.user(message, human=source == "user" and not (delegated and record.entries))
    calls = each(step, "tool_calls")
    for call in calls:
        name, arguments = string(call, "function_name"), at(call, "arguments")
        record.call(name, arguments, string(call, "tool_call_id"))
        if not arguments and kind_by_name(name) != "other":
            record.shows_every_call = False
    for result in each(step, "observation", "results"):
        if calls or at(result, "source_call_id"):
            _read_result(record, result, step)


def _read_result(record: Record, result: Json, step: Json) -> None:
    text = text_of(at(result, "content"))
    flagged = any(at(holder, "extra", "tool_result_is_error") for holder in (result, step))
    flagged = flagged or text.endswith("[error] tool reported failure")
    if appended := re.search(_APPENDED, text):
        text = text[: appended.start()] or text
    failed = flagged or first(at(result, "extra"), "is_error", "status") in (True, "error", "failed")
    record.result(string(result, "source_call_id"), unwrap(text), is_error=failed)
