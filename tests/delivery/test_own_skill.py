"""The commands and feedback lines that our own skill shows, run by a shell as an agent would."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from skillmend.skill.document import parse

ROOT = Path(__file__).parents[2]
RULES = parse((ROOT / "skills/skillmend/SKILL.md").read_text("utf-8")).rules
LINES = {
    line.partition(":")[0]: line
    for rule in RULES
    if rule.kind == "row"
    for line in re.findall(r"`(.+)`", rule.text)
}
PATH = "skills/publish-docs/SKILL.md"
WORDS = {
    "N": "6",
    "OLD": "Upload it.",
    "QUOTE": "Upload it.",
    "NEW": "Upload it with `sitegen`, which the user's $PATH holds.",
    "SCENARIO": "Publishing",
    "DEVIATION": "the agent stopped after the build",
}


@pytest.mark.parametrize(
    ("verb", "added"),
    [("fix", "NEW"), ("remind", "DEVIATION"), ("add", "NEW"), ("optimize", "NEW")],
)
def test_following_the_skill_makes_the_edit(repo, verb, added):
    repo.write(PATH, (ROOT / "examples" / PATH).read_bytes())
    values = {
        "skill": "publish-docs",
        "log": str(ROOT / "examples/runs/flaky.jsonl"),
        "feedback": re.sub(rf"\b({'|'.join(WORDS)})\b", lambda found: WORDS[found[1]], LINES[verb]),
    }
    script = "\n".join(rule.text for rule in RULES if rule.kind == "code")
    subprocess.run(
        ["bash", "-ec", re.sub(r"<(\w+)>", lambda found: values[found[1]], script)],
        env={**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
        check=True,
    )
    assert (repo.root / PATH).read_text("utf-8").count(WORDS[added]) == 1
