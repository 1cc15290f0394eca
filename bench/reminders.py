"""Tries a reminder on every rule of every skill under a folder, and counts why the rest are held.

usage: python -m bench.reminders FOLDER
"""

import re
import sys
from collections import Counter
from multiprocessing import Pool
from pathlib import Path

from skillmend.config import Settings
from skillmend.errors import Held
from skillmend.mend import mend
from skillmend.signal import Kind, Remind, Signal
from tests.support import skill_of

REMINDED = "reminded, with every original byte in place"


def outcomes(path: Path) -> Counter[str]:
    original = path.read_bytes()
    skill, counts = skill_of(original), Counter[str]()
    for rule in skill.main.rules:
        edit = Remind(rule.text, "a task", "It was left out.")
        signal = Signal(
            kind=Kind.EXECUTION_LAPSE, skill="demo", folder=skill.folder, rule=rule.anchor, edit=edit
        )
        try:
            (edited,) = mend(skill.tree, signal, Settings()).files.values()
            counts[REMINDED if edited.startswith(original) else f"DAMAGED {path}"] += 1
        except Held as held:
            counts["held: " + re.sub(r"\d+", "N", re.split(r":|,| from ", str(held))[0])] += 1
    return counts


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with Pool() as pool:
        totals = sum(pool.imap_unordered(outcomes, Path(sys.argv[1]).rglob("SKILL.md")), Counter[str]())
    for outcome, rules in totals.most_common():
        print(f"{rules:7,} {rules / totals.total():7.2%}  {outcome}")
