"""Skills in another repository, and Enterprise Server."""

import base64
import json
import re

import pytest
from msgspec.structs import replace

from tests.github.fake import FakeGitHub
from tests.github.world import World, example

PLANTED = "project-nightjar"


@pytest.fixture
def apart(world):
    world.home = world.github.add_repo("acme/product", private=True)
    world.github.tokens["app-token"] = "mender[bot]"
    world.env = {"SKILLMEND_SKILLS_REPOSITORY": "acme/skills", "SKILLMEND_SKILLS_TOKEN": "app-token"}
    return world


def everything_in(repo):
    """Every object, reachable or not, with what is encoded in it, and all that the API would show."""
    objects = repo.run("cat-file", "--batch", "--batch-all-objects").stdout
    stored = [base64.b64decode(data) for data in re.findall(rb"Skill-Signal-Data: v1 (\S+)", objects)]
    assert stored
    return b"".join([objects, *stored]).decode(errors="replace") + json.dumps([repo.issues, repo.comments])


def test_each_token_stays_with_its_repository(apart):
    apart.repo.private = True

    issue = apart.report(example("defect"))

    (pull,) = apart.pulls
    assert "acme/product#1" in pull["body"]
    assert "unrecognized arguments" in pull["body"]
    assert pull["html_url"] in apart.said(issue)
    used = {(request.path.split("/")[3], request.login) for request in apart.github.requests}
    assert used == {("product", "github-actions[bot]"), ("skills", "mender[bot]")}


def test_run_text_from_a_private_repository_never_reaches_a_public_one(apart):
    def planting(signal):
        edit = signal.edit
        if signal.kind.value == "lapse":
            edit = replace(edit, scenario=f"Work on {PLANTED}", deviation=f"hurried {PLANTED}")
        return replace(signal, edit=edit, why=f"As {PLANTED} shows.")

    apart.judge_with(planting)
    issue = apart.report(example("defect", ("sitegen: error:", f"sitegen: error: {PLANTED}:")))
    apart.batch([example("lapse", ("sitegen: error:", f"sitegen: error: {PLANTED}:"))])
    apart.judge_with(lambda signal: replace(signal, hold=f"Unsure of {PLANTED}."))
    held = apart.report(example("defect", ("--site-dir", f"--{PLANTED}")))
    apart.repo.merge(1)
    apart.push()

    public = everything_in(apart.repo)
    assert len(apart.repo.pulls()) == 2
    assert [
        text for text in (PLANTED, "unrecognized arguments", "acme/product", "0.jsonl") if text in public
    ] == []
    assert PLANTED in apart.said(issue)
    assert PLANTED in apart.said(held)


def test_a_private_skill_is_not_quoted_in_a_public_issue_or_log(apart):
    apart.home.private, apart.repo.private = False, True
    issue = apart.file(example("lapse"))

    result = apart.label(issue)

    assert apart.pulls[0]["html_url"] in apart.said(issue)
    assert "api-pages" not in apart.said(issue) + result.output + result.summary


def test_enterprise_server_urls_work(cli, tmp_path, monkeypatch):
    with FakeGitHub(tmp_path / "server", prefix="/api/v3") as server:
        world = World(server, cli, tmp_path, monkeypatch)
        issue = world.report(example("defect"))

        assert world.pulls[0]["html_url"] in world.said(issue)
        assert all(request.path.startswith("/api/v3/") for request in server.requests)
