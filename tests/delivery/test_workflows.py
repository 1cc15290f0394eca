"""The workflows and the form that users get, and this repository's own copies."""

import re
from pathlib import Path

import pytest
import yaml

from skillmend import templates
from skillmend.github.intake import FORM_OUTCOMES
from skillmend.github.pulls import STATUS
from skillmend.templates import BOT_WORKFLOW, CHECK_WORKFLOW, ISSUE_FORM

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text("utf-8"))
WRITTEN = {path: yaml.safe_load(text) for path, text in templates.automation().items()}


def steps(workflow):
    return [step for job in workflow["jobs"].values() for step in job["steps"]]


@pytest.mark.parametrize("path", [BOT_WORKFLOW, CHECK_WORKFLOW])
def test_actions_are_pinned_and_given_only_inputs_that_exist(path):
    for step in steps(WRITTEN[path]):
        assert re.search(r"@[0-9a-f]{40}$", step["uses"])
        if step["uses"] == templates.UNSET_ACTION:
            assert step.get("with", {}).keys() <= ACTION["inputs"].keys()


def test_the_required_check_always_runs_and_can_write_nothing():
    workflow = WRITTEN[CHECK_WORKFLOW]
    assert workflow["permissions"] == {"contents": "read"}
    assert not any("permissions" in job for job in workflow["jobs"].values())
    # A skipped job would pass, and a filtered one would never report.
    assert workflow["jobs"][STATUS].keys() == {"runs-on", "steps"}
    assert workflow[True]["pull_request"].keys() == {"types"}


def test_the_form_starts_nothing_and_intake_knows_its_answers():
    form = WRITTEN[ISSUE_FORM]
    fields = {field["attributes"].get("label"): field["attributes"] for field in form["body"]}
    assert "labels" not in form
    assert "Skill" in fields
    assert fields["Outcome"]["options"] == list(FORM_OUTCOMES)


def test_every_input_reaches_the_program_through_the_environment_alone():
    passed = ACTION["runs"]["steps"][-1]["env"].values()
    assert {f"${{{{ inputs.{name} }}}}" for name in ACTION["inputs"]} <= set(passed)
    assert not any("${{" in step["run"] for step in ACTION["runs"]["steps"])


@pytest.mark.parametrize("path", WRITTEN)
def test_this_repository_runs_what_users_get(path):
    own = yaml.safe_load((ROOT / path).read_text("utf-8"))
    for job in own.get("jobs", {}).values():
        job["steps"] = [step for step in job["steps"] if step.get("with", {}).get("path") != ".action"]
    assert own == yaml.safe_load(templates.automation("./.action")[path])


def test_the_manual_lists_every_input_and_output():
    manual = (ROOT / "docs/setup.md").read_text("utf-8").partition("## The action")[2]
    assert [name for name in (*ACTION["inputs"], *ACTION["outputs"]) if f"`{name}`" not in manual] == []
