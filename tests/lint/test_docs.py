import re
from pathlib import Path

from skillmend.lint.violations import REMEDIES


def test_the_manual_lists_exactly_the_violations_with_their_remedies():
    page = (Path(__file__).parents[2] / "docs" / "lint.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| `([a-z-]+)` \|.*\| (.*) \|$", page.partition("## Violations")[2])
    assert rows == list(REMEDIES.items())
