"""Finds the Markdown files that a call printed, and which of their lines."""

import posixpath
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from skillmend.run.record import Entry
from skillmend.run.tools import path_of
from skillmend.run.values import Json, each, first, integer, string, unquoted

_PRINTERS = {"cat", "sed", "head", "tail", "nl", "bat", "less", "more", "type", "get-content", "gc", "open"}
_FILTERS = {"grep", "rg", "awk", "cut", "select-string", "select-object"}
# A word of a command line, with its quotes, or an operator.
_WORD = r"""(?:"[^"]*+"|'[^']*+'|\d?>&\d|[^\s;&|"'()])++|&&|\|\||[;|\n]"""
_LINE_NUMBER = r"(?m)^ *+(\d{1,9}+)(?:→|\t|[:|.] ?|$)"
_OPENCODE_TAGS = r"""(?x)
    \A<path>.*\n<type>.*\n<content>\n? | \A<file>\n
  | (?:\n\(End[ ]of[ ]file.*\n)? </(?:content|file)>\s*\Z"""
_SED_SPAN = r"sed -n (?P<first>\d{1,9}),(?P<last>\d{1,9}|\$)p(?: |$)"
_HEAD_COUNT = r"head(?: -(?:n ?)?(\d{1,9}))?(?! -)(?: |$)"
_POWERSHELL_COUNT = r"(?i) -(?:TotalCount|First|Head) (\d{1,9})"
_TRUNCATION = (
    r"(?i)\d (?:tokens|chars|lines) truncated|output (?:was |is )?truncated|truncated output|use '?offset"
    r"|<persisted-output>|<response clipped>|content has been truncated"
)


class Read(NamedTuple):
    path: str
    start: int | None = 1
    """The first line shown; None if the lines were picked in some other way."""
    limit: int | None = None
    """The most lines asked for."""
    alone: bool = True
    """The call did nothing else."""


def normal_path(path: str) -> str:
    return posixpath.normpath(path.removeprefix("file://").replace("\\", "/")) if path else ""


def reads_of(entry: Entry) -> list[Read]:
    if entry.kind == "read":
        return [_tool_read(entry.arguments)]
    if entry.kind == "shell":
        return list(_shell_reads(entry.input, string(first(entry.arguments, "workdir", "cwd"))))
    return []


def _tool_read(arguments: Json) -> Read:
    start = integer(first(arguments, "offset", "start_line", "startLine")) or 1
    count, end = integer(arguments, "limit"), integer(first(arguments, "end_line", "endLine"))
    if len(span := each(arguments, "view_range")) == 2:
        start, end = integer(span[0]) or 1, integer(span[1])
    return Read(normal_path(path_of(arguments)), start, end - start + 1 if end and end > 0 else count)


def _shell_reads(command: str, folder: str) -> Iterator[Read]:
    # A here-document's lines are data, not commands.
    pipelines = _pipelines(command.partition("<<")[0][:10_000])
    busy = sum(stages[0][0] != "cd" for stages in pipelines) > 1
    for stages in pipelines:
        program, *words = stages[0]
        if program == "cd" and words:
            folder = _joined(folder, words[0])
        elif program in _PRINTERS and _prints(stages):
            paths = [word for word in words if word.lower().endswith(".md") and not re.search(r"[*?]", word)]
            for path in paths:
                yield Read(_joined(folder, path), *_lines_shown(stages), alone=not busy and len(paths) == 1)


def _pipelines(command: str) -> list[list[list[str]]]:
    pipelines: list[list[list[str]]] = [[[]]]
    for word in re.findall(_WORD, command):
        stage = pipelines[-1][-1]
        if word == "|":
            pipelines[-1].append([])
        elif word in ("&&", "||", ";", "\n"):
            pipelines.append([[]])
        elif stage:
            stage.append(re.sub("[\"']", "", word))
        elif word not in ("then", "do", "sudo", "command", "rtk"):
            stage.append(posixpath.basename(word).lower())
    return [stages for stages in pipelines if all(stages)]


def _prints(stages: list[list[str]]) -> bool:
    diverted = any(re.match(r"1?>|-i|--in-place", word) for stage in stages for word in stage)
    return not diverted and all(stage[0] in _PRINTERS | _FILTERS for stage in stages)


def _lines_shown(stages: list[list[str]]) -> tuple[int | None, int | None]:
    limiting = [" ".join(stage) for stage in stages if stage[0] in {"sed", "head", "tail", *_FILTERS}]
    if not limiting:
        count = re.search(_POWERSHELL_COUNT, " ".join(stages[0]))
        return 1, int(count[1]) if count else None
    if len(limiting) == 1 and (span := re.match(_SED_SPAN, limiting[0])):
        start = int(span["first"])
        return start, None if span["last"] == "$" else int(span["last"]) - start + 1
    if len(limiting) == 1 and (head := re.match(_HEAD_COUNT, limiting[0])):
        return 1, int(head[1] or 10)
    return None, None


def _joined(folder: str, path: str) -> str:
    path = normal_path(path)
    return (
        path if re.match(r"[~$]|\w:", path) else posixpath.normpath(posixpath.join(normal_path(folder), path))
    )


def file_text(output: str) -> str:
    """A file's text, without the line numbers and tags that reading tools add."""
    if output.startswith(("<path>", "<file>")):
        output = re.sub(_OPENCODE_TAGS, "", output)
    # Hermes, and many home-made tools, answer with JSON.
    output = string(unquoted(output), "content") or output
    output = output.partition("\n<system-reminder>")[0].replace("\r\n", "\n")
    numbers = [int(number) for number in re.findall(_LINE_NUMBER, output)]
    lines = sum(bool(line.strip()) for line in output.split("\n"))
    in_order = sum(after == before + 1 for before, after in pairwise(numbers))
    # A few lines, such as a notice of truncation, may have no number.
    return re.sub(_LINE_NUMBER, "", output) if in_order + 1 >= max(2, lines - 3, lines * 0.7) else output


def covers_file(reads: list[tuple[Read, str]]) -> bool:
    """Whether these reads, with their texts, show every line."""
    reached = 1
    for read, text in sorted(reads, key=lambda pair: pair[0].start or 0):
        if read.start is None or read.start > reached:
            continue
        shown = len(text.splitlines())
        if re.search(_TRUNCATION, text):
            continue
        if read.limit is None or shown < read.limit:
            return True
        reached = max(reached, read.start + read.limit)
    return False
