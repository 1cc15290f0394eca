"""`codex exec --json`."""

import re
from collections.abc import Iterator

from skillmend.run.record import Record
from skillmend.run.results import Result
from skillmend.run.rows import Rows
from skillmend.run.values import Json, at, first, integer, string, text_of

_CALLS = ("command_execution", "file_change", "mcp_tool_call", "collab_tool_call", "web_search")


def read_rows(rows: Rows) -> Iterator[Record]:
    record = Record("codex-exec")
    for row in rows:
        record.session = record.session or string(row, "thread_id")
        if row.get("type") == "item.completed":
            _read_item(record, at(row, "item"))
        elif row.get("type") == "turn.failed":
            record.agent(f"The turn failed: {string(row, 'error', 'message')}")
    # Codex reports a skill with bad frontmatter only on stderr.
    record.failed_loads = re.findall(r"failed to load skill (.{1,500}?SKILL\.md)", "\n".join(rows.noise))
    yield record


def _read_item(record: Record, item: Json) -> None:
    kind, status = first(item, "type", "item_type"), at(item, "status")
    if kind in ("agent_message", "assistant_message"):
        record.agent(string(item, "text"))
    elif kind in _CALLS:
        own = {key: item[key] for key in ("command", "changes", "query", "prompt") if key in item}
        tool = "shell" if kind == "command_execution" else string(item, "tool") or kind
        output = first(item, "aggregated_output", "error") or at(item, "result", "content")
        result = Result(text_of(output), integer(item, "exit_code"))
        record.call(tool, at(item, "arguments") or own).finish(
            result, is_error=status == "failed", refused=status == "declined"
        )
