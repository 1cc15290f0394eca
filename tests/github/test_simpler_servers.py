"""A server that lacks one endpoint, filter or field at a time still gets the whole lifecycle."""

import re
import shutil

import pytest
from msgspec.structs import replace

from tests.github.fake import BOT, TOKEN, Reply, refusal
from tests.github.world import FIXES, SETTINGS, SKILL, example, other_run

FOREVER = float("inf")


def refusing(matches, status=404):
    return lambda world: world.github.fail(matches, refusal(status, "No"), times=FOREVER)


def is_for_no_branch(request):
    return "/git/ref" in request.path and "skillmend/state" in f"{request.path} {request.json}"


def answering(change):
    """Passes each request and its answer through `change`."""

    def install(world):
        answer = world.github.answer

        def changed(request):
            reply = answer(request)
            return Reply(reply.status, change(request, reply.body), reply.headers)

        world.github.answer = changed

    return install


def without(*names):
    def stripped(value):
        if isinstance(value, dict):
            return {key: stripped(one) for key, one in value.items() if key not in names}
        return [stripped(one) for one in value] if isinstance(value, list) else value

    return answering(lambda _, body: stripped(body))


def ignoring(*parameters):
    def install(world):
        world.github.before_request = lambda request: [request.query.pop(one, None) for one in parameters]

    return install


def a_token_of_unknown_name(world):
    world.github.tokens[TOKEN] = "wen"
    refusing("GET /user")(world)


def checkouts(change):
    def install(world):
        clone = world.checkout
        world.checkout = lambda: (folder := clone(), change(folder))[0]

    return install


def a_plain_folder(*others):
    def install(world):
        for one in (checkouts(lambda folder: shutil.rmtree(folder / ".git")), *others):
            one(world)

    return install


def events_without_a_repository(world):
    act = world.act
    world.act = lambda name, event, **options: act(
        name, {key: one for key, one in event.items() if key != "repository"}, **options
    )


LACKS = {
    "refs that are no branches": refusing(is_for_no_branch, 422),
    "reading such refs": refusing("GET .*/git/ref/skillmend"),
    "reactions, statuses, labels and matching refs": refusing("reactions|statuses|/labels|matching-refs"),
    "DELETE": refusing("^DELETE", 501),
    "GET /user": a_token_of_unknown_name,
    "list filters": ignoring("head", "labels", "sort"),
    "optional fields": without(
        *("url", "updated_at", "author_association", "labels", "label", "repo", "base"),
        *("role_name", "mergeable", "merged", "parents", "truncated", "mode"),
    ),
    "a remote": checkouts(lambda folder: (folder / ".git/config").write_text("")),
    "git": a_plain_folder(),
    "git and branches": a_plain_folder(refusing("/branches/")),
    "git and tree listings": a_plain_folder(refusing("GET .*/git/(trees|blobs)/")),
    "git and contents": a_plain_folder(refusing("/contents/")),
    "the event's repository": events_without_a_repository,
}


@pytest.mark.parametrize("lack", LACKS)
def test_the_lifecycle_works_without(world, lack):
    repo = world.repo
    repo.commit({SETTINGS: "max-open = 2"})
    LACKS[lack](world)
    world.judge_with(lambda signal: replace(signal, may_be_random=signal.kind.value == "defect"))

    first = world.report(example("lapse"))
    world.label(first)
    (lapse,) = world.pulls
    assert repo.branches == ["main", lapse["head"]["ref"]]
    assert lapse["html_url"] in world.said(first)

    world.report(other_run("lapse"))
    assert "**Seen in 2 of 2 runs.** Reported in #1, #3." in lapse["body"]

    held = world.report(example("defect"))
    assert world.pulls == [lapse]
    world.report(other_run("defect"))
    _, defect = world.pulls
    assert defect["html_url"] in world.said(held)

    reminder = "remind: rule 8 'Give the user' must not be skipped in Replies. What happened: said nothing"
    world.command(f"/skillmend publish-docs {reminder}")
    assert world.pulls == [lapse, defect]
    repo.close(defect["number"])
    world.closed(defect)
    _, waited = world.pulls

    repo.merge(lapse["number"], squash=True)
    world.push()
    repo.merge(waited["number"])
    assert repo.read(SKILL).count("must not be skipped") == 2

    again = world.report(other_run("defect", 2))
    assert world.pulls == []
    assert "a person closed" in world.said(again)


@pytest.mark.parametrize("status", [422, 500])
def test_with_no_ledger_at_all_pull_requests_are_opened_joined_capped_and_stay_closed(world, status):
    world.repo.commit({SETTINGS: "max-open = 1"})
    refusing(lambda request: "ledger" in str(request.json) and "/git/" in request.path, status)(world)

    first = world.report(example("defect"))
    world.report(other_run("defect"))
    world.report(example("lapse"))

    (pull,) = world.pulls
    assert "**Seen in 2 of 2 runs.** Reported in #1, #3." in pull["body"]
    assert "will not be remembered" in world.said(first)
    world.repo.close(pull["number"])
    world.report(other_run("defect", 2))
    assert world.pulls == []


def test_a_rejection_is_found_among_many_when_the_list_ignores_its_filter(world):
    finding = world.finding(FIXES[0])
    world.repo.close(world.repo.open_pull(finding.signal.branch, login=BOT)["number"])
    for number in range(120):
        world.repo.open_pull(f"topic-{number}")
    ignoring("head")(world)

    assert world.publish(finding) == ["rejected"]


def test_an_answer_of_the_wrong_shape_gives_a_message(world):
    issue = world.file(example("defect"))
    sent = world.label(issue).requests
    for path in dict.fromkeys(sent):
        for body in ({}, [], None):
            world.forget()
            world.repo.comments.clear()
            world.github.fail(f"^{re.escape(path)}$", Reply(200, body))

            result = world.label(world.file(example("defect")), status=None)

            world.github.faults.clear()
            assert result.exit_code == 0 or (result.exit_code, "::error" in result.output) == (2, True), path
