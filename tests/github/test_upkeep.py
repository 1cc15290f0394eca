"""What happens to open and waiting findings when the base moves."""

import re

import pytest

from tests.github.world import FIXES, REMINDERS, SETTINGS, SKILL, SOURCE, example


def heads(world):
    return [pull["head"]["sha"] for pull in world.pulls]


@pytest.fixture
def two_lapses(world):
    world.publish(*(world.finding(line) for line in REMINDERS))
    return world.pulls


@pytest.mark.parametrize("squash", [False, True])
def test_two_lapses_on_one_skill_both_merge_without_a_model(world, two_lapses, squash):
    first, second = two_lapses
    world.repo.merge(first["number"], squash=squash)
    assert world.repo.merged_tree("main", second["head"]["sha"]) is None

    world.push(env={"SKILLMEND_MODEL_COMMAND": "false"})

    assert world.repo.git("rev-list", "--count", f"main..{second['head']['sha']}") == "1"
    assert world.repo.statuses[second["head"]["sha"]][0]["state"] == "success"
    world.act("pull_request", world.repo.event("synchronize", pull_request=second))
    world.repo.merge(second["number"], squash=squash)
    merged = world.repo.read(SKILL)
    assert (merged.count("Execution reminders"), merged.count("must not be skipped")) == (1, 2)


def test_a_pull_request_is_rebuilt_from_its_commit_when_the_ledger_is_gone(world, two_lapses):
    world.repo.merge(1)
    world.repo.set_ref("skillmend/state", None)

    world.push()

    assert world.text_of(two_lapses[1]).count("must not be skipped") == 2


def test_one_that_still_merges_is_left_as_it_is(world):
    world.publish(*(world.finding(line) for line in FIXES[:2]))
    world.repo.merge(1)
    before = heads(world)

    world.push()

    assert heads(world) == before


def test_one_whose_section_has_moved_is_rebuilt(world):
    world.publish(world.finding(FIXES[3]))
    start, limits = SOURCE.split("## Limits")
    moved = start.replace("## Publish\n", f"## Limits{limits}\n## Publish\n")
    world.repo.commit({SKILL: moved})

    world.push()

    world.repo.merge(1)
    assert world.repo.read(SKILL) == moved.replace("sitegen serve", "sitegen preview")


@pytest.mark.parametrize("title", [None, "Remind of rule 8, in my words"])
def test_a_rebuilt_one_gives_the_rules_new_number_and_line(world, two_lapses, title):
    pull = two_lapses[1]
    pull["title"] = title or pull["title"]
    line = int(re.search(r"SKILL.md:(\d+)", pull["body"])[1])
    world.repo.merge(1)
    world.repo.commit({SKILL: world.repo.read(SKILL).replace("## Publish\n", "## Publish\n\nBe calm.\n")})

    world.push()

    subject = world.repo.git("log", "-1", "--format=%s", pull["head"]["sha"])
    assert "rule 9 [" in subject
    assert pull["title"] == (title or subject)
    assert "`publish-docs`, rule 9." in pull["body"]
    assert f"SKILL.md:{line + 2}`" in pull["body"]


def test_the_issue_of_a_waiting_finding_is_told_when_it_opens(world):
    world.repo.commit({SETTINGS: "max-open = 1"})
    world.report(example("lapse"))
    issue = world.report(example("defect"))
    assert "waiting" in world.said(issue)
    world.repo.close(2)

    world.closed(world.repo.issues[2])

    assert "waiting" not in world.said(issue)
    assert world.pulls[0]["html_url"] in world.said(issue)
    assert "unrecognized arguments" in world.said(issue)


def test_a_lapse_outlives_the_command_that_its_slip_named(world):
    world.publish(world.finding(REMINDERS[0] + " with `sitegen build --strict --out public`"))
    world.report(example("defect"))
    world.repo.merge(3)

    world.push()

    (pull,) = world.pulls
    assert '"make api-pages" must not be skipped' in world.text_of(pull)
    assert "--out" not in world.text_of(pull)


@pytest.mark.parametrize("how", ["adds a commit", "amends"])
def test_a_persons_commits_are_never_overwritten(world, two_lapses, how):
    pull = two_lapses[1]
    branch, own = pull["head"]["ref"], pull["head"]["sha"]
    theirs = world.repo.commit({SKILL: world.text_of(pull).replace("said nothing", "kept quiet")}, branch)
    if how == "amends":
        message = world.repo.git("log", "-1", "--format=%B", own)
        theirs = world.repo.write_commit(f"{theirs}^{{tree}}", [f"{own}^"], message)
        world.repo.set_ref(f"heads/{branch}", theirs)
    world.repo.merge(1)

    world.push()
    world.publish(world.finding(REMINDERS[1], "another"), issue=9)

    assert heads(world) == [theirs]
    assert theirs not in world.repo.statuses
    assert "#9" in pull["body"]


def test_one_that_a_person_aimed_at_another_branch_is_left_alone(world, two_lapses):
    two_lapses[1]["base"]["ref"] = "release"
    world.repo.merge(1)
    before = heads(world)

    world.push()

    assert heads(world) == before


def test_a_push_during_the_rebuild_is_not_overwritten(world, two_lapses):
    world.repo.merge(1)
    pushed = []

    def push_meanwhile(request):
        if request.path.endswith("/git/commits") and "Skill-Signal" in request.json["message"]:
            pushed.append(world.repo.commit({"note.md": "Mine.\n"}, two_lapses[1]["head"]["ref"]))

    world.github.before_request = push_meanwhile
    world.push()

    assert heads(world) == pushed


@pytest.mark.parametrize("shows_queue", [True, False])
def test_one_in_the_merge_queue_is_left_alone(world, two_lapses, shows_queue):
    world.repo.enqueue(2)
    if not shows_queue:
        world.repo.set_ref(world.repo.refs("heads/gh-readonly-queue")[0], None)
    world.repo.merge(1)
    before = heads(world)

    world.push()
    assert heads(world) == before

    world.repo.dequeue(2)
    world.push()
    assert heads(world) != before


def test_one_whose_rule_has_gone_is_closed_with_the_reason_and_may_return(world):
    finding = world.finding(FIXES[0])
    world.publish(finding)
    (pull,) = world.pulls
    world.repo.commit({SKILL: SOURCE.replace("make api-pages", "just api")})

    world.push()

    assert (pull["state"], world.repo.branches) == ("closed", ["main"])
    assert "no longer applies" in world.said(pull)
    world.repo.commit({SKILL: SOURCE})
    assert world.publish(finding, issue=2) == ["open"]


def test_the_cap_holds_and_the_most_frequent_follows_as_room_appears(world):
    world.repo.commit({SETTINGS: "max-open = 2"})
    states = [
        world.publish(world.finding(line, *map(str, range(runs))), issue=number, max_open=2)[0]
        for number, (line, runs) in enumerate(zip(FIXES, [1, 1, 1, 3], strict=True))
    ]
    assert states == ["open", "open", "waiting", "waiting"]
    world.push()
    assert len(world.pulls) == 2

    world.repo.close(1)
    world.closed(world.repo.issues[1])
    assert ["rule 10" in pull["title"] for pull in world.pulls] == [False, True]

    world.repo.commit({SKILL: SOURCE.replace("sitegen serve", "open public")})
    world.push()
    assert [pull["title"].split(" [")[0][-6:] for pull in world.pulls] == ["rule 5", "rule 7"]


def test_room_is_found_even_if_no_upkeep_has_run(world):
    world.publish(world.finding(FIXES[0]), max_open=1)
    world.repo.merge(1)

    assert world.publish(world.finding(FIXES[1]), issue=2, max_open=1) == ["open"]


def test_upkeep_takes_no_settings_from_the_closed_pull_request(world):
    world.repo.commit({SETTINGS: "max-open = 1"})
    world.publish(*(world.finding(line) for line in FIXES), max_open=1)
    world.repo.commit({SETTINGS: "max-open = 9"}, "loosen")
    pull = world.repo.open_pull("loosen")
    world.repo.close(pull["number"])

    world.closed(pull, checkout=world.checkout("--branch=loosen"))

    assert len(world.pulls) == 1
