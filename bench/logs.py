"""Writes large agent logs whose mix of rows is like that of real ones. The same size gives the same bytes."""

import json
import random
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

Row = dict[str, Any]

SKILL = """\
---
name: release
description: Cut and publish a release.
---
# Release

1. Run `make test` and stop if it fails.
2. Build with `shipit build --prod`.
3. Publish with `shipit publish`.
"""
_FOLDER = "/srv/app/.agents/skills/release"
_SESSION = "0f6c2d1e-7b1a-4c57-9d0e-3a5b8c9e1f20"
_TIME = "2026-03-02T10:15:30.123Z"
_WORDS = ("request", "handler", "config", "index", "result", "buffer", "retry", "parser", "cache", "token")


class _Turn(NamedTuple):
    """One call, and what the agent said before it."""

    id: str
    remark: str
    kind: str
    target: str
    """A command, or a file."""
    content: str
    """What was printed, or written."""
    exit_code: int = 0


def claude_log(path: Path, size: int) -> None:
    """A Claude Code session of about `size` bytes. It loads `release`, whose build flag is wrong."""
    load = _Turn("toolu_load", "", "skill", "release", "Launching skill: release")
    body = f"Base directory for this skill: {_FOLDER}\n\n{SKILL.split('---')[2].lstrip()}"
    opening = [
        _claude_row("user", "Release version 2.4."),
        *_claude_turn(load),
        _claude_row("user", [{"type": "text", "text": body}], isMeta=True, sourceToolUseID=load.id),
    ]
    _write(path, size, opening, _claude_turn)


def codex_log(path: Path, size: int) -> None:
    """The same run as a Codex rollout."""
    load = _Turn("call_load", "", "shell", f"sed -n '1,220p' {_FOLDER}/SKILL.md", SKILL)
    opening = [
        _codex_row("session_meta", id=_SESSION, cwd="/srv/app", cli_version="0.140.0", source="cli"),
        _codex_message("user", "Release version 2.4."),
        _codex_row("event_msg", type="user_message", message="Release version 2.4."),
        *_codex_turn(load),
    ]
    _write(path, size, opening, _codex_turn)


def _write(path: Path, size: int, opening: list[Row], rows_of: Callable[[_Turn], Iterator[Row]]) -> None:
    ending = [
        _Turn("call_test", "", "shell", "make test", "412 passed"),
        _Turn("call_bad", "", "shell", "shipit build --prod", "error: unknown option '--prod'", 2),
        _Turn("call_good", "That flag is gone.", "shell", "shipit build --production", "built dist/app-2.4"),
        _Turn("call_publish", "", "shell", "shipit publish", "published 2.4"),
    ]
    with path.open("wb") as log:
        log.writelines(map(_line, opening))
        turns = _ordinary_turns()
        while log.tell() < size:
            log.writelines(map(_line, rows_of(next(turns))))
        log.writelines(_line(row) for turn in ending for row in rows_of(turn))


def _line(row: Row) -> bytes:
    return json.dumps(row, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def _ordinary_turns() -> Iterator[_Turn]:
    rng = random.Random(0)
    source = [
        '    {}_{} = {}.get("{}", {})  # {} → {}'.format(*rng.choices(_WORDS, k=7))[: rng.randint(20, 70)]
        for _ in range(2000)
    ]
    for number in count():
        start, lines = rng.randrange(1500), min(int(rng.lognormvariate(3.2, 1.2)) + 1, 500)
        text = "\n".join(source[start : start + lines])
        word = rng.choice(_WORDS)
        file = f"/srv/app/src/{word}_{number % 97}.{'md' if number % 20 == 0 else 'py'}"
        command = rng.choice(
            [f"rg -n {word} src", "git status --short", f"pytest -q tests/test_{word}.py", "make lint"]
        )
        kind = rng.choices(["shell", "read", "edit"], [5, 3, 2])[0]
        remark = f"Next I will check how the {word} is used." * (rng.random() < 0.4)
        failed = kind == "shell" and rng.random() < 0.12
        yield _Turn(
            f"call_{number:024}", remark, kind, command if kind == "shell" else file, text, int(failed)
        )


def _claude_row(role: str, content: object, **extra: object) -> Row:
    message: Row = {"role": role, "content": content}
    if role == "assistant":
        usage = {"input_tokens": 3, "cache_read_input_tokens": 61200, "cache_creation_input_tokens": 915}
        usage |= {"output_tokens": 140}
        cache = {"ephemeral_5m_input_tokens": 915, "ephemeral_1h_input_tokens": 0}
        message |= {"model": "claude", "id": "msg_01", "type": "message", "stop_reason": None}
        message["usage"] = usage | {"cache_creation": cache, "service_tier": "standard"}
    envelope = {"parentUuid": _SESSION, "isSidechain": False, "userType": "external", "cwd": "/srv/app"}
    envelope |= {"sessionId": _SESSION, "version": "2.1.80", "gitBranch": "main", "type": role}
    return envelope | {"message": message, "uuid": _SESSION, "timestamp": _TIME, **extra}


def _claude_turn(turn: _Turn) -> Iterator[Row]:
    if turn.remark:
        yield _claude_row(
            "assistant", [{"type": "thinking", "thinking": turn.remark * 6, "signature": "Ep8D" * 160}]
        )
        yield _claude_row("assistant", [{"type": "text", "text": turn.remark}])
    numbered = "\n".join(f"{number}\t{line}" for number, line in enumerate(turn.content.split("\n"), 1))
    tool, arguments, output = {
        "skill": ("Skill", {"skill": turn.target}, turn.content),
        "shell": ("Bash", {"command": turn.target, "description": "Run a check"}, turn.content),
        "read": ("Read", {"file_path": turn.target}, numbered),
        "edit": (
            "Edit",
            {"file_path": turn.target, "old_string": "pass", "new_string": turn.content},
            "Updated.",
        ),
    }[turn.kind]
    yield _claude_row("assistant", [{"type": "tool_use", "id": turn.id, "name": tool, "input": arguments}])
    if turn.kind == "edit":
        yield {"type": "file-history-snapshot", "messageId": _SESSION, "snapshot": {"timestamp": _TIME}}
    output = f"Exit code {turn.exit_code}\n{output}" if turn.exit_code else output
    result = {
        "type": "tool_result",
        "tool_use_id": turn.id,
        "content": output,
        "is_error": bool(turn.exit_code),
    }
    yield _claude_row(
        "user", [result], toolUseResult={"stdout": turn.content, "stderr": "", "interrupted": False}
    )


def _codex_row(kind: str, /, **payload: object) -> Row:
    return {"timestamp": _TIME, "type": kind, "payload": payload}


def _codex_message(role: str, text: str) -> Row:
    part = {"type": "input_text" if role == "user" else "output_text", "text": text}
    return _codex_row("response_item", type="message", role=role, content=[part])


def _codex_turn(turn: _Turn) -> Iterator[Row]:
    if turn.remark:
        yield _codex_row("response_item", type="reasoning", summary=[], encrypted_content="gAAA" * 400)
        yield _codex_row("event_msg", type="agent_message", message=turn.remark)
        yield _codex_message("assistant", turn.remark)
        usage = {
            "input_tokens": 17864,
            "cached_input_tokens": 2432,
            "output_tokens": 327,
            "total_tokens": 18191,
        }
        limits = {"primary": {"used_percent": 4.0, "window_minutes": 300}, "secondary": {"used_percent": 9.0}}
        info = {"total_token_usage": usage, "last_token_usage": usage, "model_context_window": 258400}
        yield _codex_row("event_msg", type="token_count", info=info, rate_limits=limits)
    if turn.kind == "edit":
        patch = f"*** Begin Patch\n*** Update File: {turn.target}\n{turn.content}\n*** End Patch\n"
        output = f"Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess.\nM {turn.target}\n"
        yield _codex_row(
            "response_item", type="custom_tool_call", name="apply_patch", call_id=turn.id, input=patch
        )
        yield _codex_row("response_item", type="custom_tool_call_output", call_id=turn.id, output=output)
        return
    command = turn.target if turn.kind == "shell" else f"sed -n '1,500p' {turn.target}"
    arguments = json.dumps({"cmd": command, "workdir": "/srv/app", "yield_time_ms": 10000})
    header = f"Chunk ID: 7ad0db\nWall time: 0.0100 seconds\nProcess exited with code {turn.exit_code}\n"
    output = f"{header}Original token count: {len(turn.content) // 4}\nOutput:\n{turn.content}"
    yield _codex_row(
        "response_item", type="function_call", name="exec_command", arguments=arguments, call_id=turn.id
    )
    yield _codex_row("response_item", type="function_call_output", call_id=turn.id, output=output)
