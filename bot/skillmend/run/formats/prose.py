"""A person's account of a run. Commands become steps only where the text says that they were run."""

import re
from collections.abc import Iterator

import msgspec

from skillmend.run import limits
from skillmend.run.record import Record
from skillmend.run.results import Result
from skillmend.text import SHELL_FENCES

_PROMPT = re.compile(
    r"""(?x) [ ]{0,8} (?: \(\S{1,40}\)[ ] )?                             # (venv)
    (?: [$%❯]
      | ➜ [ ]{1,2} \S+ (?:[ ]git:\(\S+\))? (?:[ ]✗)?                     # ➜  app git:(main) ✗
      | \[? [\w.-]{1,40} @ [\w.-]{1,60} [: ] [^\s$#%]{0,200} [ ]? [$#%]  # ana@laptop:~/app$
      | [~/] [^\s$]{0,200} [ ]? \$                                       # ~/app $
      | (?:PS[ ])? [A-Z]:\\ [^>\n]{0,200} > | PS>                        # PS C:\app>
    ) (?: [ ]+ | (?<=>) ) (?= [\w./~"'(\[&] )"""
)
_FENCE = re.compile(r"(?P<indent> {0,8})(?P<marks>`{3,}+|~{3,}+) *+(?P<language>[\w-]*+)[^`]*$")
_SHELLS = SHELL_FENCES | {"text"}
_COMMAND = re.compile(
    r"""(?ax) (?: [A-Z_]+=\S*[ ] )*                                    # variables
    (?: [a-z][\w.+-]* | [.~]{0,2}/[\w./-]+ | \w[\w.-]*/[\w./-]+ )      # a program, or its path
    (?: [ ](?![=:]) | $ )"""
)
_OPTION_OR_STRING = re.compile(r"""(?<!\S)(?:-\S+|"[^"]*"|'[^']*')""")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z]|$)|[。！？]|\n\s*\n")
# How a person's sentence starts, as opposed to a line of output.
_SENTENCE = re.compile(r"(?!Error|Fatal|Failed|Traceback)(?:[A-Z][a-z']*,? [a-zI`]|[#*`]|[\u3040-\u9fff])")
# Words of failure in output, but not in "0 errors", "errors: 0" or a file's name.
_ERROR = re.compile(
    r"(?i)(?<!\b0 )(?<!\bno )(?<![\w/.-])(?:\w{0,40}(?:error|exception)|fatal|fail(?:s|ed|ure)?|traceback"
    r"|denied|invalid|unknown|unrecogni[sz]ed|unexpected|cannot|can't|could not|unable to|refused|rejected"
    r"|timed out|no such|usage:|not (?:found|recognized|defined|allowed|supported|a \w+ command)"
    r"|no rule to make|does not exist|err!)(?![\w/-]|[:=] ?0\b)|错误|失败|找不到|不存在"
)
_EXIT = re.compile(r"(?i)(?:exit(?:ed|s)?(?: with)?(?: (?:code|status))?|退出码)[ :=：]{1,3}(\d{1,3})\b")
# These two read the words just before a command; the rest, the remark after it.
_RAN = re.compile(
    r"(?i)(?:\b(?:ran|runs|running|executed|executing|tried|called|retried|reran|(?:I|we) run"
    r"|(?:died|failed|fails) (?:at|on))(?: (?:it|this|the|following|command|again|as|with|instead))*"
    r"|运行了?|执行了?)[\s:：]*$"
)
_NOT_RAN = re.compile(
    r"(?i)(?:\b(?:never|not|without|instead of|should|forgot|skip(?:s|ped)?)\b|n't|没|未|应该)"
    r"(?: ?\w++){0,3}[\s:：]*$"
)
_SAYS_FAILED = re.compile(
    r"(?i)\b(?:fail\w*|errors?|errored|die[sd]|crash\w*|rejects?|rejected|breaks|broke|throws|threw)\b"
    r"|(?:n't|\bnot|no longer|never) (?:work|succeed|exist)|报错|失败|不成功|不可以"
)
_SAYS_PASSED = re.compile(
    r"(?i)(?<!longer )(?<!never )\b(?:works|worked|succeed(?:s|ed)|passe[sd]|fixe[sd] it|went through)\b"
    r"|(?<![不没])(?:成功|就好了|可以)"
)
_GUESSES = re.compile(
    r"(?i)\b(?:might|may|maybe|would|could|should|probably|perhaps|whether|if|think|guess)\b|\?|可能|也许"
)
_INTRODUCES_OUTPUT = re.compile(
    r"(?i)\b(?:got|gets?|gives?|gave|output|print\w*|return\w*|says|said|result)\b|输出|提示|得到"
)


class _Piece(msgspec.Struct):
    """Prose, a block of pasted text, or a command with what was pasted under it."""

    text: str
    is_block: bool = False
    is_command: bool = False
    prompted: bool = False
    output: list[str] = []


def read_text(text: str) -> Record:
    limits.check_count("The report", text.count("`") // 2, limits.CODE_SPANS, "code spans")
    record = Record("prose")
    record.shows_every_call = False
    record.user(text)
    pieces, starts = [_Piece("")], []
    for piece in _pieces(text):
        if piece.is_command:
            starts.append(len(pieces))
            limits.check_count("The report", len(starts), limits.PASTED_COMMANDS, "commands")
        pieces.append(piece)
    for index, end in zip(starts, [*starts[1:], len(pieces)], strict=False):
        before = pieces[index - 1]
        lead = (
            ""
            if before.is_command or before.is_block
            else _SENTENCE_END.split(before.text[-300:].rstrip())[-1]
        )
        _record_command(record, pieces[index], lead, pieces[index + 1 : end])
    return record


def _record_command(record: Record, command: _Piece, lead: str, following: list[_Piece]) -> None:
    if _NOT_RAN.search(lead) and not command.prompted:
        return
    output = "\n".join(command.output).strip("\n")
    if command.text == "echo $?" and output.isdecimal() and len(output) < 4 and record.entries[-1].tool:
        record.entries[-1].finish(Result(record.entries[-1].output, int(output)))
        return
    remark, pasted = ("", "") if output else _aftermath(following)
    output = output or pasted
    passed = not _GUESSES.search(f"{lead} {remark}") and any(map(_SAYS_PASSED.search, (remark, lead[-40:])))
    announced = lead.endswith((":", "：")) or _RAN.search(lead)
    failed = bool(_ERROR.search(output) or _SAYS_FAILED.search(remark)) or (
        not passed and bool(_ERROR.search(remark) or (announced and _SAYS_FAILED.search(lead[-40:])))
    )
    if not (command.prompted or _RAN.search(lead) or passed or (failed and not _GUESSES.search(remark))):
        return
    entry = record.call("shell", {"command": command.text})
    code = _EXIT.search(f"{output[-200:]}\n{remark}")
    if failed or passed or code or (command.prompted and output):
        shown = output or (remark.strip(" ,:，：\n") if failed else "")
        entry.finish(Result(shown, int(code[1]) if code else None, failed))


def _aftermath(following: list[_Piece]) -> tuple[str, str]:
    """The rest of the sentence after a command, and the block of output that goes with it."""
    prose = following[0].text.strip()[:2000] if following and not following[0].is_block else ""
    remark, *later = _SENTENCE_END.split(prose)
    if later and len(remark) < 3:
        remark = later.pop(0)
    elif later and re.match(r"(?:It|That|This|Which)\b", later[0]) and not _SAYS_PASSED.search(remark):
        remark += " " + later.pop(0)
    block = next((piece.text for piece in following[:2] if piece.is_block), "")
    belongs = len(later) < 2 and (
        not prose or any(p.search(prose) for p in (_INTRODUCES_OUTPUT, _SAYS_FAILED))
    )
    return remark, block if belongs else ""


def _pieces(text: str) -> Iterator[_Piece]:
    lines = iter(text.split("\n"))
    plain: list[str] = []
    for line in lines:
        if fence := _FENCE.match(line):
            yield from _unfenced(plain)
            plain, block = [], []
            for inner in lines:
                if inner.strip().startswith(fence["marks"]) and not inner.strip(" `~"):
                    break
                block.append(inner.removeprefix(fence["indent"]))
            yield from _fenced(block, fence["language"].lower())
        else:
            plain.append(line)
    yield from _unfenced(plain)


def _fenced(lines: list[str], language: str) -> Iterator[_Piece]:
    if any(map(_PROMPT.match, lines)):
        yield from _transcript(lines)
        return
    text = "\n".join(lines).strip("\n")
    first, *rest = re.split(r"(?<!\\)\n", text.removeprefix("> "))
    if language not in _SHELLS or not _looks_like_command(first):
        yield _Piece(text, is_block=True)
    elif _ERROR.search("\n".join(rest)) and not all(map(_looks_like_command, filter(None, rest))):
        yield _Piece(first, is_command=True, prompted=True, output=rest)
    else:
        yield _Piece(text, is_command=True)


def _looks_like_command(line: str) -> bool:
    bare = _OPTION_OR_STRING.sub("", line[:500])
    return bool(_COMMAND.match(line[:500])) and not _ERROR.search(bare)


def _transcript(lines: list[str]) -> Iterator[_Piece]:
    piece = _Piece("", is_block=True)
    for line in lines:
        if piece.is_command and piece.text.endswith("\\") and len(piece.text) < 10_000:
            piece.text += "\n" + line.removeprefix("> ")
        elif prompt := _PROMPT.match(line):
            if piece.is_command:
                yield piece
            piece = _Piece(line[prompt.end() :].strip(), is_command=True, prompted=True)
        else:
            piece.output.append(line)
    yield piece


def _paragraphs(lines: list[str]) -> Iterator[list[str]]:
    """A pasted command's output goes on past blank lines, up to the next thing that reads as a sentence."""
    rows: list[str] = []
    pasting = False
    for paragraph in re.split(r"\n[ \t]*\n", "\n".join(lines).strip("\n")):
        if pasting and not _SENTENCE.match(paragraph):
            rows += ["", *paragraph.split("\n")]
        else:
            yield rows
            rows = paragraph.split("\n")
            pasting = any(map(_PROMPT.match, rows))
    yield rows


def _unfenced(lines: list[str]) -> Iterator[_Piece]:
    prose: list[str] = []
    for rows in filter(None, _paragraphs(lines)):
        paragraph = "\n".join(rows)
        if all(row.startswith(">") for row in rows):
            rows = [row[1:].removeprefix(" ") for row in rows]
        start = next((index for index, row in enumerate(rows) if _PROMPT.match(row)), None)
        if start is None and not paragraph.startswith(("    ", "\t", ">")):
            prose.append(paragraph)
            continue
        yield from _inline("\n\n".join([*prose, "\n".join(rows[: start or 0])]))
        prose = []
        yield from _fenced([row.strip() for row in rows], "") if start is None else _transcript(rows[start:])
    yield from _inline("\n\n".join(prose))


def _inline(text: str) -> Iterator[_Piece]:
    position = 0
    for span in re.finditer(r"`(?:\$ )?([^`\n]+)`", text):
        lead = text[max(position, span.start() - 80) : span.start()]
        # One word in backticks is more often a name than a command.
        if _looks_like_command(span[1]) and (" " in span[1] or span[1].startswith("./") or _RAN.search(lead)):
            yield _Piece(text[position : span.start()])
            yield _Piece(span[1], is_command=True)
            position = span.end()
    if text[position:].strip():
        yield _Piece(text[position:])
