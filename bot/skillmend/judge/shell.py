"""Shell text as a flat list of simple commands. Nothing here runs anything."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

PLACEHOLDER = re.compile(
    r"<(?![<(\s])[^<>\n]{1,60}(?<![\s<])>|\{\{[^{}\n]+\}\}|\$?\{[^{}\n]+\}|\$\([^()\n]+\)|\$\w+|\.\.\.|…"
    r"|(?<!\S)\[[^\[\]\s][^\[\]\n]*\](?!\S)|\b(?:path/to|your[-_]|YOUR_)[\w./-]+|\b[xX]\.[yY]\.[zZ]\b"
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_COMMANDS = {"command", "declaration_command", "unset_command"}
_BUILTINS = {"cd", "pushd", "popd", "export", "unset", "source", ".", "set", "echo", "printf", "true", ":"}
_SCAFFOLDING = {"comment", "heredoc_body", "function_definition"}


class Command(NamedTuple):
    text: str
    words: tuple[str, ...]
    """Without quotes, and with `--name=value` as two words."""
    spans: tuple[tuple[int, int], ...]
    """Where each word stands in `text`."""
    program: str
    """Its first word that is no assignment, without the folder."""
    decisive: bool
    """Whether its failure is the script's. A pipe, `||` or a later statement hides it."""
    piped: bool
    """Whether it reads another command's output."""
    redirected: bool
    """Whether its output goes to a file."""

    @property
    def is_builtin(self) -> bool:
        return self.program in _BUILTINS

    @property
    def operands(self) -> list[str]:
        """Its words, with numbers and the names of flags and variables blanked out."""
        return [re.sub(r"^(?:-.+|\w+=|\d+[smh]?$)", "", word) for word in self.words]

    def source(self, first: int, last: int) -> str:
        """Words `first` to `last`, inclusive, as they were written."""
        return self.text[self.spans[first][0] : self.spans[last][1]]


def is_flag(word: str) -> bool:
    return word.startswith("-") and word != "-"


@lru_cache(maxsize=4096)
def parse(script: str) -> tuple[Command, ...]:
    # A `<placeholder>` would read as two redirections. One ASCII byte a character keeps the offsets.
    masked = PLACEHOLDER.sub(lambda found: "x" * len(found[0]), script)
    source = masked.encode("ascii", "replace").replace(b"?", b"x")
    return tuple(_walk(Parser(_bash()).parse(source).root_node, script))


@cache
def _bash() -> Language:
    return Language(tree_sitter_bash.language())


def _walk(root: Node, script: str) -> Iterator[Command]:
    # A stack, since a long chain nests deeper than Python recurses.
    stack = [(root, True, False, False)]
    while stack:
        node, decisive, piped, redirected = stack.pop()
        if node.type in _COMMANDS:
            if words := _words(node, script):
                yield _command(script, words, decisive, piped, redirected)
            continue
        children = [child for child in node.named_children if child.type not in _SCAFFOLDING]
        chained = node.type in ("redirected_statement", "heredoc_redirect") or (
            node.type == "list" and any(child.type == "&&" for child in node.children)
        )
        redirected = redirected or any(_writes_file(child, script) for child in children)
        for index, child in reversed(list(enumerate(children))):
            is_last = index == len(children) - 1
            reads_pipe = piped or (node.type == "pipeline" and index > 0)
            stack.append((child, decisive and (chained or is_last), reads_pipe, redirected))


def _writes_file(node: Node, script: str) -> bool:
    redirect = script[node.start_byte : node.end_byte] if node.type == "file_redirect" else ""
    return bool(re.match(r"[\d&]?>>?\s*+(?!&|>|/dev/)", redirect))


def _words(node: Node, script: str) -> list[tuple[int, int]]:
    spans = []
    for child in node.children:
        start, end = child.start_byte, child.end_byte
        if option := re.match(r"(--[\w-]+)=.", script[start:end]):
            spans += [(start, start + option.end(1)), (start + option.end(1) + 1, end)]
        elif start < end and not child.type.endswith("redirect"):
            spans.append((start, end))
    # `time` is a keyword that the grammar reads as a program.
    return spans[1:] if spans and script[slice(*spans[0])] == "time" else spans


def _command(script: str, spans: list[tuple[int, int]], *how: bool) -> Command:
    origin = spans[0][0]
    words = tuple(re.sub("[\"']", "", script[start:end]) for start, end in spans)
    return Command(
        script[origin : spans[-1][1]],
        words,
        tuple((start - origin, end - origin) for start, end in spans),
        next((word for word in words if not _ASSIGNMENT.match(word)), "").rpartition("/")[2],
        *how,
    )
