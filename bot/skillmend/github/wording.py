"""Looks up the phrases of wording.toml."""

import tomllib
from functools import cache
from importlib.resources import files

from skillmend.text import Language


def say(language: Language, key: str, /, **fields: object) -> str:
    """The fields must be safe Markdown already."""
    return phrases()[key][language].format(**fields)


@cache
def phrases() -> dict[str, dict[Language, str]]:
    return tomllib.loads(files(__package__).joinpath("wording.toml").read_text(encoding="utf-8"))
