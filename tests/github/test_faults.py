"""However a run is cut short, and whatever runs beside it, the repository ends up the same."""

import copy
import itertools
import re
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests

from tests.github.fake import Reply, refusal
from tests.github.world import FIXES, REMINDERS, SETTINGS, SKILL, SOURCE, example

FOREVER = float("inf")
SERVER_ERROR = refusal(502, "Bad Gateway")
RATE_LIMIT = Reply(403, {"message": "API rate limit exceeded"}, {"X-RateLimit-Reset": 2**32})
NO_ANSWER = None


def state_of(world):
    """All that people see and that the bot remembers. Commits are told by their trees, as dates differ."""
    repo = world.repo

    def commit(sha):
        return repo.git("log", "-1", "--format=%T %P", sha), len(repo.statuses.get(sha, ()))

    return {
        "branches": {name: commit(repo.ref(f"heads/{name}")) for name in repo.branches},
        "issues": [(one["title"], one["state"], one["body"], one["labels"]) for one in repo.issues.values()],
        "comments": [(one["issue_url"], one["body"]) for one in repo.comments],
        "ledger": world.ledger,
    }


def a_new_issue(world):
    issue = world.file(example("defect"))
    return lambda **options: world.label(issue, **options)


def a_push_that_rebuilds_withdraws_and_makes_room(world):
    world.repo.commit({SETTINGS: "max-open = 2"})
    world.publish(*(world.finding(line) for line in (REMINDERS[0], FIXES[3], FIXES[1])), max_open=2)
    world.repo.commit({SKILL: SOURCE.replace("run `sitegen serve`", "open the folder")})
    return world.push


def a_push_that_opens_what_an_issue_waits_for(world):
    world.repo.commit({SETTINGS: "max-open = 1"})
    world.publish(world.finding(FIXES[0]), issue=9)
    world.report(example("defect"))
    world.repo.close(1)
    return world.push


def a_batch(world):
    return lambda **options: world.batch([example("lapse")], **options)


@pytest.mark.parametrize(
    "scenario",
    [
        a_new_issue,
        a_push_that_rebuilds_withdraws_and_makes_room,
        a_push_that_opens_what_an_issue_waits_for,
        a_batch,
    ],
)
def test_a_re_run_finishes_a_run_that_died_at_any_request(world, scenario, tmp_path):
    hub, repo, run = world.github, world.repo, scenario(world)
    checkout = world.checkout()
    start = copy.deepcopy((repo.issues, repo.comments, repo.statuses, repo.test_merges))
    shutil.copytree(repo.path / "refs", tmp_path / "refs")
    sent = run(checkout=checkout).requests
    expected = state_of(world)

    for index, request in enumerate(sent):
        # The kinds of fault take turns: what matters to the re-run is whether the write took effect.
        faults = [([SERVER_ERROR, RATE_LIMIT, NO_ANSWER][index % 3], False)]
        faults += [] if request.startswith("GET") else [([SERVER_ERROR, NO_ANSWER][index % 2], True)]
        for reply, after_effect in faults:
            repo.issues, repo.comments, repo.statuses, repo.test_merges = copy.deepcopy(start)
            shutil.rmtree(repo.path / "refs")
            shutil.copytree(tmp_path / "refs", repo.path / "refs")
            # From there on GitHub is unreachable, which also stands for a runner that was killed.
            at = len(hub.requests) + index + 1
            hub.fail(lambda _, at=at: len(hub.requests) == at, reply, after_effect=after_effect)
            hub.fail(lambda _, at=at: len(hub.requests) > at, reply, times=FOREVER)
            failed = run(checkout=checkout, status=2)
            hub.faults.clear()

            run(checkout=checkout)

            assert "Run it again" in failed.output, (request, after_effect)
            assert state_of(world) == expected, (request, after_effect)


def test_a_passing_failure_is_explained_in_the_comment_and_then_replaced(world):
    world.github.fail(r"POST .*/pulls$", refusal(503, "Unavailable"), after_effect=True)
    issue = world.report(example("defect"), status=2)
    assert "HTTP 503" in world.said(issue)

    world.label(issue)

    assert len(world.pulls) == 1
    assert "503" not in re.sub(r"http\S+", "", world.said(issue))


def in_lockstep(world, *jobs):
    """Runs the jobs at once, so that each has read before either writes."""
    barrier, writes = threading.Barrier(len(jobs), timeout=20), itertools.count()

    def wait(request):
        if request.method != "GET" and next(writes) < len(jobs):
            barrier.wait()

    world.github.before_request = wait
    with ThreadPoolExecutor(len(jobs)) as pool:
        return sorted(state for future in [pool.submit(job) for job in jobs] for state in future.result())


@pytest.mark.parametrize("may_be_random", [False, True])
def test_two_issues_at_once_with_one_finding_give_one_pull_request_with_both(world, may_be_random):
    one, two = (world.finding(FIXES[0], run, may_be_random=may_be_random) for run in "ab")

    in_lockstep(world, lambda: world.publish(one, issue=1), lambda: world.publish(two, issue=2))

    (pull,) = world.repo.pulls()
    assert re.search(r"2 of 2 runs\.\*\* Reported in (#1, #2|#2, #1)\.", pull["body"])
    assert world.repo.statuses[pull["head"]["sha"]]


def test_two_issues_at_once_cannot_both_take_the_last_place(world):
    one, two = (world.finding(line) for line in FIXES[:2])

    states = in_lockstep(
        world,
        lambda: world.publish(one, issue=1, max_open=1),
        lambda: world.publish(two, issue=2, max_open=1),
    )

    assert (states, len(world.pulls)) == (["open", "waiting"], 1)
    assert len(world.ledger.records) == 2


def test_a_whole_run_between_any_two_requests_of_another_loses_nothing(world, monkeypatch):
    one, two = (world.finding(FIXES[0], run) for run in "ab")
    world.publish(one)
    send = requests.Session.send
    for index in range(len(world.github.requests)):
        world.forget()
        countdown = itertools.count(index, -1)

        def interrupted(*arguments, countdown=countdown, **options):
            if next(countdown) == 0:
                world.publish(two, issue=2)
            return send(*arguments, **options)

        monkeypatch.setattr(requests.Session, "send", interrupted)
        world.publish(one, issue=1)

        (pull,) = world.repo.pulls()
        assert "2 of 2 runs" in pull["body"], index


def test_when_actions_may_not_open_pull_requests_no_branch_is_left(world):
    world.repo.allows_pull_requests = False

    issue = world.report(example("defect"), status=2)

    assert world.repo.branches == ["main"]
    assert world.said(issue).count("Allow GitHub Actions to create and approve pull requests") == 1


@pytest.mark.parametrize("permission", ["contents: write", "pull-requests: write"])
def test_a_missing_permission_is_named_once_and_leaves_no_branch(world, permission):
    world.github.denied.add(permission)

    issue = world.report(example("defect"), status=2)

    assert (world.repo.branches, world.pulls) == (["main"], [])
    assert world.said(issue).count(f"`{permission}`") == 1


def test_a_token_that_may_not_post_the_status_still_gets_its_pull_request(world):
    world.github.denied.add("statuses: write")
    issue = world.report(example("defect"))
    (pull,) = world.pulls
    assert "`statuses: write`" in world.said(issue)

    world.github.denied.clear()
    world.label(issue)

    assert len(world.repo.statuses[pull["head"]["sha"]]) == 1
    assert "statuses" not in world.said(issue)


@pytest.mark.parametrize("scenario", [a_new_issue, a_batch])
def test_a_run_that_could_not_save_the_ledger_is_made_whole_by_a_re_run(world, scenario):
    run = scenario(world)
    world.github.fail(r"POST .*/git/trees$", SERVER_ERROR)
    assert "will not be remembered" in run().summary
    body = world.pulls[0]["body"]

    run()

    (record,) = world.ledger.records.values()
    assert ([pull["body"] for pull in world.pulls], [one.shown for one in record.sightings]) == ([body], [1])


@pytest.mark.parametrize("moment", ["POST .*/git/commits", "GET .*/git/ref/"])
def test_no_save_is_lost_where_fast_forwards_are_not_checked(world, monkeypatch, moment):
    world.repo.fast_forward_only = "heads/"
    early, mine, rival = (world.finding(line, hold="Unsure.") for line in FIXES[:3])
    world.publish(early)
    before = world.repo.ref("skillmend/state")
    send, calls = requests.Session.send, itertools.count()

    def interrupted(session, request, **options):
        has_saved = world.repo.ref("skillmend/state") != before
        is_due = re.match(moment, f"{request.method} {request.url}") and (has_saved or "POST" in moment)
        if is_due and next(calls) == 0:
            world.repo.set_ref("skillmend/state", before)  # The rival read before this run saved.
            world.publish(rival, issue=3)
        return send(session, request, **options)

    monkeypatch.setattr(requests.Session, "send", interrupted)
    world.publish(mine, issue=2)

    assert set(world.ledger.records) == {one.signal.id for one in (early, mine, rival)}
