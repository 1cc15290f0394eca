"""The `/skillmend SKILL FEEDBACK` comment, written and read."""

import re

from skillmend.errors import SkillmendError
from skillmend.feedback import write_feedback
from skillmend.github.markdown import block, restored
from skillmend.github.triggers import COMMAND
from skillmend.signal import Signal
from skillmend.skill.catalog import Catalog, Skill
from skillmend.text import Language

_MAX_COMMAND = 4000
_FENCED = r"(?<![`~])(`{3,}+|~{3,}+)(.*?)\1[`~]*+"
_BLANK_LINE = r"\n[^\S\n]*\n"


def write_command(skill: str, signal: Signal, language: Language) -> str | None:
    """A comment that is ready to post. One that had to be cut short would not work, so there is none."""
    name = f'"{skill}"' if re.search(r"\s", skill) else skill
    feedback = write_feedback(signal, language)
    needs_fence = re.search(f"{_BLANK_LINE}|```|~~~", feedback)
    line = f"{COMMAND} {name}\n{block(feedback)}" if needs_fence else f"{COMMAND} {name} {feedback}"
    return block(line) if len(line) <= _MAX_COMMAND else None


def read_command(text: str, catalog: Catalog) -> tuple[Skill, str]:
    """The skill and the feedback line, from what follows the command's name."""
    words = re.fullmatch(r'\s*(?:"([^"]+)"|(\S+))\s+(\S.*)', restored(text), re.DOTALL)
    name = (words[1] or words[2]) if words else ""
    starts_feedback = re.search("[:：⚠]", name) and not catalog.candidates(name)
    if not words or starts_feedback:
        raise SkillmendError(
            "The command lacks a skill or a feedback line.",
            f"Write `{COMMAND} SKILL FEEDBACK`, such as `{COMMAND} release fix: rule 3 'OLD' → NEW`.",
        )
    return catalog.find(name), _feedback(words[3])


def _feedback(text: str) -> str:
    """What a fence around it holds, or else all up to the first blank line that is outside a fence."""
    if fenced := re.match(_FENCED, text, re.DOTALL):
        return re.sub(r"\A\w*\r?\n", "", fenced[2])
    ends = (one.start() for one in re.finditer(f"{_FENCED}|{_BLANK_LINE}", text, re.DOTALL) if not one[1])
    return text[: next(ends, None)]
