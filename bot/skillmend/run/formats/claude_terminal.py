"""Claude Code's `/export`, or text copied from its terminal. It folds calls away and clips the rest."""

import re
import textwrap

from skillmend.run.record import Record
from skillmend.run.results import Result, claude_error

_CALL = re.compile(r"(?s)([A-Za-z][\w :.-]{0,80}?(?: \(MCP\))?)(?<! )\((.*)\)")
_TOOLS = {"Update": "Edit", "Create": "Write"}


def read_text(text: str) -> Record:
    record = Record("claude-code-export")
    record.shows_every_call = False
    # The input box, with its hint, and the status line close the screen.
    screen = re.sub(r"(?m)^─{10,}+\n[❯>].*+\n─{10,}+(?:\n  .*+)*", "", textwrap.dedent(text))
    _, *turns = re.split(r"(?m)^([●⏺❯>]) ", screen)
    for marker, turn in zip(turns[::2], turns[1::2], strict=True):
        head, *results = re.split(r"(?m)^[ \t]{0,8}⎿ *", turn)
        output = re.sub(r"(?m)^ {1,5}", "", "".join(results)).strip()
        if marker in "❯>":
            record.user(head)
        else:
            _read_turn(record, head.strip(), output)
    return record


def _read_turn(record: Record, head: str, output: str) -> None:
    call = _CALL.match(head)
    interrupted = output.startswith("Interrupted")
    if call:
        # A long input is wrapped to the window, under a deeper indent.
        entry = record.call(_TOOLS.get(call[1], call[1]), re.sub(r"\n {2,}", " ", call[2]))
        if call[2].endswith("…"):
            # Half a command must not be taken for a variant of the whole.
            entry.known_kind, entry.known_input = "other", entry.input
    elif output and not interrupted:
        entry = record.call("tool", head)
    else:
        record.agent(re.sub(r"(?m)^  ", "", head))
        return
    if output and not output.startswith("Running"):
        result = claude_error(output) or Result(output)
        entry.finish(result, is_error=output.startswith("Error"), refused=interrupted)
