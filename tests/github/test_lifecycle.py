"""From a labelled issue to a pull request, and what later runs make of it."""

import pytest
from msgspec.structs import replace

from skillmend.signal import stored_signal
from tests.github.world import EXAMPLES, FIXES, SETTINGS, SKILL, SOURCE, example, other_run


def test_a_defect_gives_one_pull_request_that_edits_only_that_rule(world):
    issue = world.file(example("defect"))

    result = world.label(issue)

    (pull,) = world.pulls
    head = pull["head"]["sha"]
    assert world.text_of(pull) == SOURCE.replace("--out", "--site-dir")
    assert world.repo.git("diff", "--name-only", "main", head) == SKILL
    assert world.repo.git("rev-parse", f"{head}^") == world.repo.ref("heads/main")
    signal = stored_signal(world.repo.git("log", "-1", "--format=%B", head))
    assert (pull["title"], pull["head"]["ref"], pull["draft"]) == (signal.title, signal.branch, False)
    assert signal.marker in pull["body"].splitlines()
    assert [label["name"] for label in pull["labels"]] == ["skillmend:defect"]
    assert [(one["context"], one["state"]) for one in world.repo.statuses[head]] == [
        ("skill-lint", "success")
    ]
    assert pull["html_url"] in world.said(issue)
    assert result.outputs["pull-requests"] == [{"id": signal.id, "number": 2, "url": pull["html_url"]}]
    assert [(one["type"], one["state"]) for one in result.outputs["signals"]] == [("SKILL_DEFECT", "open")]


def test_a_lapse_passes_the_check_until_a_commit_touches_the_core(world):
    world.report(example("lapse"))
    (pull,) = world.pulls
    assert world.text_of(pull).startswith(SOURCE)

    world.act("pull_request", world.repo.event("opened", pull_request=pull))
    world.repo.commit({SKILL: world.text_of(pull).replace("Upload it.", "Ship it.")}, pull["head"]["ref"])
    result = world.act("pull_request", world.repo.event("synchronize", pull_request=pull), status=1)

    assert result.requests == []


def test_a_flaky_run_gives_no_pull_request_and_says_why(world):
    issue = world.report(example("flaky"))

    assert world.repo.refs() == ["heads/main"]
    assert "No change" in world.said(issue)
    assert "failed at step 5" in world.said(issue)


def test_a_second_run_writes_nothing(world):
    issue = world.report(example("defect"))

    result = world.label(issue)

    assert [request for request in result.requests if not request.startswith("GET")] == []


def test_the_same_finding_from_another_issue_joins_the_pull_request(world):
    world.report(example("defect"))
    (pull,) = world.pulls
    head = pull["head"]["sha"]
    pull["body"] += "\n\nA reviewer's note."

    second = world.report(other_run("defect"))

    assert (world.pulls, pull["head"]["sha"]) == ([pull], head)
    assert "**Seen in 2 of 2 runs.** Reported in #1, #3." in pull["body"]
    assert pull["body"].endswith("A reviewer's note.")
    assert pull["html_url"] in world.said(second)


def test_a_held_defect_is_released_by_a_different_run_only(world):
    world.repo.commit({"skills/other/SKILL.md": "# Other\n\nRun `sitegen build --strict --out site`.\n"})
    world.judge_with(lambda signal: replace(signal, may_be_random=True))
    first = world.report(example("defect"))
    world.label(first)
    world.report(example("defect"))
    assert world.pulls == []
    assert "held" in world.said(first)

    world.report(other_run("defect"))

    (pull,) = world.pulls
    assert "**Seen in 2 of 2 runs.** Reported in #1, #2, #3." in pull["body"]
    assert "`skills/other/SKILL.md:3`" in pull["body"]


@pytest.mark.parametrize("keeps_ledger", [True, False])
def test_a_closed_pull_request_stays_closed(world, keeps_ledger):
    world.report(example("defect"))
    (pull,) = world.pulls
    world.repo.close(pull["number"])
    if not keeps_ledger:
        world.repo.set_ref("skillmend/state", None)

    issue = world.report(other_run("defect"))
    world.push()

    assert world.repo.pulls() == [pull]
    assert pull["state"] == "closed"
    assert f"a person closed {pull['html_url']}" in world.said(issue)


@pytest.mark.parametrize("name", ["defect", "lapse"])
@pytest.mark.parametrize("squash", [False, True])
def test_a_reverted_pull_request_is_not_proposed_again(world, name, squash):
    world.report(example(name))
    world.repo.revert(world.repo.merge(2, squash=squash))

    issue = world.report(other_run(name))

    assert world.pulls == []
    assert "reverted" in world.said(issue)


def test_a_re_run_from_the_old_checkout_knows_that_it_was_merged(world):
    checkout = world.checkout()
    issue = world.report(example("defect"), checkout=checkout)
    world.repo.merge(2, squash=True)

    world.label(issue, checkout=checkout)

    assert world.pulls == []
    assert "was merged" in world.said(issue)
    assert "come back" not in world.said(issue)


def test_a_lapse_that_returns_updates_its_reminder_and_advises_a_rewrite(world):
    first = world.report(example("lapse"))
    world.repo.merge(2)
    world.judge_with(lambda signal: replace(signal, edit=replace(signal.edit, deviation="forgot it again")))
    world.label(first)
    assert world.pulls == []

    world.report(other_run("lapse"))

    (pull,) = world.pulls
    assert world.text_of(pull).count("must not be skipped") == 1
    assert "forgot it again" in world.text_of(pull)
    assert "Consider rewriting the rule" in pull["body"]


def test_a_lapse_that_returns_in_the_same_words_gets_only_the_advice(world):
    world.report(example("lapse"))
    world.repo.merge(2)

    issue = world.report(other_run("lapse"))

    assert world.pulls == []
    assert "come back" in world.said(issue)
    assert "Consider rewriting the rule" in world.said(issue)


def test_the_edit_lands_on_the_tip_when_the_checkout_is_behind(world):
    checkout = world.checkout("--depth=1")
    newer = SOURCE.replace("Upload it.", "Upload the site.").replace("\n", "\r\n")
    world.repo.commit({SKILL: newer, "README.md": "New.\n"}, mode="100755")

    world.report(example("defect"), checkout=checkout)

    (pull,) = world.pulls
    assert world.text_of(pull) == newer.replace("--out", "--site-dir")
    assert world.repo.git("diff", "--raw", "main", pull["head"]["sha"]).startswith(":100755 100755")


def test_a_reopened_pull_request_is_joined(world):
    world.publish(world.finding(FIXES[0]))
    (pull,) = world.pulls
    world.repo.close(1)
    world.closed(pull)
    pull["state"] = "open"

    assert world.publish(world.finding(FIXES[0], "another"), issue=7) == ["open"]
    assert "2 of 2 runs" in pull["body"]


@pytest.mark.parametrize(
    ("settings", "allows_drafts", "is_draft", "says_why"),
    [("", True, True, True), ("", False, False, True), ('gate-command = "make score"', True, False, False)],
)
def test_a_large_edit_with_no_scorer_is_a_draft(world, settings, allows_drafts, is_draft, says_why):
    world.repo.commit({SETTINGS: settings})
    world.repo.allows_drafts = allows_drafts

    world.command("/skillmend publish-docs fix: rule 10 'If the user only wants' → (delete)")

    (pull,) = world.pulls
    assert pull["draft"] is is_draft
    assert ("it deletes 1 rule and no scorer" in pull["body"]) is says_why


def test_publishing_from_a_terminal_opens_the_same_pull_request_once(world, cli, monkeypatch):
    world.github.tokens["personal"] = "wen"
    monkeypatch.chdir(world.checkout())
    arguments = ("reflect", EXAMPLES / "runs" / "defect.jsonl", "--publish")

    results = [cli(*arguments, env=world.github.env(token="personal")) for _ in range(2)]
    world.report(other_run("defect"))

    (pull,) = world.pulls
    assert [pull["html_url"] in result.stdout for result in results] == [True, True]
    assert "2 of 2 runs" in pull["body"]
