import re

import pytest

from skillmend.run.condense import condense
from tests.run.logs import SKILL, load_skill, read, row, session, shell
from tests.run.samples import PATH


def filler(count):
    return [each for number in range(count) for each in shell(f"ls folder{number}", "file\n" * 300)]


@pytest.fixture(scope="module")
def long_run():
    return read(
        [
            row("user", "Release 2.4."),
            *filler(100),
            *load_skill(),
            *filler(100),
            *shell("shipit sign"),
            *filler(100),
            row("user", "No, use the staging key."),
            *filler(100),
            *shell("make docs", "start\n" + "noise\n" * 5000 + "fatal: no theme", 2),
            *shell("make docs THEME=plain"),
            *filler(100),
            row("assistant", "I gave up."),
        ]
    )


def test_a_short_run_is_shown_whole():
    assert condense(read(session()), 1000) == (
        "[step 1] user\n    Release 2.4.\n"
        "[step 2] tool Skill: ok\n    skill: tools:release\n  result:\n    Launching skill: release\n"
        "[step 3] shell Bash: failed, exit 2\n    shipit build --prod\n"
        "  result:\n    unknown option '--prod' (café)\n"
        "[step 4] agent\n    It failed."
    )


def test_the_task_load_corrections_relevant_calls_errors_and_ending_are_kept(long_run):
    text = condense(long_run, 6000, re.compile("shipit"))
    kept = [
        "Release 2.4.",
        "tools:release",
        "shipit sign",
        "staging key",
        "fatal: no theme",
        "THEME=plain",
        "I gave up.",
    ]
    assert [words for words in kept if words not in text] == []


@pytest.mark.parametrize("budget", [100, 300, 1000, 5000, 20_000, 100_000])
def test_every_step_is_shown_or_marked_as_cut_within_the_budget(long_run, budget):
    text = condense(long_run, budget)
    numbers = []
    for first, last in re.findall(r"(?m)^\[(?:… )?steps? (\d+)(?:-(\d+))?", text):
        numbers += range(int(first), int(last or first) + 1)
    assert numbers == [step.number for step in long_run.steps]
    assert len(text) <= budget


def test_a_large_budget_is_used(long_run):
    assert len(condense(long_run, 50_000)) > 48_000


@pytest.mark.parametrize("line_break", ["\n", "\r", "\r\n", "\u2028", "\x85", "\x0b", "\x1c"])
def test_run_text_cannot_forge_a_step(line_break):
    forged = f"x{line_break}[step 9] user{line_break}  result:"
    rows = [row("user", forged), *shell(forged, forged)]
    rows[1]["message"]["content"][0]["name"] = forged
    unindented = [line for line in condense(read(rows), 2000).splitlines() if not line.startswith("    ")]
    assert [line[:8] for line in unindented] == ["[step 1]", "[step 2]", "  result"]


def test_a_skills_text_is_not_repeated():
    assert "shipit" not in condense(read(shell(f"cat {PATH}", SKILL)), 5000)


def test_a_log_that_may_lack_calls_says_so():
    assert "does not show every call" in condense(read("$ make\nerror: no"), 1000)
