"""`/skillmend SKILL FEEDBACK`"""

import re

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from skillmend.github.commands import read_command, write_command
from skillmend.signal import Add, Kind, Signal
from skillmend.skill.catalog import Catalog
from tests.github.world import FIXES, SKILL, SOURCE, example, other_run
from tests.support import tree_of

CATALOG = Catalog(tree_of({SKILL: SOURCE}))
FIX = f"/skillmend publish-docs {FIXES[1]}"


def ready_command(text):
    return re.search(r"^/skillmend .*", text, re.MULTILINE)[0]


def test_a_maintainer_gets_the_pull_request(world):
    issue = world.home.open_issue()

    world.command(FIX, issue, "wen")

    (pull,) = world.pulls
    assert world.text_of(pull) == SOURCE.replace("--out", "--site-dir")
    assert "A maintainer asked" in pull["body"]
    assert pull["html_url"] in world.said(issue)
    assert world.repo.comments[0]["reactions"] == {"+1": 1}


@pytest.mark.parametrize("sender", ["otto", "tariq", "stranger", "other-app[bot]"])
def test_from_anyone_else_it_does_nothing(world, sender):
    world.command(FIX, sender=sender)

    assert world.github.writes == []


def test_the_ready_command_of_a_held_finding_works_and_keeps_its_evidence(world):
    world.repo.commit({".agents/skills/publish-docs/SKILL.md": "# A copy\n\nOut of date.\n"})
    world.judge_with(lambda signal: replace(signal, may_be_random=True))
    issue = world.report(example("defect"))

    world.command(ready_command(world.said(issue)), issue)

    (pull,) = world.pulls
    assert "unrecognized arguments" in pull["body"]
    assert "held" not in world.said(issue)
    assert pull["html_url"] in world.said(issue)


def test_another_fault_in_a_rule_that_has_had_its_pull_request_gets_a_command(world):
    world.publish(world.finding("fix: rule 5 'sitegen build' → (insert after) sitegen check"))
    world.repo.merge(1)

    issue = world.report(example("defect"))
    assert world.pulls == []
    world.command(ready_command(world.said(issue)), issue)

    assert "--site-dir" in world.text_of(world.pulls[0])


def test_a_held_discovery_keeps_its_section(world):
    edit = Add("Clear the cache first.", "Publish")
    world.publish(world.finding("add: anything", kind=Kind.DISCOVERY, edit=edit, hold="Unsure."))

    world.command("/skillmend publish-docs add: Clear the cache first.")

    text = world.text_of(world.pulls[0])
    assert text.index("Clear the cache") < text.index("## Limits")


def test_a_lapse_is_retyped_from_its_own_pull_request(world):
    world.report(example("lapse"))
    (lapse,) = world.pulls

    world.command(ready_command(lapse["body"]).replace("<fill this in>", "make pages"), lapse)

    assert world.text_of(world.pulls[1]) == SOURCE.replace("make api-pages", "make pages")


def test_a_new_wording_replaces_the_open_edit_and_later_runs_leave_it(world):
    world.report(example("defect"))

    world.command(FIX.replace("--site-dir", "--dest"))
    world.label(world.repo.issues[1])

    (pull,) = world.pulls
    assert world.text_of(pull) == SOURCE.replace("--out", "--dest")
    assert "+   sitegen build --strict --dest public" in pull["body"]


def test_it_overrides_a_rejection_but_its_own_re_run_does_not(world):
    world.report(example("defect"))
    world.repo.close(2)
    issue = world.repo.issues[1]
    event = world.repo.event("created", issue=issue, comment=world.repo.comment(1, FIX))

    world.act("issue_comment", event)
    (pull,) = world.pulls
    world.repo.close(pull["number"])
    world.act("issue_comment", event)

    assert world.pulls == []


def test_a_refused_edit_changes_nothing(world):
    world.report(example("defect"))
    (pull,) = world.pulls
    head, issue = pull["head"]["sha"], world.home.open_issue()

    world.command("/skillmend publish-docs fix: rule 5 '--out' → $ARGUMENTS", issue, status=1)

    assert (world.pulls, pull["head"]["sha"], world.repo.read(SKILL)) == ([pull], head, SOURCE)
    assert "refused" in world.said(issue)


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("/skillmend", "SKILL FEEDBACK"),
        (f"/skillmend {FIXES[1]}", "SKILL FEEDBACK"),
        ("/skillmend 修正：第5条 '--out' → --dest", "SKILL FEEDBACK"),
        ("/skillmend publish-doc add: More.", "Did you mean publish-docs?"),
        ("/skillmend publish-docs please fix it", "Write one of these"),
    ],
)
def test_a_bad_command_gets_the_remedy(world, text, remedy):
    issue = world.home.open_issue()

    world.command(text, issue, status=2)

    assert remedy in world.said(issue)
    assert world.repo.refs() == ["heads/main"]


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", "\n \n"])
def test_talk_after_the_command_stays_out_of_the_skill(world, gap):
    world.command(f"{FIX}{gap}Thanks, that should do it!")

    assert world.text_of(world.pulls[0]) == SOURCE.replace("--out", "--site-dir")


def test_a_blank_line_in_a_fence_does_not_end_the_feedback():
    feedback = "add: ```sh\nmake\n\nmake test\n```"

    assert read_command(f" publish-docs {feedback}\n\nThanks", CATALOG)[1] == feedback


@pytest.mark.parametrize(
    "text", ["One.", "a\nb", "a\n\nb", "```sh\na\n\nb\n```", "Open with ```.", "Tell @ana."]
)
def test_a_ready_command_reads_back_as_it_was_meant(text):
    signal = Signal(kind=Kind.DISCOVERY, skill="publish-docs", folder="", edit=Add(text))
    (shown,) = MarkdownIt().parse(write_command("publish-docs", signal, "en"))

    _, feedback = read_command(shown.content.removeprefix("/skillmend") + "\nThanks: ```x```", CATALOG)

    assert feedback.strip() == f"add: {text}"


def test_a_rejected_finding_comes_with_the_command_that_brings_it_back(world):
    issue = world.report(example("defect"))
    world.repo.close(2)
    world.label(issue)

    world.command(ready_command(world.said(issue)), issue)

    assert len(world.pulls) == 1


def test_the_advice_to_rewrite_a_rule_comes_with_its_command(world):
    world.report(example("lapse"))
    world.repo.merge(2)
    issue = world.report(other_run("lapse"))

    world.command(ready_command(world.said(issue)).replace("<fill this in>", "make pages"), issue)

    assert "make api-pages" not in world.text_of(world.pulls[0])
