"""Splits the Markdown of an issue or a comment into prose, logs, links and the issue form's fields."""

import re
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block

from skillmend.run.load import Source, Unreadable, read_runs

_LEAF_BLOCKS = ("fence", "code_block", "html_block", "paragraph_open", "heading_open")
# A comment, or else what only looks like one and is kept: a code span, or an opening that never closes.
_COMMENT = re.compile(r"<!--.*?-->|(`[^`]*+`|<!--.*)", re.DOTALL)
_URL = re.compile(r"https?://[^\s<>()\[\]`\"'，。；：（）「」]+", re.IGNORECASE)
_FIELD = re.compile(r"^### (Skill|Outcome)\n\n([^\n]++)(?:\n++(?=### )|\s*\Z)", re.MULTILINE)
_UNANSWERED = re.compile(r"^### [^\n]*\n\n_No response_\s*", re.MULTILINE)


class IssueText(NamedTuple):
    prose: str
    """Everything but the logs, with pasted commands and errors left in place."""
    logs: list[Source]
    urls: list[str]
    fields: dict[str, str]
    has_paste: bool
    has_account: bool
    """It says something besides the form's fields and what is pasted."""
    has_cut_log: bool


def split(markdown: str, place: str) -> IssueText:
    """What is hidden in an HTML comment is dropped: whoever set the label did not see it."""
    lines = re.split(r"\r\n?|\n", markdown)
    shown = dict(enumerate(lines))
    pasted: dict[int, str] = {}
    logs: list[Source] = []
    has_cut_log = False
    for block in _parser().parse("\n".join(lines)):
        if block.type not in _LEAF_BLOCKS or not block.map:
            continue
        start, text = block.map[0], "\n".join(shown.pop(number) for number in range(*block.map))
        source = Source(f"{place}, line {start + 1}", block.content.encode(errors="replace"))
        if block.type == "html_block" and "-->" not in text:
            continue  # At the start of a line, even a comment that never closes hides the rest.
        if block.tag != "code":
            shown[start] = _COMMENT.sub(r"\1", text)
        elif holds_log(source):
            logs.append(source)
        else:
            pasted[start] = text
            has_cut_log = has_cut_log or _is_cut_log(source)
    outside = _join(shown)
    return IssueText(
        prose=_join(shown | pasted).strip(),
        logs=logs,
        urls=[url.rstrip(".,;:!?*") for url in _URL.findall(outside)],
        fields=dict(_FIELD.findall(outside)),
        has_paste=bool(pasted),
        has_account=bool(re.search(r"(?m)^(?!### ).*\w", _FIELD.sub("", outside))),
        has_cut_log=has_cut_log,
    )


def holds_log(source: Source) -> bool:
    """Whether one of the readers of agents' logs, rather than the reader of prose, takes it."""
    run = next(read_runs([source]), None)
    return run is not None and not isinstance(run, Unreadable) and run.format != "prose"


def shows_command(report: str) -> bool:
    """Whether the prose can stand as a run by itself."""
    run = next(read_runs([], report=report))
    return not isinstance(run, Unreadable) and any(step.tool for step in run.steps)


def plain_texts(sources: list[Source]) -> list[str]:
    """The text of each, unless one of them is more than plain text."""
    texts = []
    for run in read_runs(sources):
        if isinstance(run, Unreadable) or run.format != "prose":
            return []
        texts.append(run.steps[0].text())
    return texts


def _is_cut_log(source: Source) -> bool:
    run = next(read_runs([source]), None) if source.data.lstrip().startswith((b"{", b"[")) else None
    return isinstance(run, Unreadable) and "cut short" in run.error.cause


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
