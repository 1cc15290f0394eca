"""A small skill, and builders for runs of it and for signals about them."""

import json

from skillmend.judge.applied import build_case
from skillmend.run.load import Source, read_runs
from skillmend.signal import Evidence, Kind, Remind, Replace, Signal
from skillmend.skill.catalog import Catalog
from tests.support import tree_of

SKILL = """\
---
name: ship
description: Ship a release.
---

# Shipping

1. Refresh the lock file with `pack lock`,
   every time.

2. Build it.

   ```bash
   pack build --out dist
   ```

3. Send it with `pack send dist`.

## Limits

| Error | Action |
|---|---|
| quota exceeded for team | stop and ask |

> Never ship on a Friday.
"""

TASK = {"user": "Ship version 2."}
REJECTED = {"command": "pack build --out dist", "output": "error: unknown option --out", "exit_code": 2}
WORKED = {"command": "pack build --into dist", "output": "built 3 files", "exit_code": 0}
STALE_LOCK = {"command": "pack send dist", "output": "refused: the lock file is old", "exit_code": 1}
STEPS = [TASK, REJECTED, WORKED, STALE_LOCK]


def reading(path, text):
    return {"tool": "read_file", "input": {"path": path}, "output": text}


def run_of(steps=STEPS, *, seen=SKILL, outcome="failure", applied=None, complete=True, **options):
    applied = [{"name": "ship", "text": seen}] if applied is None else applied
    document = {"steps": steps, "applied_skills": applied, "outcome": outcome, "complete": complete}
    [run] = read_runs([Source("run.json", json.dumps(document).encode())], **options)
    return run


def catalog_of(skill=SKILL, files=None):
    return Catalog(tree_of({"skills/ship/SKILL.md": skill, **(files or {})}))


def case_of(steps=STEPS, *, skill=SKILL, files=None, **options):
    return build_case(run_of(steps, **{"seen": skill, **options}), catalog_of(skill, files))[0]


def signal_of(case, kind, quote, **fields):
    rule = case.skills[0].skill.document(fields.get("file", "SKILL.md")).locate(quote) if quote else None
    defaults = {"skill": "ship", "folder": "skills/ship", "rule": rule and rule.anchor}
    return Signal(kind=kind, **defaults | fields)


def defect(case, **fields):
    defaults = {"edit": Replace("--out", "--into"), "evidence": (Evidence(2, "unknown option --out"),)}
    return signal_of(case, Kind.SKILL_DEFECT, "pack build", **defaults | fields)


def lapse(case, **fields):
    defaults = {
        "edit": Remind("Refresh the lock file", "Shipping", "The build starts from an old lock file."),
        "evidence": (Evidence(3, "--into dist", "omission"), Evidence(4, "lock file is old", "failure")),
    }
    return signal_of(case, Kind.EXECUTION_LAPSE, "Refresh the lock", **defaults | fields)
