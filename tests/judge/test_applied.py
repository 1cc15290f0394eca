import pytest

from skillmend.errors import SkillmendError
from skillmend.judge.applied import build_case
from tests.judge.cases import SKILL, STEPS, TASK, catalog_of, reading, run_of

OTHER = "# Freight\n\nWeigh each parcel before quoting.\n\nOffer insurance above the threshold.\n"


def folders(case):
    return [applied.skill.folder for applied in case.skills]


def test_a_loaded_skill_is_applied_without_a_note():
    case, notes = build_case(run_of(), catalog_of())
    assert (folders(case), notes) == (["skills/ship"], [])


def test_a_skill_that_the_reporter_names_is_applied_without_a_load():
    case, _ = build_case(run_of(applied=[], skills=["ship"]), catalog_of())
    assert [applied.load for applied in case.skills] == [None]


def test_a_run_that_applied_nothing_says_so():
    case, notes = build_case(run_of(applied=[]), catalog_of())
    assert not case.skills
    assert "applied no skill" in notes[0]


def test_a_loaded_skill_from_elsewhere_is_only_noted():
    case, notes = build_case(run_of(applied=[{"name": "pdf", "text": OTHER}]), catalog_of())
    assert not case.skills
    assert "`pdf`, which is not a skill of this repository" in notes[0]


def test_an_unknown_name_from_the_reporter_is_an_error():
    with pytest.raises(SkillmendError, match="Did you mean ship"):
        build_case(run_of(skills=["shipp"]), catalog_of())


def test_a_skill_that_failed_to_load_is_not_applied_even_when_named():
    steps = [{"tool": "Skill", "input": {"skill": "ship"}, "output": "Unknown skill: ship", "error": True}]
    case, notes = build_case(run_of(steps, applied=[], skills=["ship"]), catalog_of())
    assert not case.skills
    assert "failed to load" in notes[0]


def test_another_skill_of_the_same_name_is_left_out():
    case, notes = build_case(run_of(seen=OTHER), catalog_of())
    assert not case.skills
    assert "another skill named `ship`" in notes[0]


def test_a_skill_read_in_order_to_edit_it_is_left_out():
    edit = {
        "tool": "Edit",
        "input": {"file_path": "skills/ship/SKILL.md", "old_string": "a", "new_string": "b"},
    }
    case, notes = build_case(run_of([reading("skills/ship/SKILL.md", SKILL), edit], applied=[]), catalog_of())
    assert not case.skills
    assert "to edit it" in notes[0]


def test_only_the_references_that_the_run_read_belong_to_the_case():
    files = {"skills/ship/references/a.md": "Use A.\n", "skills/ship/references/b.md": "Use B.\n"}
    run = run_of([TASK, reading("skills/ship/references/b.md", "Use B.\n")])
    case, _ = build_case(run, catalog_of(files=files))
    assert [document.file for document in case.skills[0].documents] == ["SKILL.md", "references/b.md"]


def test_a_reference_that_a_report_names_belongs_to_the_case():
    run = run_of(applied=[], skills=["ship"], report="It followed references/a.md.")
    case, _ = build_case(run, catalog_of(files={"skills/ship/references/a.md": "Use A.\n"}))
    assert case.skills[0].documents[1].file == "references/a.md"


def test_the_text_seen_settles_an_ambiguous_name():
    case, _ = build_case(run_of(seen=OTHER), catalog_of(files={"freight/ship/SKILL.md": OTHER}))
    assert folders(case) == ["freight/ship"]


def test_the_folder_seen_settles_identical_copies():
    run = run_of([reading("/srv/app/copy/ship/SKILL.md", SKILL)], applied=[])
    case, _ = build_case(run, catalog_of(files={"copy/ship/SKILL.md": SKILL}))
    assert folders(case) == ["copy/ship"]


def test_the_reporter_settles_identical_copies():
    case, _ = build_case(run_of(skills=["copy/ship"]), catalog_of(files={"copy/ship/SKILL.md": SKILL}))
    assert folders(case) == ["copy/ship"]
    assert case.skills[0].load is not None


def test_an_ambiguous_name_that_nothing_settles_lists_the_candidates():
    with pytest.raises(SkillmendError, match="copy/ship, skills/ship"):
        build_case(run_of(), catalog_of(files={"copy/ship/SKILL.md": SKILL}))


@pytest.mark.parametrize(
    ("now", "note"),
    [
        (SKILL.replace("--out", "--into"), "it is already fixed"),
        (SKILL.replace("--out", "--folder"), "stale install"),
        (SKILL.replace(" --out dist", " --out"), "stale install"),
        (SKILL + "\nTell the support desk afterwards.\n", "the agent's copy lacks it"),
    ],
)
def test_a_rule_that_changed_since_the_run_is_explained(now, note):
    case, notes = build_case(run_of(STEPS), catalog_of(now))
    assert folders(case) == ["skills/ship"]
    assert len(notes) == 1
    assert note in notes[0]


@pytest.mark.parametrize("hole", ["{{question}}", "[redacted]"])
def test_a_bare_placeholder_in_the_agents_copy_does_not_pass_for_a_changed_rule(hole):
    skill = f"{SKILL}\n{hole}\n"
    _, notes = build_case(run_of(seen=skill), catalog_of(skill.replace("Friday", "Monday")))
    assert "has changed since the run" in notes[0]


@pytest.mark.parametrize(
    ("skill", "seen"),
    [
        (SKILL, SKILL.split("---\n", 2)[2] + "\n\nARGUMENTS: 2"),
        (SKILL, SKILL.replace("\n", "\r\n")),
        (SKILL, SKILL.replace(",\n   every", ", every")),
        (SKILL, SKILL.replace("3. Send", "7. Send")),
        (SKILL + "\nShip $ARGUMENTS now.\n", SKILL + "\nShip version 2 now.\n"),
        (SKILL + "\nRun `${CLAUDE_SKILL_DIR}/go.sh $1`.\n", SKILL + "\nRun `/opt/ship/go.sh two`.\n"),
        (SKILL + "\nBranch: !`git branch`\n", SKILL + "\nBranch: main\n"),
        (SKILL + "\nWrite to ops@corp.io.\n",) * 2,
        (SKILL + "\nUse the Bluebird cluster.\n",) * 2,
        (SKILL + "\nUse the Redwing cluster.\n", SKILL + "\nUse the [redacted] cluster.\n"),
    ],
)
def test_what_a_runtime_or_redaction_does_to_the_text_is_no_change(skill, seen):
    _, notes = build_case(run_of(seen=seen, redact=["Bluebird"]), catalog_of(skill))
    assert notes == []
