"""Only what the bot itself has stored is believed."""

import pytest

from skillmend.errors import SkillmendError
from skillmend.github.ledger import Ledger, Origin, Record
from skillmend.github.ledger_store import Store
from tests.github.fake import BOT
from tests.github.world import FIXES, SKILL, example


@pytest.mark.parametrize("state", ["open", "closed"])
@pytest.mark.parametrize(("fork", "login"), [("otto/skills", "otto"), ("acme/skills-fork", BOT)])
def test_a_forks_branch_of_the_same_name_neither_rejects_nor_joins(world, fork, login, state):
    finding = world.finding(FIXES[0])
    forged = world.repo.open_pull(finding.signal.branch, finding.signal.title, "Mine.", login, fork)
    forged["state"] = state

    assert world.publish(finding, max_open=1) == ["open"]
    assert (len(world.repo.pulls()), forged["body"]) == (2, "Mine.")


def test_nor_does_a_fork_that_has_been_deleted(world):
    finding = world.finding(FIXES[0])
    world.repo.open_pull(finding.signal.branch, login="wen", fork="wen/skills")["head"]["repo"] = None

    world.publish(finding)

    assert len(world.pulls) == 2


def test_an_outsider_cannot_reject_a_signal_from_its_own_branch(world):
    finding = world.finding(FIXES[0])
    world.repo.close(world.repo.open_pull(finding.signal.branch, login="otto")["number"])

    assert world.publish(finding) == ["open"]


def test_a_member_whose_membership_is_private_is_no_outsider(world):
    finding = world.finding(FIXES[0])
    world.repo.open_pull(finding.signal.branch, login="wen").update(author_association="NONE", state="closed")

    assert world.publish(finding) == ["rejected"]


def test_a_branch_that_a_person_made_is_kept_and_the_other_signals_go_ahead(world):
    first, second = (world.finding(line) for line in FIXES[:2])
    theirs = world.repo.commit({SKILL: "Mine.\n"}, first.signal.branch, first.signal.commit_message)

    with pytest.raises(SkillmendError, match="commits that skillmend did not make"):
        world.publish(first, second)

    assert world.repo.ref(f"heads/{first.signal.branch}") == theirs
    assert [pull["title"] for pull in world.pulls] == [second.signal.title]


@pytest.mark.parametrize(
    ("content", "remedy"), [('{"version": 2, "records": 1}', "Upgrade"), ("{", "git push origin :refs/")]
)
def test_a_newer_or_damaged_ledger_is_left_as_it_is(world, content, remedy):
    tree = world.repo.write_tree(None, [("ledger.json", "100644", content)])
    world.repo.set_ref("skillmend/state", sha := world.repo.write_commit(tree, [], "Ledger"))

    issue = world.report(example("defect"), status=2)

    assert remedy in world.said(issue)
    assert world.repo.ref("skillmend/state") == sha


def test_a_ledger_of_over_a_megabyte_is_read(world):
    ledger = Ledger().with_records([Record(world.finding(FIXES[0], why="long " * 2**18).signal)])
    Store(world.github.client()).save(ledger)

    assert world.ledger == ledger


def test_old_sightings_age_out_with_their_runs(world):
    finding = world.finding(FIXES[0])
    record = Record(world.finding(FIXES[0], "first").signal)
    for number in range(100):
        finding = world.finding(FIXES[0], f"run {number}") if number % 10 == 0 else finding
        record = record.seen(finding, Origin(f"issue {number}", runs=2), keep_edit=True)

    assert len(record.sightings) == 30
    assert record.signal.runs[-3:] == ("run 70", "run 80", "run 90")
    assert record.judged == 6
