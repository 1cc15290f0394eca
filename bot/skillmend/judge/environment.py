"""The environment for programs that skillmend starts: model commands and scorers."""

import os
import re

MODEL_KEY = "SKILLMEND_MODEL_KEY"

_TOKEN_NAME = re.compile(r"(?:\w*_)?(?:GH|GITHUB)_(?:\w*_)?(?:TOKEN|PAT)|SKILLMEND_\w*TOKEN|ACTIONS_\w*TOKEN")
_TOKEN_VALUE = re.compile(r"\b(?:gh[pousr]_|github_pat_)\w{16}")
# The runtime's services, the action's inputs, and the files through which a step steers later ones.
_RUNNER_NAME = re.compile(r"ACTIONS_.*|INPUT_.*|GITHUB_(?:ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)")
_MIN_TOKEN = 8


def without_tokens(keep: str = "") -> dict[str, str]:
    """Our environment less the model's key, the runner's controls, and GitHub tokens under any name."""
    tokens = [
        value
        for name, value in os.environ.items()
        if _TOKEN_NAME.fullmatch(name) and len(value) >= _MIN_TOKEN
    ]

    def is_withheld(name: str, value: str) -> bool:
        if name == MODEL_KEY or _TOKEN_NAME.fullmatch(name) or _RUNNER_NAME.fullmatch(name):
            return True
        return bool(_TOKEN_VALUE.search(value)) or any(token in value for token in tokens)

    return {name: value for name, value in os.environ.items() if name == keep or not is_withheld(name, value)}
