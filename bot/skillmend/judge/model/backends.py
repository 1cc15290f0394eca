"""From a model's name, or a command, to something that can be asked."""

import os
from urllib.parse import urlsplit

from skillmend.errors import SkillmendError
from skillmend.judge.environment import MODEL_KEY
from skillmend.judge.model.asking import Model
from skillmend.judge.model.commands import PRESETS, CommandModel, PresetModel
from skillmend.judge.model.sdks import PROVIDERS, SdkModel


def choose_model(model: str | None, command: str | None = None, base_url: str | None = None) -> Model:
    """A command wins over a model's name, which may come from the settings."""
    provider, _, name = (model or "").strip().partition("/")
    key = os.environ.get(MODEL_KEY, "").strip() or None
    if base_url and (command or provider not in PROVIDERS):
        raise SkillmendError(
            "A base URL was given without a model that uses one.",
            "Name the model as `openai/MODEL` or `anthropic/MODEL`, or leave the base URL out.",
        )
    if base_url and not _is_web_address(base_url):
        raise SkillmendError(
            "The base URL is not an HTTP or HTTPS address.",
            "Write it in full, such as http://localhost:11434/v1.",
        )
    if command:
        return CommandModel(command, key)
    if provider in PRESETS:
        return PresetModel(provider, name, key)
    if provider in PROVIDERS and name:
        return SdkModel(provider, name, key, base_url or None)
    choices = ", ".join([*(f"{one}/MODEL" for one in PROVIDERS), *PRESETS])
    raise SkillmendError(f"`{model}` does not name a provider and a model.", f"Use one of: {choices}.")


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
