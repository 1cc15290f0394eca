"""Splits the Markdown of an issue or a comment into prose, logs, links and the issue form's fields."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block

from skillmend.run.load import Source, Unreadable, read_runs

_HIDDEN = re.compile(r"(?<!`)<!--[^\n]*?-->")
_URL = re.compile(r"https?://[^\s<>()\[\]`\"'，。；：（）「」]+", re.IGNORECASE)
_FIELD = re.compile(r"^### (Skill|Outcome)\n\n([^\n]+)(?:\n+(?=### )|\s*\Z)", re.MULTILINE)
_UNANSWERED = re.compile(r"^### [^\n]*\n\n_No response_\s*", re.MULTILINE)


class IssueText(NamedTuple):
    prose: str
    """Everything but the logs, with pasted commands and errors left in place."""
    logs: list[Source]
    urls: list[str]
    fields: dict[str, str]
    has_paste: bool


def split(markdown: str, place: str) -> IssueText:
    """What is hidden in an HTML comment is dropped: whoever set the label did not see it."""
    lines = re.split(r"\r\n?|\n", markdown)
    shown = {number: _HIDDEN.sub("", line) for number, line in enumerate(lines)}
    pasted: dict[int, str] = {}
    logs: list[Source] = []
    for block in _parser().parse("\n".join(lines)):
        if block.type not in ("fence", "code_block", "html_block") or not block.map:
            continue
        numbers = range(*block.map)
        for number in numbers:
            del shown[number]
        if block.type == "html_block":
            shown[numbers[0]] = block.content.partition("-->")[2].strip()
        elif holds_log(
            source := Source(f"{place}, line {numbers[0] + 1}", block.content.encode(errors="replace"))
        ):
            logs.append(source)
        else:
            pasted |= {number: lines[number] for number in numbers}
    outside = _join(shown)
    return IssueText(
        prose=_join(shown | pasted).strip(),
        logs=logs,
        urls=[url.rstrip(".,;:!?*") for url in _URL.findall(outside)],
        fields=dict(_FIELD.findall(outside)),
        has_paste=bool(pasted),
    )


def holds_log(source: Source) -> bool:
    """Whether one of the readers of agents' logs, rather than the reader of prose, takes it."""
    run = next(read_runs([source]), None)
    return run is not None and not isinstance(run, Unreadable) and run.format != "prose"


def _parser() -> MarkdownIt:
    """Of HTML it knows only comments, so that a fence right under `<details>` is still a fence."""

    def comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        is_comment = state.src.startswith("<!--", state.bMarks[start] + state.tShift[start])
        return is_comment and html_block(state, start, end, silent)

    parser = MarkdownIt("commonmark").disable("inline")
    parser.block.ruler.at("html_block", comment, {"alt": ["paragraph", "reference", "blockquote"]})
    return parser


def _join(lines: dict[int, str]) -> str:
    return _UNANSWERED.sub("", "\n".join(lines[number] for number in sorted(lines)))
