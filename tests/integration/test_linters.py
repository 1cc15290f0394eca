"""Other projects' validators, on our workflows, action, hook and skill."""

import pytest

from skillmend import templates
from tests.integration.programs import ROOT, run

pytestmark = pytest.mark.integration


@pytest.fixture(params=["ours", "written by init"])
def project(request, repo, source):
    if request.param == "ours":
        return source
    for path, text in templates.automation().items():
        repo.write(path, text)
    return repo.root


def test_actionlint_passes(project):
    assert run("actionlint", cwd=project) == ""


def test_zizmor_passes(project):
    assert "No findings" in run(
        "zizmor", "--offline", "--strict-collection", "--color=never", ".", cwd=project
    )


def test_our_skill_is_valid_under_the_agent_skills_spec():
    assert "Valid skill" in run("agentskills", "validate", ROOT / "skills/skillmend")
