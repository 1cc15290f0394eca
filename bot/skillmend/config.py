"""The settings in `.github/skillmend.toml`."""

import re
from typing import Annotated

import msgspec

from skillmend.errors import SkillmendError
from skillmend.text import Language
from skillmend.tree import Tree

SETTINGS_PATH = ".github/skillmend.toml"

Positive = Annotated[int, msgspec.Meta(ge=1)]


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """Every setting is optional.

    A judge's command and base URL are options, never settings: a cloned repository must not
    choose what `reflect` executes or where a key is sent.
    """

    skills: str = "."
    exclude: tuple[str, ...] = ()
    language: Language | None = None
    model: str | None = None
    concurrency: Positive = 4
    redact: tuple[str, ...] = ()
    max_reminders: Positive = 10
    max_rules: Positive = 5
    max_characters: Positive = 1500
    max_open: Positive = 5
    gate_command: str | None = None
    gate_model: str | None = None
    gate_repeats: Positive = 3
    gate_all: bool = False

    def __post_init__(self) -> None:
        for pattern in self.redact:
            try:
                re.compile(pattern)
            except re.error as error:
                raise ValueError(f"`redact` has a bad regular expression, {pattern!r} ({error})") from error


def read_settings(source: bytes | None) -> Settings:
    """Parse the settings file; `None` stands for a repository without one."""
    if source is None:
        return Settings()
    try:
        return msgspec.toml.decode(source.decode("utf-8-sig"), type=Settings)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise SkillmendError(f"{SETTINGS_PATH} is not valid: {error}.", _remedy(error)) from error


def _remedy(error: Exception) -> str:
    import difflib

    if isinstance(error, UnicodeDecodeError):
        return "Save it as UTF-8."
    unknown = re.search(r"unknown field `(.*)`", str(error))
    if not unknown:
        return "Correct it; docs/reference.md lists the settings."
    names = Settings.__struct_encode_fields__
    close = difflib.get_close_matches(unknown[1], names, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"The settings are: {', '.join(names)}."


def settings_of(tree: Tree) -> Settings:
    return read_settings(tree.read(SETTINGS_PATH))
