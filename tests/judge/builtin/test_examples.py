import json
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.mark.parametrize(
    ("run", "expected"),
    [("defect", [("SKILL_DEFECT", "proposed")]), ("lapse", [("EXECUTION_LAPSE", "proposed")]), ("flaky", [])],
)
def test_each_example_shows_what_it_is_named_for(cli, monkeypatch, run, expected):
    monkeypatch.chdir(EXAMPLES)
    result = cli("reflect", f"runs/{run}.jsonl", "--skills", "skills", "--outcome", "failure", "--json")
    assert [(one["type"], one["status"]) for one in json.loads(result.stdout)["signals"]] == expected
