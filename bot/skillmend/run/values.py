"""Lenient access to JSON. Logs change shape between versions, so a missing or odd field reads as empty."""

import json
import re
from typing import Any

import msgspec

Json = Any
Buffer = bytes | memoryview | msgspec.Raw

NULL = msgspec.Raw(b"null")

_COLOUR = r"\x1b(?:\[[0-?]*+[ -/]*+[@-~]|\][^\x07\x1b\n]*+(?:\x07|\x1b\\)|\(B)"
_HIDDEN_BLOCKS = ("thinking", "redacted_thinking", "reasoning", "tool_use", "tool_result", "toolCall")
_MEDIA_BLOCKS = ("image", "image_url", "input_image", "document")

# Accepts what JavaScript and Python write and msgspec refuses: NaN, and half of a surrogate pair.
LENIENT = json.JSONDecoder(strict=False, parse_constant=lambda _: None)


def without_colour(text: str) -> str:
    return re.sub(_COLOUR, "", text) if "\x1b" in text else text


def bytes_without_colour(data: bytes) -> bytes:
    return re.sub(_COLOUR.encode(), b"", data) if b"\x1b" in data else data


def encode(value: Json) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")


def repair(data: Buffer) -> bytes:
    """Strict JSON for nearly-JSON. Raises ValueError for anything else."""
    return encode(LENIENT.decode(str(data, "utf-8", "replace").lstrip("\ufeff")))


def decode(data: Buffer) -> Json:
    """The value, or None if it is not JSON."""
    try:
        return msgspec.json.decode(data)
    except (ValueError, RecursionError):
        try:
            return json.loads(repair(data))
        except (ValueError, RecursionError):
            return None


def unquoted(value: Json) -> Json:
    """The object or list that a string spells, as many logs nest them; any other value as it is."""
    if isinstance(value, str) and value.lstrip()[:1] in ("{", "["):
        parsed = decode(value.encode(errors="replace"))
        return value if parsed is None else parsed
    return value


def at(value: Json, *path: str) -> Json:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def first(value: Json, *keys: str) -> Json:
    """The first of these alternative fields that is set."""
    return next((found for key in keys if (found := at(value, key)) not in (None, "")), None)


def string(value: Json, *path: str) -> str:
    found = at(value, *path) if path else value
    return found if isinstance(found, str) else ""


def integer(value: Json, *path: str) -> int | None:
    """Some exporters write 2 as "2" or 2.0, and an exit code that is lost would read as success."""
    found = at(value, *path)
    if isinstance(found, str | float) and (whole := re.fullmatch(r"(-?\d{1,9})(?:\.0)?", str(found))):
        return int(whole[1])
    return found if type(found) is int and abs(found) < 2**32 else None


def each(value: Json, *path: str) -> list[Json]:
    found = at(value, *path)
    return found if isinstance(found, list) else []


def text_of(content: Json) -> str:
    """What a message or result says: a string, or blocks without their images and reasoning."""
    if isinstance(content, list):
        texts = [_block_text(block) for block in content]
        if texts.count(None) < len(texts):
            return "\n".join(filter(None, texts))
        return encode(content).decode() if content else ""
    text = _block_text(content)
    return encode(content).decode() if text is None else text


def _block_text(block: Json) -> str | None:
    """None for data, as opposed to a block of a message."""
    if block is None:
        return ""
    if not isinstance(block, dict):
        return block if isinstance(block, str) else None
    kind, text = block.get("type"), block.get("text")
    if kind in _HIDDEN_BLOCKS or block.get("thought") is True:
        return ""
    if isinstance(text, str) and (kind or block.keys() <= {"text", "thought", "thoughtSignature"}):
        return text
    is_media = (
        kind in _MEDIA_BLOCKS and block.keys() & {"source", "data", "image_url"}
    ) or "inlineData" in block
    return "[attachment]" if is_media else None
