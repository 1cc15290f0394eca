"""Claude Code's `/export`, or text copied from its terminal. It folds calls away and clips the rest."""

import re
import textwrap

from skillmend.run.record import Record
from skillmend.run.results import Result, claude_error

# The input box, with its hint, and the status line close the screen.
_INPUT_BOX = r"(?m)^─{10,}+\n[❯>].*+\n─{10,}+(?:\n  .*+)*"
_TURN = r"(?m)^([●⏺❯>]) "
# A copy can lose the hook that leads a result.
_RESULT = r"(?m)^[ \t]{0,8}(?:⎿ *|(?=Successfully loaded skill))"
# A result is indented. What follows is a count of folded calls, a timer or the reporter's own text.
_AFTER_RESULT = r"\n\n {0,2}(?![ \n])|\n```"
# Lines that the terminal puts among a call's results.
_ASIDE = r"\(timeout [\dhms ]+\)|\(No (?:output|content)\)|API Error:|(?:Pre|Post)ToolUse"
_UNFINISHED = r"(?:Running|Waiting)(?:…| in the background)"
_REFUSED = r"Interrupted|(?:User|Tool use) rejected|No \(tell Claude"
_CALL = re.compile(r"(?s)(?P<tool>[A-Za-z][\w :.-]{0,80}?(?: \(MCP\))?)(?<! )\((?P<input>.*)\)")
_TOOLS = {"Update": "Edit", "Create": "Write"}


def read_text(text: str) -> Record:
    record = Record("claude-code-export")
    record.shows_every_call = False
    _, *turns = re.split(_TURN, re.sub(_INPUT_BOX, "", textwrap.dedent(text)))
    for marker, turn in zip(turns[::2], turns[1::2], strict=True):
        head, *results = re.split(_RESULT, turn)
        if marker in "❯>":
            record.user(head)
        else:
            _read_turn(record, head.strip(), _output(results) if results else None)
    return record


def _output(results: list[str]) -> str:
    own = (re.split(_AFTER_RESULT, text, maxsplit=1)[0] for text in results if not re.match(_ASIDE, text))
    return re.sub(r"(?m)^ {1,5}", "", "".join(own)).strip()


def _read_turn(record: Record, head: str, output: str | None) -> None:
    # With no result under it, only a whole `Tool(input)` is a call: a sentence may name a function.
    call = _CALL.fullmatch(head) if output is None else _CALL.match(head)
    refused = bool(output and re.match(_REFUSED, output))
    if call and (output is not None or call["tool"].isidentifier()):
        # A long input is wrapped to the window, under a deeper indent.
        entry = record.call(_TOOLS.get(call["tool"], call["tool"]), re.sub(r"\n {2,}", " ", call["input"]))
        if call["input"].endswith("…"):
            # Half a command must not be taken for a variant of the whole.
            entry.known_kind, entry.known_input = "other", entry.input
    elif output and not refused:
        entry = record.call("tool", head)
    else:
        record.agent(re.sub(r"(?m)^  ", "", head))
        return
    if output is not None and not re.match(_UNFINISHED, output):
        result = claude_error(output) or Result(output)
        entry.finish(result, is_error=bool(re.match(r"Error\b", output)), refused=refused)
