"""Sees any JSON log as rows: the lines of JSONL, the items of an array, or one document."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

import msgspec

from skillmend.errors import SkillmendError
from skillmend.run import limits
from skillmend.run.values import LENIENT, Buffer, Json, bytes_without_colour, decode, encode, repair

T = TypeVar("T")

# A line that opens an object, or an array of them.
_OPENING = re.compile(rb'(?m)^[ \t]*+(?:\[\s*+)?\{\s*+"')
_ROW_ON_ONE_LINE = r'(?m)^\{".*\}\s*$'
_PREAMBLE_BYTES = 1024 * 1024
_NOISE_LINES = 200
_BATCH_BYTES = 64 * 1024


def as_utf8(data: bytes) -> bytes:
    encoding = json.detect_encoding(data)
    return data if encoding == "utf-8" else data.decode(encoding, "replace").encode()


class Rows:
    def __init__(self, data: bytes) -> None:
        self.is_array = False
        self.skipped = 0
        """Lines that are not JSON, as of the last pass over the rows."""
        self.noise: list[str] = []
        """The first few of those lines."""
        self.has_gap = False
        """A damaged row came before a good one, so a call may be missing from the middle."""
        # JSON spells its own escape characters out, so a raw one came from the terminal.
        data = self._data = bytes_without_colour(data)
        self._items: Sequence[Buffer] | None = None
        self._lines_around = 0
        self._damaged = False
        opening = _OPENING.search(data, 0, _PREAMBLE_BYTES)
        if not opening:
            self._items = ()
            return
        start = opening.start()
        line = self._slice(start, data.find(b"\n", start) + 1 or len(data))
        self.is_array = b"[" in opening[0]
        if self.is_array or not isinstance(decode(line), dict):
            self._items = self._document(start)

    def decoded(self, kind: type[T]) -> Iterator[T]:
        """Each row that is an object. Fields that `kind` lacks are never built, which is most of a log."""
        self.skipped, self.noise, self.has_gap, self._damaged = self._lines_around, [], False, False
        decoder = msgspec.json.Decoder(kind)
        return chain.from_iterable(
            self._batches(decoder) if self._items is None else [self._each(self._items, decoder)]
        )

    def __iter__(self) -> Iterator[Json]:
        return self.decoded(dict[str, Any])

    def check_values(self, start: int = 0, end: int | None = None) -> None:
        """Refuse JSON that is too large once built: `[],[],…` then takes thirty times its size."""
        if len(memoryview(self._data)[start:end]) > limits.JSON_VALUES:
            values = sum(self._data.count(sign, start, end) for sign in b",[{")
            limits.check_count("The JSON", values, limits.JSON_VALUES, "values")

    def _slice(self, start: int, end: int) -> memoryview:
        """Bytes that are safe to decode at once."""
        limits.check_size("One JSON document or line", end - start, limits.DOCUMENT_BYTES)
        self.check_values(start, end)
        return memoryview(self._data)[start:end]

    def _batches(self, decoder: msgspec.json.Decoder[T]) -> Iterator[Iterable[T]]:
        """Many lines to a call, as a loop over lines costs more than decoding them. Detection needs few."""
        start, size, lines = 0, 1024, 0
        while start < len(self._data):
            end = self._data.find(b"\n", start + size) + 1 or len(self._data)
            chunk = self._slice(start, end)
            try:
                str(chunk, "utf-8")  # msgspec does not check the fields that it leaves undecoded.
                values = decoder.decode_lines(chunk)
            except ValueError:
                limits.check_count("The log", self._line_count, limits.LINES, "lines")
                yield self._each(bytes(chunk).split(b"\n"), decoder)
            else:
                limits.check_count("The log", lines := lines + len(values), limits.LINES, "lines")
                self.has_gap |= self._damaged and bool(values)
                yield values
            start, size = end, min(2 * size, _BATCH_BYTES)

    @cached_property
    def _line_count(self) -> int:
        return self._data.count(b"\n")

    def _each(self, rows: Iterable[Buffer], decoder: msgspec.json.Decoder[T]) -> Iterator[T]:
        for row in rows:
            try:
                value = decoder.decode(row)
            except ValueError:
                try:
                    value = decoder.decode(repair(row))
                except ValueError:
                    self._skip(str(memoryview(row)[:1000], "utf-8", "replace").strip())
                    continue
            _require_utf8(row)
            self.has_gap |= self._damaged
            yield value

    def _skip(self, line: str) -> None:
        if line:
            self.skipped += 1
            self._damaged |= line.startswith('{"')
            if len(self.noise) < _NOISE_LINES:
                self.noise.append(line)

    def _document(self, start: int) -> Sequence[Buffer] | None:
        """The rows of JSON that spans lines. None if it is broken: its lines may still be rows."""
        body = self._slice(start, len(self._data))
        try:
            items: Sequence[Buffer] = (
                msgspec.json.decode(body, type=list[msgspec.Raw])
                if self.is_array
                else [msgspec.json.decode(body, type=msgspec.Raw)]
            )
            after = ""
        except ValueError:
            items, after = _values(str(body, "utf-8", "surrogateescape"))
        if not items or re.search(_ROW_ON_ONE_LINE, after):
            return None
        limits.check_count("The log", len(items), limits.LINES, "rows")
        before = str(self._data[:start], "utf-8", "replace")
        self._lines_around = sum(bool(line.strip()) for line in (before + after).split("\n"))
        return items


def _require_utf8(row: Buffer) -> None:
    """JSON names no code page, and a guess from its few accented letters could misquote a command."""
    try:
        str(row, "utf-8")
    except UnicodeDecodeError as error:
        raise SkillmendError(
            f"The log's JSON is not in UTF-8 or UTF-16 (it holds the byte {error.object[error.start]:#x}).",
            "Send the file as the agent wrote it, or save it again as UTF-8.",
        ) from error


def _values(text: str) -> tuple[list[bytes], str]:
    """JSON values written one after another, as `jq .` prints a log, and the text that follows them."""
    items: list[bytes] = []
    position = 0
    opening = re.compile(r"\s*+(?=[\[{])")
    while found := opening.match(text, position):
        try:
            value, position = LENIENT.raw_decode(text, found.end())
        except ValueError:
            break
        _require_utf8(text[found.end() : position].encode(errors="surrogateescape"))
        items += map(encode, value if isinstance(value, list) else [value])
    return items, text[position:]
