"""Looks up the phrases of wording.toml."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from skillmend.text import Language


def say(language: Language, key: str, /, **fields: object) -> str:
    """The fields must be safe Markdown already."""
    return phrases()[key][language].format(**fields)


def translated(language: Language, english: str) -> str:
    """A reason or an error in this language, if it is one of the `known-` phrases."""
    known = (one for key, one in phrases().items() if key.startswith("known-") and one["en"] == english)
    return next((one[language] for one in known), english)


def sentences(*parts: str) -> str:
    """Chinese has no space after its full stop."""
    return re.sub("(?<=。) ", "", " ".join(filter(None, parts)))


@cache
def phrases() -> dict[str, dict[Language, str]]:
    return tomllib.loads(files(__package__).joinpath("wording.toml").read_text(encoding="utf-8"))
