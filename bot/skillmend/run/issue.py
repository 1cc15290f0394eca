"""The issue that `skillmend report` files. All run text is inside code fences, where GitHub acts on none."""

import re
from collections.abc import Sequence

from skillmend.run.condense import indented
from skillmend.run.formats.packed import pack
from skillmend.run.model import Outcome, Run, excerpt

MAX_RUNS = 4

# GitHub takes 65,536 characters. The rest is left for the fences, and for an edit that adds a few words.
_BUDGET = 62_000
_MESSAGE_CHARACTERS = 4000


def write_title(runs: Sequence[Run], outcome: Outcome) -> str:
    names = [name for run in runs for name in (*run.named_skills, *(load.name for load in run.skills))]
    plain = list(dict.fromkeys(re.sub(r"[^\w./-]+", "-", runs[0].redact(name))[:60] for name in names))
    subject = "Failed run" if outcome == "failure" else "Successful run"
    return f"{subject} with {', '.join(plain[:3])}" if plain else subject


def write_body(runs: Sequence[Run]) -> str:
    message = "\n".join(indented(excerpt(runs[0].report, runs[0].redact, _MESSAGE_CHARACTERS)))
    blocks = [message] if message else []
    blocks += [pack(run, (_BUDGET - len(message)) // len(runs)) for run in runs]
    # Run text is indented by four spaces, and a line so indented cannot close a fence.
    return "\n\n".join(f"```text\n{block}\n```" for block in blocks) + "\n"
