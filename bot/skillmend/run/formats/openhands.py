"""OpenHands events: the SDK's (V1), which have a `kind`, and the older actions and observations (V0)."""

import re
from collections.abc import Iterable, Iterator

from skillmend.run.injected import SkillText
from skillmend.run.record import Record
from skillmend.run.results import Result
from skillmend.run.rewards import read_labels
from skillmend.run.rows import Rows
from skillmend.run.values import Json, at, each, first, integer, string, text_of

_NOT_CALLS = ("system", "recall", "null", "change_agent_state", "condensation", "condensation_request")
_STILL_RUNNING = -1


def read_document(document: Json) -> Record:
    record = _read_events(each(first(document, "items", "history", "events")))
    read_labels(record, document)
    return record


def read_rows(rows: Rows) -> Iterator[Record]:
    yield _read_events(rows)


def _read_events(events: Iterable[Json]) -> Record:
    record = Record("openhands")
    for event in events:
        if string(event, "kind"):
            _read_v1(record, event)
        else:
            _read_v0(record, event)
    return record


def _result(output: str, details: Json) -> Result:
    code = integer(details, "exit_code")
    if code is None:
        code = integer(details, "metadata", "exit_code")
    return Result(output, running=True) if code == _STILL_RUNNING else Result(output, code)


def _read_v1(record: Record, event: Json) -> None:
    kind, call_id = event["kind"], string(event, "tool_call_id")
    if kind == "MessageEvent":
        say = record.user if at(event, "source") == "user" else record.agent
        say(at(event, "llm_message", "content"))
        _read_activated_skills(record, event)
    elif kind == "ActionEvent":
        record.call(
            string(event, "tool_name"), at(event, "action") or at(event, "tool_call", "arguments"), call_id
        )
    elif kind == "ObservationEvent":
        observation = at(event, "observation")
        result = _result(text_of(first(observation, "content", "output")), observation)
        record.result(call_id, result, is_error=bool(first(observation, "is_error", "error")))
    elif kind in ("AgentErrorEvent", "UserRejectObservation"):
        result = Result(text_of(first(event, "error", "rejection_reason")))
        record.result(call_id, result, is_error=True, refused=kind == "UserRejectObservation")
    elif kind == "Condensation":
        record.shows_every_call = False


def _read_activated_skills(record: Record, event: Json) -> None:
    names = each(event, "activated_skills")
    bodies = text_of(at(event, "extended_content")).split("<EXTRA_INFO>")[1:]
    for index, name in enumerate(names):
        body = bodies[index].partition("</EXTRA_INFO>")[0] if len(bodies) == len(names) else ""
        location = re.search(r"(?m)^Skill location: (.+)", body)
        record.skill(SkillText(string(name), location[1] if location else "", body))


def _read_v0(record: Record, event: Json) -> None:
    action, observation = string(event, "action"), string(event, "observation")
    if action == "message":
        say = record.user if at(event, "source") == "user" else record.agent
        say(at(event, "args", "content") or at(event, "message"))
    elif action and action not in _NOT_CALLS:
        record.call(action, at(event, "args"), str(at(event, "id")))
    elif observation == "recall":
        for knowledge in each(event, "extras", "microagent_knowledge"):
            record.skill(SkillText(string(knowledge, "name"), body=string(knowledge, "content")))
    elif observation not in ("", "null", "agent_state_changed"):
        record.result(
            str(at(event, "cause") or ""),
            _result(string(event, "content"), at(event, "extras")),
            is_error=observation == "error",
            refused=observation == "user_rejected",
        )
