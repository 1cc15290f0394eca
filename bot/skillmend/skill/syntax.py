"""Syntax that does more than it seems to: agents act on it as they load a skill, or people cannot see it."""

import re

from skillmend.text import mask_code_spans

_EXPANDED = r"(?<!\S)!`[^`]+`|\$ARGUMENTS|\$\{CLAUDE_\w+\}|```!"
_IMPORT = r"(?a)(?<![\w/\\])@[\w~./][\w~./\\-]*"
_HTML = r"<(?:/?[A-Za-z][\w-]*(?=[\s/>]|$)|[!?])[^<>]*>?"
_EMOJI = "\u00a9\u00ae\u203c-\u3299\U0001f000-\U0001faff"
_INVISIBLE = (
    "[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b\u200c"
    "\u200e\u200f\u2028-\u202e\u2060-\u206f\u2800\u3164\ufe00-\ufe0d\ufeff\uffa0\ufff9-\ufffb"
    "\U0001d173-\U0001d17a\U000e0000-\U000e0fff]|\r(?!\n)"
    # Joiners and variation selectors belong in emoji.
    f"|\u200d(?![{_EMOJI}])|[\ufe0e\ufe0f](?<![{_EMOJI}#*0-9].)"
)


def expansions(text: str) -> list[str]:
    """What an agent runs or fills in wherever it stands, inside code too."""
    return re.findall(_EXPANDED, text)


def load_time_syntax(prose: str) -> list[str]:
    masked = mask_code_spans(prose, "\0")
    glued_commands = [prose[slice(*found.span())] for found in re.finditer(r"(?<=\S)!\0+", masked)]
    return expansions(prose) + glued_commands + re.findall(_IMPORT, masked)


def html_tags(prose: str) -> list[str]:
    return re.findall(_HTML, mask_code_spans(prose, " "))


def invisible_characters(text: str) -> list[str]:
    if text.isascii() and text.removesuffix("\r\n").removesuffix("\n").isprintable():
        return []
    return [f"U+{ord(character):04X}" for character in re.findall(_INVISIBLE, text)]
