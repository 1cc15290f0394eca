"""What each agent calls its tools, and how a call's arguments read."""

import re
from functools import lru_cache
from typing import Literal

from skillmend.run.values import Json, at, encode, first, string

Kind = Literal["shell", "read", "write", "editor", "skill", "delegate", "other"]

_NAMES: dict[Kind, str] = {
    "shell": "bash shell sh powershell terminal exec execute execcommand shellcommand localshell runshell"
    " runshellcommand runcommand runterminalcmd runinterminal runcommandinterminal executebash executecommand"
    " bashcommand shellrun shellexec containerexec runbash run",
    "read": "read readfile view viewfile getfile openfile open fileread readtextfile cat",
    "write": "write edit multiedit notebookedit writefile editfile createfile create replace applypatch patch"
    " filechange strreplace filewrite fileedit writetofile searchreplace insert"
    " replacestringinfile applydiff",
    "editor": "strreplaceeditor strreplacebasededittool fileeditor texteditor",
    "skill": "skill activateskill useskill invokeskill loadskill skillview skillactivate readskill",
    "delegate": "task agent spawnagent delegatetask sessionsspawn",
}
_KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_WRAPPER = re.compile(
    r"""(?x) (?: ["'] (?:[^"']*[/\\])? | (?:[^\s"']*[/\\])? )   # a quoted path may hold spaces
    (?: (?:ba|z)?sh | pwsh | powershell ) (?:\.exe)? ["']? [ ]
    (?: -No\w+[ ] )* -(?:l?c|Command) [ ]"""
)
_SCRIPT = r"\bawait\b.*tools\.\w+\(|\btools\.exec_command\("
_JS_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""


@lru_cache(maxsize=1024)
def kind_by_name(tool: str) -> Kind:
    own_name = tool.rpartition("__")[2].removeprefix("functions.")
    return _KINDS.get(re.sub(r"[^a-z]", "", own_name.lower()), "other")


def kind_of(tool: str, arguments: Json) -> Kind:
    kind = kind_by_name(tool)
    if kind == "editor":
        return "read" if at(arguments, "command") == "view" else "write"
    if kind == "shell":
        return "shell" if command_of(arguments) else "other"
    if kind == "other" and re.search("(?i)shell|bash|terminal|exec|cmd", tool) and command_of(arguments):
        return "shell"
    return kind


def path_of(arguments: Json) -> str:
    keys = ("file_path", "filePath", "path", "absolute_path", "target_file", "filename", "file")
    return string(first(arguments, *keys) or arguments)


def folder_of(arguments: Json) -> str:
    """The folder in which a shell call asked to start, or ""."""
    script = arguments if isinstance(arguments, str) else string(arguments, "input")
    literals = re.findall(rf"""\bworkdir["']?: ?({_JS_STRING})""", script[:100_000])
    named = first(arguments, "workdir", "cwd", "working_directory", "dir_path", "directory")
    return _js_value(literals[-1]) if literals else string(named)


def command_of(arguments: Json) -> str:
    """A shell call's command line, without the `bash -lc` that the runtime put around it."""
    command = (
        arguments if isinstance(arguments, str) else first(arguments, "command", "cmd", "keystrokes", "input")
    )
    if isinstance(command, list):
        import shlex

        command = shlex.join(map(str, command))
    if not isinstance(command, str):
        return ""
    if "tools." in command and re.search(_SCRIPT, command[:4096]):
        return _commands_in_script(command)
    wrapper = _WRAPPER.match(command, 0, 200)
    return (_only_word(command[wrapper.end() :]) if wrapper else "") or command.strip()


def _only_word(text: str) -> str:
    import shlex

    try:
        words = shlex.split(text) if len(text) < 100_000 else []
    except ValueError:
        return ""
    return words[0] if len(words) == 1 else ""


def _commands_in_script(script: str) -> str:
    """Codex's `exec` tool takes JavaScript, whose string literals hold the commands."""
    script = script[:100_000]
    constants = dict(re.findall(rf"\b(?:const|let|var) (\w+) ?= ?({_JS_STRING})", script))
    commands = "\n".join(map(_js_value, re.findall(rf"""\b(?:cmd|command)["']?: ?({_JS_STRING})""", script)))
    return re.sub(
        r"\$\{(\w+)\}", lambda m: _js_value(constants[m[1]])[:1000] if m[1] in constants else m[0], commands
    )


def _js_value(literal: str) -> str:
    return re.sub(r"\\(.)", lambda match: {"n": "\n", "t": "\t"}.get(match[1], match[1]), literal[1:-1])


def render(arguments: Json) -> str:
    """One `name: value` a line, with strings unescaped so that they can be quoted as they read."""
    if not isinstance(arguments, dict):
        return "" if arguments is None else _plain(arguments)
    return "\n".join(f"{name}: {_plain(value)}" for name, value in arguments.items())


def _plain(value: Json) -> str:
    return value if isinstance(value, str) else encode(value).decode()
