"""GitHub Copilot CLI's `events.jsonl`."""

from collections.abc import Iterator

from skillmend.run.injected import SkillText
from skillmend.run.record import Record
from skillmend.run.results import unwrap
from skillmend.run.rows import Rows
from skillmend.run.values import Json, at, string


def read_rows(rows: Rows) -> Iterator[Record]:
    record = Record("copilot-cli")
    for row in rows:
        _read_event(record, string(row, "type"), at(row, "data"))
    yield record


def _read_event(record: Record, kind: str, data: Json) -> None:
    if kind == "session.start":
        record.session = string(data, "sessionId")
    elif kind == "user.message":
        record.user(at(data, "content"), human=not string(data, "source").startswith("skill"))
    elif kind == "assistant.message":
        record.agent(at(data, "content"))
    elif kind == "tool.execution_start":
        record.show_steps_of(string(data, "parentToolCallId"))
        record.call(string(data, "toolName"), at(data, "arguments"), string(data, "toolCallId"))
    elif kind == "tool.execution_complete":
        record.result(
            string(data, "toolCallId"),
            unwrap(at(data, "result", "content") or at(data, "error", "message")),
            is_error=at(data, "success") is False,
            refused=at(data, "error", "code") in ("rejected", "denied"),
        )
    elif kind in ("skill.invoked", "skill.invoked_ref"):
        record.skill(SkillText(string(data, "name"), string(data, "path"), string(data, "content")))
    elif kind in ("session.compaction_complete", "session.truncation"):
        record.shows_every_call = False
