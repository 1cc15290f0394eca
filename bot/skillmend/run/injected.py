"""Tells what a runtime put into a message from what a person typed."""

import re
from typing import NamedTuple


class SkillText(NamedTuple):
    name: str
    location: str = ""
    """The skill's folder or its SKILL.md."""
    body: str | None = None


# Matched only at the start of a message: any other text may merely quote one of these.
_NAME, _BODY = r'(?P<name>[^"<]++)', "(?P<body>.*)"
_BASE = r"Base directory for this skill: (?P<location>[^\n]++)"
_SKILL_MESSAGES = {
    "Base directory": rf"{_BASE}(?P<body>.*?)(?:\n\nARGUMENTS: .*)?\Z",
    "<skill>": rf"<skill>\s*+<name>{_NAME}</name>\s*+<path>(?P<location>[^<]*+)</path>{_BODY}</skill>",
    "<skill ": rf'<skill name="{_NAME}" location="(?P<location>[^"]*+)">'
    rf"(?:\nReferences are relative to [^\n]*+)?{_BODY}</skill>",
    "<skill-context": rf'<skill-context name="{_NAME}">\s*+(?:{_BASE})?{_BODY}</skill-context>',
    "<skill_content": rf'<skill_content name="{_NAME}"[^>]*+>{_BODY}</skill_content>',
    "<activated_skill": rf'<activated_skill name="{_NAME}">\s*+<instructions>{_BODY}</instructions>',
    "[": rf'\[(?:SYSTEM|IMPORTANT): The user (?:has invoked|launched this CLI session with) the "{_NAME}"'
    r" skill[^\]]*+\](?P<body>.*?)(?:\nThe user has provided the following instruction[^:\n]{0,80}:|\Z)",
}
# Where a runtime names the skill's folder after its text.
_FOLDER = r"""(?mx)
    ^\[? (?:Base[ ]directory[ ]for[ ]this[ ]skill|Skill[ ]directory):[ ] ([^\n\]]+)
  | <available_resources> \s*+ Showing[ ].*+ \s*+ (.+)"""
_OPENINGS = tuple(_SKILL_MESSAGES)
_NOT_HUMAN = (
    "# AGENTS.md instructions",
    "<environment_context>",
    "<user_instructions>",
    "<skills_instructions>",
    "<permissions instructions>",
    "<recommended_plugins>",
    "<subagent_notification>",
    "<task-notification>",
    "<local-command-",
    "<session_context>",
    "<ide_opened_file>",
    "<ide_selection>",
    "Caveat: The messages below were generated",
)


def split_skill(text: str) -> tuple[SkillText | None, str]:
    """The skill whose text opens a message or result, and what follows it."""
    text = text.lstrip()
    if not text.startswith(_OPENINGS):
        return None, text
    for opening, pattern in _SKILL_MESSAGES.items():
        if text.startswith(opening) and (found := re.match(pattern, text, re.DOTALL)):
            parts = found.groupdict()
            footer = re.search(_FOLDER, text)
            location = (parts.get("location") or (footer[1] or footer[2] if footer else "")).strip()
            return SkillText(parts.get("name") or "", location, parts["body"].strip()), text[found.end() :]
    return None, text


def typed_by_user(text: str) -> str:
    """The person's own words in a user message; a slash command reads as it was typed."""
    text = text.strip()
    while text.startswith("<system-reminder>"):
        text = text.partition("</system-reminder>")[2].lstrip()
    if text.startswith("<turn_aborted>"):
        return "[Request interrupted by user]"
    if text.startswith("<command-"):
        name, arguments = (
            text.partition(f"<command-{tag}>")[2].partition("</command-")[0] for tag in ("name", "args")
        )
        return f"{name} {arguments}".strip()
    return "" if text.startswith(_NOT_HUMAN) else text
