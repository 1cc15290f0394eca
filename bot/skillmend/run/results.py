"""Takes a tool's output and exit code out of the wrapping that its runtime added."""

import re
from typing import NamedTuple

from skillmend.run.values import Json, first, integer, string, text_of, unquoted

_CODE = r"(-?\d{1,10})"
_REFUSAL = re.compile(
    r"The user (?:doesn't want to|rejected|denied|declined)|Sibling tool call|\[Request interrupted by user"
    r"|Permission (?:to use .{1,400} has been|for this (?:action|tool use) (?:was|has been)) denied"
    r"|Claude requested permissions|This command requires approval|Cancelled: parallel tool call"
    r"|.{0,200}(?:rejected|aborted|[Cc]ancell?ed) by (?:the )?user"
)
_CODEX_HEADER = re.compile(
    r"((?:(?:Chunk ID|Wall time|Exit code|Process |Original token|Total output|Script |Command: )"
    r".*+\n){1,8})Output:\n?"
)
_CODEX_FAILURE = (
    r"apply_patch verification failed|(?:exec_command|write_stdin) failed|execution error|aborted by user"
)
_GEMINI_HEADER = r"(?:Command: (?s:.{0,20000}?)\nDirectory: .*+\n)?Output: "
_GEMINI_FOOTER = rf"""(?x)
    (?: \nError:[ ]\(none\) )? (?: \nExit[ ]Code:[ ](?:{_CODE}|\(none\)) )?
    (?: \n(?:Signal|Background[ ]PIDs|Process[ ]Group[ ]PGID):[ ].*+ )* \s*\Z"""
_TRAILER = rf"""(?x)
    (?: <(?:shellId:[ ]\S+[ ]completed|exited)[ ]with[ ]exit[ ]code[ ]{_CODE}>  # Copilot
      | \(?Command[ ]exited[ ]with[ ]code[ ]{_CODE}\)?                          # pi
      | \[Command[ ]finished[ ]with[ ]exit[ ]code[ ]{_CODE}\]                   # OpenHands
      | (?m:^)[\[(]?[Ee]xit[ ](?:[Cc]ode|status):?[ ]{_CODE}[\])]?
    ) \s*\Z"""
_STARTS_AS_ERROR = r"(?i)error(?: executing [^:\n]{1,80})?:"
_TRAILER_CHARACTERS = 300
_EXIT_CODE_FIELDS = ("exit_code", "exitCode", "returncode", "return_code")


class Result(NamedTuple):
    text: str
    exit_code: int | None = None
    is_error: bool = False
    running: bool = False
    """The command has not ended, so it has neither failed nor passed."""
    process: str = ""
    """The id by which Codex polls such a command."""


def is_refusal(text: str) -> bool:
    """The call never ran, through no fault of the agent: a person or the runtime stopped it."""
    return bool(_REFUSAL.match(text.removeprefix("Error: ")))


def claude_error(text: str) -> Result | None:
    if text.startswith("<tool_use_error>"):
        return Result(text.removeprefix("<tool_use_error>").replace("</tool_use_error>", ""), is_error=True)
    found = re.match(rf"(?:Error: )?Exit code {_CODE}(?:\n|\Z)", text)
    return Result(text[found.end() :], int(found[1])) if found else None


def _codex(text: str) -> Result | None:
    header = _CODEX_HEADER.match(text)
    if not header:
        return Result(text, is_error=True) if re.match(_CODEX_FAILURE, text) else None
    body = text[header.end() :]
    if header[1].startswith("Script"):
        return (_fields(body) or Result(body))._replace(is_error=header[1].startswith("Script failed"))
    code = re.search(rf"(?:exited with code|Exit code:) {_CODE}", header[1])
    running = re.search(r"running with session ID (\d+)", header[1])
    if running:
        return Result(body, running=True, process=running[1])
    return Result(body, int(code[1]) if code else None)


def _fields(content: Json) -> Result | None:
    fields = unquoted(content)
    if not isinstance(fields, dict):
        return None
    code = integer(first(fields, *_EXIT_CODE_FIELDS))
    if code is None:
        code = integer(fields, "metadata", "exit_code")
    streams = [string(fields, name) for name in ("output", "stdout", "stderr", "error")]
    if code is not None and (any(streams) or fields.keys() & {"output", "stdout"}):
        return Result("\n".join(filter(None, streams)), code)
    failed = fields.get("error") or fields.get("isError") or fields.get("success") is False
    return Result(text_of(content), code, bool(failed))


def _tagged(text: str) -> Result | None:
    found = re.search(rf"(?m)^<returncode>{_CODE}</returncode>\s*(?:<output>\n?)?", text[:2000])
    return Result(text[found.end() :].removesuffix("</output>"), int(found[1])) if found else None


def _at_end(pattern: str, text: str) -> re.Match[str] | None:
    return re.compile(pattern).search(text, max(0, len(text) - _TRAILER_CHARACTERS))


def _gemini(text: str) -> Result | None:
    header = re.match(_GEMINI_HEADER, text)
    footer = header and _at_end(_GEMINI_FOOTER, text)
    if not (header and footer and footer[0].strip()):
        return None
    return Result(text[header.end() : footer.start()], int(footer[1]) if footer[1] else None)


def _trailed(text: str) -> Result | None:
    found = _at_end(_TRAILER, text)
    return Result(text[: found.start()].rstrip(), int(next(filter(None, found.groups())))) if found else None


_WRAPPINGS = (_codex, claude_error, _gemini, _fields, _tagged, _trailed)


def unwrap(content: Json) -> Result:
    """For logs whose results may come from any runtime."""
    text = text_of(content)
    found = next(filter(None, (wrapping(text) for wrapping in _WRAPPINGS)), None)
    return found or Result(text, is_error=bool(re.match(_STARTS_AS_ERROR, text)))
