"""At most 10 requests for each pull request and 12 for the issue, whatever else the repository holds."""

import pytest
from msgspec.structs import replace

from tests.github.fake import BOT
from tests.github.world import FIXES, REMINDERS, SETTINGS, SKILL, SOURCE, example, other_run


@pytest.fixture(params=["at the tip", "behind"])
def crowded(request, world):
    """Gives the checkout."""
    repo = world.repo
    repo.commit({f"skills/s{n}/SKILL.md": f"# Skill {n}\n\nA rule.\n" for n in range(30)})
    repo.commit({f"skills/publish-docs/references/{n}.md": "A note.\n" for n in range(15)})
    for n in range(250):
        repo.open_issue()
        repo.open_pull(f"topic-{n}")
        repo.close(repo.open_pull(f"skillmend/defect/publish-docs-{n:08x}", login=BOT)["number"])
    checkout = world.checkout()
    if request.param == "behind":
        repo.commit({SKILL: SOURCE.replace("Upload it.", "Upload the site.")})
    return checkout


def test_opening_joining_and_meeting_a_rejection(world, crowded):
    world.publish(world.finding(FIXES[0]))

    opening = world.label(world.file(example("defect")), checkout=crowded)
    joining = world.label(world.file(other_run("defect")), checkout=crowded)
    world.repo.close(world.pulls[-1]["number"])
    world.push()
    rejected = world.label(world.file(other_run("defect", 2)), checkout=crowded)

    assert [one.outputs["signals"][0]["state"] for one in (opening, joining, rejected)] == [
        "open",
        "open",
        "rejected",
    ]
    assert len(opening.requests) <= 12 + 10
    assert len(joining.requests) <= 12 + 10
    assert len(rejected.requests) <= 12


def test_holding_and_waiting(world, crowded):
    (crowded / SETTINGS).parent.mkdir()
    (crowded / SETTINGS).write_text("max-open = 1")
    world.publish(world.finding(FIXES[0]))
    world.judge_with(lambda signal: replace(signal, may_be_random=True))

    results = [world.label(world.file(other_run("defect", n)), checkout=crowded) for n in range(2)]

    assert [one.outputs["signals"][0]["state"] for one in results] == ["held", "waiting"]
    assert max(len(one.requests) for one in results) <= 12


def test_releasing_costs_two_more_for_the_earlier_issue(world, crowded):
    world.judge_with(lambda signal: replace(signal, may_be_random=True))
    world.report(example("defect"), checkout=crowded)

    result = world.label(world.file(other_run("defect")), checkout=crowded)

    assert result.outputs["signals"][0]["state"] == "open"
    assert len(result.requests) <= 12 + 10 + 2


def test_each_further_pull_request_of_a_batch(world):
    one = world.batch([example("defect")])
    world.forget()

    two = world.batch([example("defect"), example("lapse")])

    assert len(one.requests) <= 12 + 10
    assert 0 < len(two.requests) - len(one.requests) <= 10


def test_rebuilding(world, crowded):
    world.publish(*(world.finding(line) for line in REMINDERS))
    world.repo.merge(world.pulls[-2]["number"])

    result = world.push(checkout=crowded)

    assert world.text_of(world.pulls[-1]).count("must not be skipped") == 2
    assert len(result.requests) <= 12 + 10
