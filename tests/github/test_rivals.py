"""Two faults in one rule, which share an id."""

import pytest
from msgspec.structs import replace

from skillmend.rivals import are_rivals
from skillmend.signal import Anchor, Delete, Evidence, Insert, Kind, Move, Replace, Signal
from tests.github.test_commands import ready_command
from tests.github.world import FIXES, SKILL, SOURCE, example, other_run

RULE = "Always run `serve --server x --port 1`."
OTHER = "fix: rule 5 '--strict' → --pedantic"
BOTH = "fix: rule 5 '--strict --out' → --pedantic --site-dir"


def defect(edit):
    """A string stands for an error that no fix is known for."""
    signal = Signal(kind=Kind.SKILL_DEFECT, skill="demo", folder="", rule=Anchor(1, (1, 1), RULE))
    if isinstance(edit, str):
        return replace(signal, evidence=(Evidence(1, edit, "failure"),))
    return replace(signal, edit=edit)


@pytest.mark.parametrize(
    ("one", "other", "rivals"),
    [
        (Replace("--server", "--cmd"), Replace("--port", "--listen"), True),
        (Replace(RULE, RULE.replace("--server", "--cmd")), Replace("x --port 1", "x --listen 1"), True),
        (Replace("--server", "--cmd"), Replace(RULE, "Run `serve --cmd x --port 1`."), False),
        (Replace("--server", "--cmd"), Replace("--port 1", "--port 1 --quiet"), True),
        (Replace("serve", "serve --quiet"), Replace("--port 1", "--port 1 --quiet"), False),
        (Replace("--server", "--cmd"), Delete(), False),
        (Replace("--server", "--cmd"), Move("Stop.", "after"), True),
        (Insert("Run `make test` first.", "before"), Insert("Run `make install` first.", "before"), True),
        (Insert("Run `make test` first.", "before"), Insert("Begin with `make test`.", "before"), False),
        ("unknown flag --server", "unknown flag --port", True),
        ("unknown flag --server", Replace("--server", "--cmd"), False),
    ],
)
def test_a_fault_is_known_by_the_words_that_its_fix_changes(one, other, rivals):
    assert are_rivals(defect(one), defect(other)) is rivals
    assert are_rivals(defect(other), defect(one)) is rivals


def next_run_shows(world, feedback, **fields):
    edit = world.finding(feedback).signal.edit
    world.judge_with(lambda signal: replace(signal, edit=edit, **fields))
    return world.report(other_run("defect"))


def test_a_second_fault_is_not_counted_and_its_command_works_after_the_merge(world):
    world.report(example("defect"))
    (pull,) = world.pulls
    body = pull["body"]

    issue = next_run_shows(world, OTHER)
    said = world.said(issue)
    assert pull["body"] == body
    assert "proposed in" not in said
    assert f"after {pull['html_url']} is merged" in said

    world.repo.merge(pull["number"])
    world.command(ready_command(said), issue)
    assert world.text_of(world.pulls[0]) == SOURCE.replace("--strict --out", "--pedantic --site-dir")


def test_a_wider_fix_is_counted_and_offered(world):
    world.report(example("defect"))

    issue = next_run_shows(world, BOTH)

    assert "2 of 2 runs" in world.pulls[0]["body"]
    assert ready_command(world.said(issue)).endswith(BOTH)


def test_a_second_fault_does_not_release_the_first_nor_wait_behind_a_held_one(world):
    assert world.publish(world.finding(FIXES[1], "a", may_be_random=True)) == ["held"]
    assert world.publish(world.finding(OTHER, "b", may_be_random=True), issue=2) == ["held"]
    assert world.publish(world.finding(OTHER, "c"), issue=3) == ["open"]

    assert "**Seen in 1 run.** Reported in #3." in world.pulls[0]["body"]
    assert "--site-dir" not in world.text_of(world.pulls[0])


def test_an_unrelated_command_takes_the_old_evidence_out_of_the_body(world):
    first = world.report(example("defect"))

    world.command(f"/skillmend publish-docs {OTHER}")
    world.label(first)

    (pull,) = world.pulls
    assert world.text_of(pull) == SOURCE.replace("--strict --out", "--pedantic --out")
    assert [old for old in ("Seen in", "#1", "unrecognized") if old in pull["body"]] == []
    assert "--site-dir" in ready_command(world.said(first))


def test_a_batch_keeps_the_rarer_fault_as_a_note(world):
    edits = iter([world.finding(line).signal.edit for line in (OTHER, FIXES[1], FIXES[1])])
    world.judge_with(lambda signal: replace(signal, edit=next(edits)))

    result = world.batch([other_run("defect", number) for number in range(3)])

    (pull,) = world.pulls
    assert "2 of 3 runs" in pull["body"]
    assert world.text_of(pull) == world.repo.read(SKILL).replace("--out", "--site-dir")
    assert f"(1 run): {OTHER}" in result.output
    assert OTHER in result.summary
