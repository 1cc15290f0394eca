"""Claude Code: session files, `--output-format stream-json`, and claude-code-action's array."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import msgspec

from skillmend.run.injected import SkillText, split_skill
from skillmend.run.record import Record
from skillmend.run.results import Result, claude_error
from skillmend.run.rows import Rows
from skillmend.run.values import NULL, decode, each, string, text_of

# Such a skill runs in a sub-agent of its own.
_FORKED = re.compile(rb'"Skill \S+ completed \(forked execution\)')
_IN_BACKGROUND = re.compile(rb'"Command (?:running in|was manually) background')


class _Block(msgspec.Struct, gc=False):
    type: str = ""
    text: str | None = None
    id: str = ""
    name: str = ""
    input: msgspec.Raw = NULL
    tool_use_id: str = ""
    content: msgspec.Raw = NULL
    is_error: bool | None = None


class _Message(msgspec.Struct, gc=False):
    content: str | list[_Block] | None = None


class _Attachment(msgspec.Struct, gc=False):
    type: str = ""
    prompt: Any = None
    skills: Any = None


class _Row(msgspec.Struct, gc=False, rename="camel"):
    type: str = ""
    subtype: str | None = None
    message: _Message | str | None = None
    attachment: _Attachment | None = None
    session_id: str | None = None
    stream_id: str | None = msgspec.field(default=None, name="session_id")
    parent: str | None = msgspec.field(default=None, name="parent_tool_use_id")
    is_meta: bool | None = None
    is_synthetic: bool | None = None
    is_sidechain: bool | None = None
    is_compact_summary: bool | None = None


def read_rows(rows: Rows) -> Iterator[Record]:
    record = Record("claude-code-action" if rows.is_array else "claude-code-stream")
    for row in rows.decoded(_Row):
        if not record.session:
            record.session = row.session_id or row.stream_id or ""
            if row.session_id:
                record.format = "claude-code-session"
        if row.is_compact_summary or row.subtype == "compact_boundary":
            record.shows_every_call = False
        elif row.attachment:
            _read_attachment(record, row.attachment)
        elif isinstance(row.message, _Message) and row.type in ("user", "assistant"):
            if row.parent:
                record.show_steps_of(row.parent)
            content = row.message.content or []
            _read_blocks(record, row, [_Block("text", content)] if isinstance(content, str) else content)
    yield record


def _read_blocks(record: Record, row: _Row, blocks: list[_Block]) -> None:
    for block in blocks:
        if block.type == "tool_use":
            record.call(block.name, block.input, block.id)
        elif block.type == "tool_result":
            _read_result(record, block)
        elif block.text and row.type == "assistant":
            record.agent(block.text)
        elif block.text:
            # A sub-agent's prompt is the task only in a file of its own.
            delegated = row.parent or (row.is_sidechain and record.entries)
            record.user(block.text, human=not (row.is_meta or row.is_synthetic or delegated))


def _read_result(record: Record, block: _Block) -> None:
    if block.is_error:
        text = _text(block.content)
        record.result(block.tool_use_id, claude_error(text) or Result(text), is_error=True)
    elif _IN_BACKGROUND.match(block.content):
        record.result(block.tool_use_id, Result(_text(block.content), running=True))
    else:
        record.lazy_result(block.tool_use_id, partial(_text, block.content))
        if _FORKED.match(block.content):
            record.shows_every_call = False


def _text(content: msgspec.Raw) -> str:
    return text_of(decode(content))


def _read_attachment(record: Record, attachment: _Attachment) -> None:
    if attachment.type == "queued_command":
        record.user(attachment.prompt)
    elif attachment.type == "invoked_skills":
        for skill in each(attachment.skills):
            body = string(skill, "content")
            replayed = split_skill(body)[0] or SkillText("", body=body)
            record.skill(replayed._replace(name=string(skill, "name")))
