import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillmend.config import Settings
from skillmend.judge.builtin import BuiltinJudge, describe_facts
from skillmend.mend import mend
from skillmend.signal import Kind
from tests.judge.builtin import familiar, scenarios, surroundings, unworded
from tests.judge.builtin.runs import Scenario, bad, ok
from tests.judge.builtin.scenarios import NO_ZOOM, READY, SPELL, maps

FIXES = scenarios.FIXES | familiar.FIXES | unworded.FIXES | surroundings.FIXES
HELD = scenarios.HELD | familiar.HELD | unworded.HELD | surroundings.HELD
LAPSES = scenarios.LAPSES | familiar.LAPSES | unworded.LAPSES | surroundings.LAPSES
QUIET = scenarios.QUIET | familiar.QUIET | unworded.QUIET | surroundings.QUIET

SPEAKING = {name: scenario for name, (scenario, _) in (FIXES | HELD | LAPSES).items()}
ALL = SPEAKING | {name: scenario for name, (scenario, _) in QUIET.items()}


def findings(verdict):
    return [(one.kind, one.rule.number, type(one.edit), one.may_be_random) for one in verdict.signals]


@pytest.mark.parametrize("name", FIXES)
def test_a_fix_is_taken_from_the_run(name):
    scenario, edit = FIXES[name]
    verdict = scenario.verdict()
    got = [(one.kind, one.edit, one.may_be_random, one.hold) for one in verdict.signals]
    assert got == [(Kind.SKILL_DEFECT, edit, False, "")], verdict.notes


@pytest.mark.parametrize("name", HELD)
def test_a_defect_without_proof_or_fix_says_so(name):
    scenario, (has_fix, may_be_random, hold) = HELD[name]
    [signal] = scenario.verdict().signals
    assert (signal.kind, signal.edit is not None, signal.may_be_random) == (
        Kind.SKILL_DEFECT,
        has_fix,
        may_be_random,
    )
    assert hold in signal.hold
    assert bool(hold) == bool(signal.hold)


@pytest.mark.parametrize("name", LAPSES)
def test_a_lapse_gets_a_reminder(name):
    scenario, reminder = LAPSES[name]
    verdict = scenario.verdict()
    got = [(one.kind, one.edit, one.hold) for one in verdict.signals]
    assert got == [(Kind.EXECUTION_LAPSE, reminder, "")], verdict.notes


@pytest.mark.parametrize("name", QUIET)
def test_a_near_miss_gets_only_a_note(name):
    scenario, opening = QUIET[name]
    verdict = scenario.verdict()
    assert verdict.signals == ()
    assert verdict.notes[0].startswith(opening), verdict.notes


@pytest.mark.parametrize("name", LAPSES)
def test_a_successful_run_has_no_lapse(name):
    assert BuiltinJudge().judge(replace(LAPSES[name][0], outcome="success").case()).signals == ()


@pytest.mark.parametrize("name", SPEAKING)
def test_evidence_is_verbatim_in_the_step_that_it_cites(name):
    case = SPEAKING[name].case()
    [signal] = BuiltinJudge().judge(case).signals
    assert signal.evidence
    for piece in signal.evidence:
        assert (
            case.run.step(piece.step).contains(piece.quote) if piece.step else piece.quote in case.run.report
        )


@pytest.mark.parametrize("name", ALL)
def test_renaming_the_programs_changes_no_verdict(name):
    def rename(text):
        programs = "tilekit|spellr|boxer|shipit|fetchr|ledgr|runpy|peek|shift|locate|getpkg"
        programs += "|npm|docker|kubectl|git|vodctl|grabr|orma|probr|packr|storectl|cloudy|imgs"
        return re.sub(programs, lambda found: f"q{found[0][::-1]}", text)

    assert findings(ALL[name].verdict(rename)) == findings(ALL[name].verdict())


@pytest.mark.parametrize("name", ALL)
def test_unrelated_steps_change_no_verdict(name):
    unrelated = [
        ok("whereami", "Bergen"),
        bad("hunt TODO notes", "hunt: notes: No such file or directory", 2),
    ]
    scenario = ALL[name]
    padded = [step for original in scenario.steps for step in (*unrelated, original)]
    assert findings(replace(scenario, steps=padded).verdict()) == findings(scenario.verdict())


@pytest.mark.parametrize("name", SPEAKING)
def test_deleting_the_failure_removes_the_signal(name):
    scenario = SPEAKING[name]
    calm = [step for step in scenario.steps if not step[3] and "error" not in step[2]]
    assert replace(scenario, steps=calm, report="").verdict().signals == ()


@pytest.mark.parametrize("name", FIXES)
def test_deleting_the_recovery_removes_the_fix(name):
    scenario = FIXES[name][0]
    signals = replace(scenario, steps=scenario.steps[:-1]).verdict().signals
    assert all(one.edit is None or one.may_be_random for one in signals)


@pytest.mark.parametrize(
    ("name", "why"),
    [
        (
            "a renamed subcommand",
            "The agent did as the skill says, but the program refused the skill's own words, "
            "and `tilekit download alps` passed.",
        ),
        (
            "a missing step",
            "智能体照技能执行了，但 `ledgr export --format csv` "
            "要先运行技能里没有的 `ledgr reindex` 才能通过。",
        ),
        (
            "the last step left out",
            f"`shipit purge` was not run after `{scenarios.HEALTH}` at step 8, "
            "and what went wrong is what that rule guards against.",
        ),
        (
            "a skipped step, in Chinese",
            "第 3 步执行 `ledgr post 2031-04 --dry-run` 之前没有运行 `ledgr rates`，"
            "出的问题正是这条规则要防止的。",
        ),
    ],
)
def test_the_reason_is_a_sentence_in_the_language_of_the_skill(name, why):
    assert [one.why for one in SPEAKING[name].verdict().signals] == [why]


def test_the_notes_say_once_how_to_name_a_model():
    notes = maps(bad("tilekit pull alps", "hm"), bad("spellr check", "hm")).verdict().notes
    assert [note.startswith("Needs a model") for note in notes] == [True, True]
    assert ["`--model` or the `model` setting" in note for note in notes] == [False, True]


def test_facts_for_the_model_carry_no_verdict():
    assert describe_facts(maps(SPELL, NO_ZOOM).case()) == [
        "`tilekit render --zoom 12 --style styles/day.json --out tiles/alps` (rule 5 of demo) "
        "failed at step 4, typed as written; it did not pass later.",
        "`tilekit pull <region>` (rule 2 of demo) was not run before "
        "`tilekit render --zoom 12 --style styles/day.json --out tiles/alps` at step 4.",
    ]


def test_facts_and_notes_stay_short_however_much_fails():
    case = maps(*READY, *(bad(f"tilekit pull r{number}", "error: no") for number in range(300))).case()
    assert 0 < len(describe_facts(case)) <= 20
    assert 0 < len(BuiltinJudge().judge(case).notes) <= 8


def test_a_failure_early_in_a_very_long_run_is_still_found():
    scenario, edit = FIXES["a renamed flag"]
    [signal] = replace(scenario, steps=[*[SPELL] * 300, *scenario.steps, *[SPELL] * 300]).verdict().signals
    assert signal.edit == edit


@pytest.mark.parametrize("name", FIXES | LAPSES)
def test_the_editor_and_the_linter_accept_the_edit(name):
    tree = SPEAKING[name].case().skills[0].skill.tree
    [signal] = SPEAKING[name].verdict().signals
    assert list(mend(tree, signal, Settings()).files) == ["skills/demo/SKILL.md"]


def test_a_flag_that_another_program_shares_is_changed_only_for_the_one_that_refused_it():
    scenario = FIXES["a renamed flag"][0]
    shared = replace(scenario, skill=f"{scenario.skill}- Preview with `viewr open --zoom 3`.\n")
    [signal] = shared.verdict().signals
    [text] = mend(shared.case().skills[0].skill.tree, signal, Settings()).files.values()
    assert b"tilekit render --level 12" in text
    assert b"viewr open --zoom 3" in text


def test_a_flag_added_to_a_short_command_leaves_longer_commands_alone():
    skill = "1. Build:\n\n   ```sh\n   bake site\n   bake site upload\n   ```\n\n2. Run `bake site check`.\n"
    steps = [
        bad("bake site", "error: the option --theme is required, try plain"),
        ok("bake site --theme plain"),
    ]
    scenario = Scenario(skill, steps, outcome="success")
    [signal] = scenario.verdict().signals
    assert signal.edit is None


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from(sorted(ALL)), st.data())
def test_any_mix_of_steps_gives_a_signal_or_a_note(name, data):
    skill = ALL[name].skill
    pool = [step for scenario in ALL.values() if scenario.skill == skill for step in scenario.steps]
    case = replace(ALL[name], steps=data.draw(st.lists(st.sampled_from(pool), max_size=8))).case()
    verdict = BuiltinJudge().judge(case)
    assert verdict.signals or verdict.notes
