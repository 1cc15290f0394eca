import io
import json
import zipfile
from pathlib import Path

import pytest

from skillmend.errors import SkillmendError
from skillmend.github import intake
from skillmend.github.attachments import Site
from skillmend.github.intake import gather
from skillmend.github.issues import COMMENT_MARKER
from skillmend.run.load import read_runs
from tests.github.fake import REPO, TOKEN, FakeGitHub, Reply

LATER = "2027-01-01T00:00:01Z"
PASTE = "I ran\n\n```\n$ ship --env prod\nerror: unknown option --env\n```"


def log(task="Release it."):
    messages = [{"role": "user", "content": task}, {"role": "assistant", "content": "Done."}]
    return json.dumps({"messages": messages})


def fenced(text):
    return f"```json\n{text}\n```"


@pytest.fixture
def elsewhere(tmp_path):
    """Another host."""
    with FakeGitHub(tmp_path) as hub:
        yield hub


def read(github, issue, token=None, label="skillmend:failed"):
    issue = github.repo.open_issue(issue) if isinstance(issue, str) else issue
    event = github.repo.event("labeled", issue=issue, label={"name": label})
    return gather(github.client(), event, attachment_token=token)


def serve(github, reply, path="/user-attachments/files/7/run.json"):
    github.route("GET", path, api=False)(lambda request: reply)
    return github.url + path


def contents(found):
    return [source.data.decode().strip() for source in found.sources]


def test_a_fenced_log_is_a_source_and_a_pasted_command_stays_in_the_report(github):
    found = read(github, f"{PASTE}\n\n<details>\n{fenced(log())}\n</details>".replace("\n", "\r\n"))
    assert contents(found) == [log()]
    assert PASTE in found.report
    assert "Release it." not in found.report
    assert len(github.requests) == 1


def test_a_report_without_a_log_is_read_as_a_run(github):
    found = read(github, PASTE)
    (run,) = read_runs(found.sources, report=found.report)
    assert [step.text() for step in run.steps if step.failed] == ["ship --env prod"]


def test_attached_plain_text_joins_a_pasted_command_in_one_run(github):
    url = serve(github, Reply(200, b"ship 2.1\n"), "/user-attachments/files/7/versions.txt")
    found = read(github, f"{PASTE}\n\n{url}")
    (run,) = read_runs(found.sources, report=found.report)
    assert [step.text() for step in run.steps if step.failed] == ["ship --env prod"]
    assert "ship 2.1" in run.report


def test_what_the_report_command_files_is_read_as_the_same_run(github, repo, cli):
    example = Path(__file__).parents[2] / "examples/runs/defect.jsonl"
    assert cli("report", example, "--yes", env=github.env()).exit_code == 0
    found = read(github, github.repo.issues[1])
    (sent,), (received,) = read_runs([example]), read_runs(found.sources, report=found.report)
    assert received.fingerprint == sent.fingerprint
    assert [load.name for load in received.skills] == ["publish-docs"]


def test_json_that_is_no_log_stays_in_the_report(github):
    found = read(github, fenced('{"error": "bad flag"}'))
    assert not found.sources
    assert "bad flag" in found.report


def test_what_the_maintainer_could_not_see_is_not_read(github):
    url = serve(github, Reply(200, log().encode()))
    found = read(github, f"Seen. <!-- Unseen {url} -->\n\n<!--\nUnseen\n\n{fenced(log())}\n-->\nSeen too.")
    assert not found.sources
    assert "Unseen" not in found.report
    assert "Seen too." in found.report


@pytest.mark.parametrize(
    ("body", "seen"),
    [
        ("A <!-- one\ntwo --> B", "A  B"),
        ("<!-- one --> A <!-- two -->", "A"),
        ("A\n\n<!-- never closed\n\nB", "A"),
        ("Write `x <!-- y -->` or <!-- so", "Write `x <!-- y -->` or <!-- so"),
    ],
)
def test_comments_are_dropped_as_github_hides_them(github, body, seen):
    assert read(github, body).report == f"A run failed\n\n{seen}"


def test_a_comment_mark_inside_a_fence_hides_nothing(github):
    found = read(github, f"```\n<!-- open\n```\n\n{fenced(log())}")
    assert contents(found) == [log()]


def test_the_form_names_the_skills_and_the_label_beats_its_outcome(github):
    body = (
        "### Skill\n\n`release`, /tools:deploy\n\n### Outcome\n\nThe run succeeded, with a detour\n\n"
        f"### What happened\n\n{PASTE}\n\n### Run\n\n_No response_"
    )
    found = read(github, body)
    assert (found.skills, found.outcome) == (("release", "tools:deploy"), "failure")
    assert "No response" not in found.report
    assert read(github, body, label="").outcome == "success"


@pytest.mark.parametrize("answer", ["_No response_", "I do not know which", "```\nrelease\n```"])
def test_a_skill_field_without_a_name_names_no_skill(github, answer):
    assert read(github, f"### Skill\n\n{answer}\n\n### What happened\n\nIt broke.").skills == ()


def test_the_body_is_read_as_it_was_when_labelled(github):
    issue = github.repo.open_issue(fenced(log("Before.")))
    labelled = dict(issue)
    issue["body"] = fenced(log("After."))
    assert contents(read(github, labelled)) == [log("Before.")]


def test_only_maintainers_and_the_author_before_the_label_are_heard(github):
    issue = github.repo.open_issue("It failed.", login="otto")
    say = lambda login, text, start="": github.repo.comment(1, start + fenced(log(text)), login)  # noqa: E731
    say("otto", "author, in time")
    edited = say("otto", "author, edited later")
    edited["updated_at"] = LATER
    say("tariq", "maintainer")["updated_at"] = LATER
    stranger = say("sam", "stranger")
    say("github-actions[bot]", "a bot")
    say("maria", "this bot with a person's token", f"{COMMENT_MARKER}\n")
    say("maria", "a command", "/skillmend demo add: x\n")
    found = read(github, issue)
    assert contents(found) == [log("author, in time"), log("maintainer")]
    assert [note.split()[1] for note in found.notes] == [str(edited["id"]), str(stranger["id"])]
    assert "Set the label again" in found.notes[0]


def test_talk_from_outsiders_costs_no_request(github):
    issue = github.repo.open_issue("It failed.")
    for login in ("ann", "bo", "cy", "maria", "tariq", "tariq"):
        github.repo.comment(1, f"Words of {login}.", login)
    assert read(github, issue).report.count("Words of") == 3
    assert len(github.requests) == 2


def test_a_minimal_event_is_enough(github):
    github.repo.open_issue()
    github.repo.comment(1, fenced(log("undated")), "otto")
    url = serve(github, Reply(200, log().encode()))
    found = gather(github.client(), {"issue": {"number": 1, "body": url}}, attachment_token=None)
    assert (contents(found), found.outcome) == ([log()], None)


def test_no_credential_follows_a_redirect(github, elsewhere, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password secret")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    github.repo.private = True
    stored = serve(elsewhere, Reply(200, log().encode()), "/signed")
    serve(github, Reply(302, headers={"Location": stored}), "/hop")
    url = serve(github, Reply(302, headers={"Location": "/hop", "Set-Cookie": "session=1"}))
    assert contents(read(github, f"See [run.json]({url}), or {url}.", token="pat")) == [log()]
    first, *rest = github.requests[1:] + elsewhere.requests
    assert first.headers["authorization"] == "Bearer pat"
    assert [request.headers.keys() & {"authorization", "cookie"} for request in rest] == [set(), set()]


def test_a_public_repository_does_not_lend_its_attachment_token(github):
    read(github, serve(github, Reply(200, log().encode())), token="pat")
    assert "authorization" not in github.requests[-1].headers


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(404), "HTTP 404"),
        (Reply(302, headers={"Location": "/login?return_to=x"}), "sign-in"),
        (Reply(302, headers={"Location": "/orgs/acme/sso"}), "sign-in"),
        (Reply(200, b"<html>Sign in</html>", {"Content-Type": "text/html; charset=utf-8"}), "web page"),
        (Reply(302, headers={"Location": "/user-attachments/files/7/run.json"}), "too often"),
    ],
)
def test_an_attachment_that_cannot_be_had_explains_the_alternatives(github, reply, cause):
    with pytest.raises(SkillmendError, match=rf"run.json.*{cause}.*skillmend report.*attachment-token"):
        read(github, serve(github, reply))


@pytest.mark.parametrize("account", [PASTE, "I ran `ship --env prod` and it failed: unknown option."])
def test_a_reported_error_is_still_judged_when_the_attachment_is_unreadable(github, account):
    found = read(github, f"{account}\n\n{serve(github, Reply(404))}")
    assert "HTTP 404" in found.notes[0]


@pytest.mark.parametrize("reply", [Reply(502), Reply(429), Reply(403, headers={"Retry-After": "60"}), None])
def test_a_passing_failure_stops_the_run_rather_than_judge_half_a_report(github, reply):
    github.fail("user-attachments", reply)
    with pytest.raises(SkillmendError, match="Run the workflow again"):
        read(github, f"{fenced(log())}\n\n{github.url}/user-attachments/files/7/run.json")


def test_the_size_limit_stops_a_download_midway(github, monkeypatch):
    monkeypatch.setattr(intake, "MAX_BYTES", 1000)
    # The rest never comes, so only a reader that stops at the limit returns.
    url = serve(github, Reply(200, b"x" * 2**17, {"Content-Length": 2**40}))
    with pytest.raises(SkillmendError, match="past the limit"):
        read(github, url)


def test_too_many_links_are_refused_before_any_download(github):
    with pytest.raises(SkillmendError, match="21 files"):
        read(github, " ".join(f"{github.url}/user-attachments/files/{n}/a.json" for n in range(21)))
    assert len(github.requests) == 1


@pytest.mark.parametrize("ref", ["blob/runs/today", "raw/refs/heads/runs/today"])
def test_a_linked_file_is_read_from_a_branch_with_a_slash(github, ref):
    github.repo.commit({"logs/第 1.jsonl": log()}, branch="runs/today")
    found = read(github, f"{github.repo.html_url}/{ref}/logs/第%201.jsonl?plain=1#L1")
    assert [(source.name, source.data.decode()) for source in found.sources] == [("第 1.jsonl", log())]


def test_links_to_the_skill_and_its_scripts_are_not_runs(github):
    github.repo.commit({"demo/SKILL.md": "Run it.", "demo/ship.sh": "echo error"})
    folder = f"{github.repo.html_url}/blob/main/demo"
    found = read(github, f"{folder}/SKILL.md#L3 calls {folder}/ship.sh")
    assert (found.sources, found.notes) == ([], ["The file ship.sh was left out: it holds no agent's log."])


def test_an_artifact_is_fetched_through_the_api(github, elsewhere):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("run.json", log())
    stored = serve(elsewhere, Reply(200, archive.getvalue()), "/signed")
    github.route("GET", f"{REPO}/actions/artifacts/9/zip")(
        lambda request, repo: Reply(302, headers={"Location": stored})
    )
    found = read(github, f"{github.repo.html_url}/actions/runs/5/artifacts/9")
    assert [run.steps[0].text() for run in read_runs(found.sources)] == ["Release it."]
    assert TOKEN not in str(elsewhere.requests[0].headers)


@pytest.mark.parametrize(
    "link",
    [
        "{other}/user-attachments/files/7/run.json",
        "{other}/acme/skills/blob/main/run.json",
        "{here}@{other_host}/user-attachments/files/7/run.json",
        "{here}/acme/secrets/blob/main/run.json",
        "{here}/acme/secrets/files/7/run.json",
        "{here}/acme/skills-private/actions/runs/5/artifacts/9",
        "{here}/acme/skills/blob/main/%2e%2e/%2e%2e/secrets/contents/run.json",
        "{here}/acme/skills/blob/refs/pull/3/head/run.json",
    ],
)
def test_nothing_is_fetched_from_elsewhere(github, elsewhere, link):
    other_host = elsewhere.url.removeprefix("http://")
    found = read(github, link.format(here=github.url, other=elsewhere.url, other_host=other_host))
    assert (found.sources, len(github.requests), elsewhere.requests) == ([], 1, [])
    assert "Only links to this repository" in found.notes[0]


def test_a_raw_link_is_turned_into_a_request_to_the_api():
    site = Site({"https://github.com"}, "https://api.github.com", "acme/skills")
    link = site.link("https://raw.githubusercontent.com/Acme/skills/main/run.json")
    assert link.urls == ("https://api.github.com/repos/acme/skills/contents/run.json?ref=main",)


def test_a_link_inside_a_fence_is_not_followed(github):
    read(github, f"```\n$ curl {serve(github, Reply(200, b'x'))}\n```")
    assert len(github.requests) == 1


def test_enterprise_server_is_found_from_the_runner(tmp_path, monkeypatch):
    with FakeGitHub(tmp_path, prefix="/api/v3") as hub:
        monkeypatch.setenv("GITHUB_SERVER_URL", hub.url)
        hub.repo.commit({"run.json": log()})
        issue = hub.repo.open_issue(f"{hub.repo.html_url}/blob/main/run.json")
        assert contents(gather(hub.client(), {"issue": issue}, attachment_token=None)) == [log()]
