import pytest

from skillmend.config import Settings
from tests.skills import APPENDIX, PATH, SKILL, evolved, finding_for, held, remind, reminder

SAVED_FORMS = {
    "plain": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "no final newline": lambda text: text.removesuffix("\n"),
}
TEN_STEPS = "".join(f"{n}. Step {chr(64 + n)}\n" for n in range(1, 9)) + "9. Last:\n   ```\n   go\n   ```\n"
# The feedback line, and the one replacement in the source that it must amount to.
EDITS = [
    ("```\npip install\npytest -q\n```\n", "optimize: rule 1 → uv run pytest -q", "pip install\n", "uv run "),
    ("```\nsign \\\n  -a\n```\n", "fix: rule 1 'sign \\ -a' → sign \\ -b -a", "-a", "-b -a"),
    ("- Please,\n  run it.\n", "fix: rule 1 'Please,' → ", "Please,\n  ", ""),
    (SKILL, "fix: rule 4 '--env' → --target", "--env", "--target"),
    (SKILL, "fix: rule 9 '--env' → --target", "--env", "--target"),
    (SKILL, "fix: rule 3 'dist --fast' → dist --fast --clean", "--fast", "--fast --clean"),
    (SKILL, "fix: rule 3 'app.tar \\ --key prod' → app.tar \\ --key live", "key prod", "key live"),
    (
        SKILL,
        "fix: rule 3 'make dist --fast' → make clean\nmake all",
        "make dist --fast",
        "make clean\n   make all",
    ),
    (SKILL, "fix: rule 3 'make dist --fast' → ", "   make dist --fast\n", ""),
    (SKILL, "fix: rule 3 '--fast' → ", " --fast", ""),
    (SKILL, "fix: rule 8 'eu.example.com' → a|b", "eu.example.com", "a\\|b"),
    (
        SKILL,
        "optimize: rule 9 → Ask first.\nThen wait.",
        "Ask before a major release.",
        "Ask first.\n> Then wait.",
    ),
    (SKILL, "optimize: rule 4 → 3. Upload it.", "Upload with `ship --env prod`.", "Upload it."),
    (SKILL, "fix: rule 6 'Delete a tag.' → (delete)", "- Delete a tag.\n", ""),
    (SKILL, "fix: rule 8 'EU' → (delete)", "| EU | eu.example.com |\n", ""),
    (SKILL, "fix: rule 9 'Ask' → (delete)", "> Ask before a major release.\n\n", ""),
    (SKILL, "fix: rule 8 'EU' → (insert after) | US | us |", "com |\n", "com |\n| US | us |\n"),
    (SKILL, "fix: rule 9 'Ask' → (insert after) Wait.", "major release.\n", "major release.\n>\n> Wait.\n"),
    (SKILL, "fix: rule 4 'Upload' → (insert before) Tag it.", "3. Upload", "3. Tag it.\n\n4. Upload"),
    ("Wait 30s.\n", "fix: rule 1 '30' → 60", "30", "60"),
    ("- [x] A\n", "optimize: rule 1 → B", "A", "B"),
    ("- [x] A\n", "fix: rule 1 'A' → (insert after) - B", "A\n", "A\n- [ ] B\n"),
    ("- [ ] A\n", "add: B", "A\n", "A\n- [ ] B\n"),
    ("On a fork:\n- A\n", "add: B", "A\n", "A\n\nB\n"),
    ("1. A\n2. B\n3. C\n", "fix: rule 2 'B' → ", "2. B\n3. C", "2. C"),
    ("1. A\n1. B\n", "fix: rule 1 'A' → (insert after) New", "1. B", "1. New\n1. B"),
    ("4) A\n5) B\n", "fix: rule 2 'B' → (move before) A", "4) A\n5) B", "4) B\n5) A"),
    (
        "- A\n  1. B\n  2. C\n- D\n",
        "fix: rule 2 'B' → (insert before) N",
        "1. B\n  2. C",
        "1. N\n  2. B\n  3. C",
    ),
    ("> 1. A\n> 2. B\n", "fix: rule 1 'A' → (move after) B", "1. A\n> 2. B", "1. B\n> 2. A"),
    (
        "1. Go:\n   ```\n   go\n   ```\n2. B\n",
        "fix: rule 2 'go' → (delete)",
        "Go:\n   ```\n   go\n   ```\n2. ",
        "",
    ),
    (
        "First.\n\nSecond.\n",
        "fix: rule 1 'First.' → (move after) Second.",
        "First.\n\nSecond.",
        "Second.\n\nFirst.",
    ),
    ("Do it:\n\n    go\n", "fix: rule 2 'go' → (insert before) Wait.", "Do it:", "Wait.\n\nDo it:"),
    (
        "Wrap the\nline at 70 or\nso.\n",
        "fix: rule 1 'the line at 70 or so' → the line at 80 or so",
        "70",
        "80",
    ),
    (
        TEN_STEPS,
        "fix: rule 9 'Last' → (insert before) New",
        "9. Last:\n   ```\n   go\n   ```",
        "9. New\n10. Last:\n    ```\n    go\n    ```",
    ),
]


@pytest.mark.parametrize("saved", SAVED_FORMS.values(), ids=SAVED_FORMS)
@pytest.mark.parametrize(("source", "feedback", "old", "new"), EDITS, ids=[edit[1] for edit in EDITS])
def test_an_edit_changes_only_its_target(saved, source, feedback, old, new):
    assert source.count(old) == 1
    assert evolved(saved(source), feedback) == saved(source.replace(old, new))


@pytest.mark.parametrize(
    "feedback",
    [
        "fix: rule 4 '--env' → --target",
        "fix: rule 3 'make dist' → make dist --clean",
        "fix: rule 4 'Upload' → (insert before) Tag it.",
        "fix: rule 4 'Upload' → (move before) Run the tests.",
        "optimize: rule 9 → Ask first.",
        "add: Uploads can take an hour.",
        remind("Run the tests."),
    ],
)
def test_a_second_application_changes_nothing(feedback):
    assert finding_for(evolved(SKILL, feedback), feedback).already_applied


@pytest.mark.parametrize(
    ("source", "feedback"),
    [
        ("Pass `--env` or `--env-file`.\n", "fix: rule 1 '--env' → --target"),
        ("Use port 80, not 8080.\n", "fix: rule 1 '80' → 90"),
        ("Go.\n\nEnd.\n", "optimize: rule 1 → Run:\n\n```\ngo\n```"),
        ("- [x] Go.\n", "add: Rest."),
    ],
)
def test_a_second_application_finds_nothing_more_in_the_same_rule(source, feedback):
    assert finding_for(evolved(source, feedback), feedback).already_applied


def test_lone_carriage_returns_survive():
    assert evolved("A.\r\rB.\r", "fix: rule 2 'B' → C") == "A.\r\rC.\r"


def test_a_reminder_follows_only_the_word_that_was_corrected():
    before = "Pass `--env`, not `--env-file`.\n" + APPENDIX + reminder("Pass `--env`, not `--env-file`.")
    assert evolved(before, "fix: rule 1 '--env' → --to") == before.replace("`--env`", "`--to`")


def test_a_reminder_goes_when_its_rule_is_reversed():
    before = "Squash the commits.\n" + APPENDIX + reminder("Squash the commits.")
    assert evolved(before, "fix: rule 1 'Squash' → Never squash") == "Never squash the commits.\n"


def test_an_applied_fix_does_not_go_on_to_another_rule():
    assert finding_for("Wait 60 s.\n\nKeep 30 files.\n", "fix: rule 1 '30' → 60").already_applied


@pytest.mark.parametrize("saved", SAVED_FORMS.values(), ids=SAVED_FORMS)
def test_a_reminder_opens_the_appendix_at_the_end(saved):
    assert evolved(saved(SKILL), remind("the tests")) == saved(SKILL + APPENDIX + reminder())


def test_a_repeat_updates_the_rules_reminder_in_place():
    other = reminder("Ask before a major release.")
    finding = finding_for(SKILL + APPENDIX + reminder() + other, remind("push to main", slip="It pushed."))
    assert finding.repeats_reminder
    assert (
        finding.change.files[PATH]
        .decode()
        .endswith(reminder("Never push to main.", slip="It pushed.") + other)
    )


def test_the_appendix_takes_the_skills_language_unless_one_is_set():
    feedback = "⚠️ 执行提醒: 第1条 '跑测试' 在 发布 中不能跳过。执行中发生了: 直接发布"
    chinese = "\n## ⚠️ 执行提醒\n\n- **发布**：「先跑测试。」不可跳过。常见偏差：直接发布\n"
    assert evolved("先跑测试。\n", feedback) == "先跑测试。\n" + chinese
    assert APPENDIX in evolved("先跑测试。\n", feedback, settings=Settings(language="en"))


def test_a_line_of_code_that_would_read_as_an_import_is_quoted_as_code():
    assert reminder("`npm i @acme/kit`") in evolved("```\nnpm i @acme/kit\n```\n", remind("npm i"))


def test_a_rule_in_a_reference_is_edited_there_and_reminded_of_in_the_skill():
    files = {"references/api.md": "Call `v1/list`.\n"}
    fix = finding_for(SKILL, "fix: rule 1 'v1/list' → v2/list", files)
    assert fix.change.files == {"skills/demo/references/api.md": b"Call `v2/list`.\n"}
    assert evolved(SKILL, remind("v1/list"), files=files).endswith(reminder("Call `v1/list`."))


def test_a_repeated_fact_is_fixed_in_each_place():
    source = (
        "Read `cfg/a.yml`.\n\n| File |\n|-|\n| cfg/a.yml |\n\nKeep `old/cfg/a.yml` and `cfg/a.yml.bak`.\n"
    )
    finding = finding_for(
        source, "fix: rule 1 'cfg/a.yml' → etc/a.yml", {"references/x.md": "cat cfg/a.yml\n"}
    )
    assert finding.change.files == {
        PATH: source.replace("cfg/a.yml", "etc/a.yml", 2).encode(),
        "skills/demo/references/x.md": b"cat etc/a.yml\n",
    }


@pytest.mark.parametrize(
    ("source", "feedback"),
    [
        ("Wait 30 seconds.\n\nKeep 30 files.\n", "fix: rule 1 '30' → 60"),
        ("Run `ship --env x`.\n\nRun `docker run --env y`.\n", "fix: rule 1 '--env' → --target"),
        ("Run `git push`.\n\nRun `git push origin dev`.\n", "fix: rule 1 'git push' → git push --tags"),
        ("Run `npm install`.\n\nNever run `npm install` here.\n", "fix: rule 1 'npm install' → npm ci"),
        ("Use `a/old`.\n\n`a/old` became `a/new` last year.\n", "fix: rule 1 'a/old' → a/new"),
    ],
)
def test_words_that_only_look_alike_are_left(source, feedback):
    assert evolved(source, feedback).split("\n")[1:] == source.split("\n")[1:]


def test_a_reminder_keeps_up_with_another_rules_command_that_it_names():
    before = SKILL + APPENDIX + reminder(slip="Running `ship --env prod` first.")
    assert evolved(before, "fix: rule 4 '--env' → --target") == before.replace("--env", "--target")


def test_a_flag_is_fixed_on_both_sides_of_a_quoted_operator():
    source = 'Run `with --srv a`.\n\n```\nwith \\\n  --srv "cd a && b" \\\n  --srv "c; d"\n```\n'
    for number in (1, 2):
        assert evolved(source, f"fix: rule {number} '--srv' → --cmd") == source.replace("--srv", "--cmd")


def test_places_that_keep_the_old_words_are_listed():
    source = "Run `git push`.\n\nRun `git push origin dev`.\n"
    assert finding_for(source, "fix: rule 1 'git push' → git push --tags").also_in == (f"{PATH}:3",)


def test_a_reminder_follows_a_correction_of_its_quote():
    before = SKILL + APPENDIX + reminder("Upload with `ship --env prod`.")
    assert evolved(before, "fix: rule 4 '--env' → --target") == before.replace("--env", "--target")


@pytest.mark.parametrize("feedback", ["fix: rule 9 'Ask' → (delete)", "optimize: rule 9 → Tell the team."])
def test_a_reminder_goes_with_its_rule_and_the_appendix_with_its_last_reminder(feedback):
    before = SKILL + APPENDIX + reminder("Ask before a major release.")
    assert evolved(before, feedback) == evolved(SKILL, feedback)


@pytest.mark.parametrize(
    ("options", "old", "new"),
    [
        ({"section": "steps"}, "prod`.\n", "prod`.\n\n4. Upload retries twice.\n"),
        ({"section": "## Limits"}, "major release.\n", "major release.\n\nUpload retries twice.\n"),
        ({}, "prod`.\n", "prod`.\n\n4. Upload retries twice.\n"),
    ],
)
def test_a_discovery_ends_the_fitting_section(options, old, new):
    source = SKILL + APPENDIX + reminder()
    assert evolved(source, "add: Upload retries twice.", **options) == source.replace(old, new)


def test_a_discovery_never_joins_a_list_of_what_is_forbidden():
    assert evolved("Never:\n- Push.\n", "add: Pull first.") == "Never:\n- Push.\n\nPull first.\n"


@pytest.mark.parametrize(
    ("source", "feedback", "reason"),
    [
        ("Run the tests.\n\n```\nopen\n", remind("Run the tests."), "line 3 of SKILL.md is never closed"),
        (SKILL, remind("Ship on a Friday.", 10), "negative heading"),
        (SKILL, remind("Run the tests.", slip="Use `--force`."), "new-term-in-reminder"),
        (SKILL, remind("Run the tests.", scenario="a**b"), "parse as meant"),
        ("Use $ARGUMENTS.\n", remind("Use"), "load-time-syntax"),
        (SKILL, "fix: rule 3 '--fast' → x\n```\n# Escaped", "parse as meant"),
        (SKILL, "optimize: rule 9 → ## A heading", "parse as meant"),
        (SKILL, "optimize: rule 8 → One cell", "changes its columns"),
        (SKILL, "add: Run !`id` first.", "load-time-syntax"),
        (SKILL, "add: One.\n\nTwo.", "not-one-new-rule"),
        (SKILL, "add: " + "long " * 400, "over-budget"),
        ("Wait 30 s for 30 files.\n", "fix: rule 1 '30' → 60", "2 times"),
        ("Pass `--fast-io`.\n", "fix: rule 1 '--fast' → ", "inside a longer word"),
        ("Never:\n\n- Push.\n", "fix: rule 1 'Never:' → (delete)", "reverse rule 2"),
        ("Never:\n\n- Push.\n\nTest it all.\n", "fix: rule 2 'Push' → (delete)", "reverse rule 3"),
        ("- A\n  - B\n", "fix: rule 1 'A' → (delete)", "nested"),
        ("1. A\n2. B\n\nRepeat step 2.\n", "fix: rule 1 'A' → (insert after) N", "rule 3 cites"),
        ("<!-- AUTO-GENERATED from src/a.tmpl -->\n\nGo.\n", "optimize: rule 2 → Run.", "from src/a.tmpl"),
    ],
)
def test_an_edit_that_is_not_safe_is_held_with_its_reason(source, feedback, reason):
    assert reason in held(source, feedback)


def test_a_template_beside_the_skill_marks_it_as_generated():
    files = {"SKILL.md.tmpl": "Go.", "references/a.md": "Wait."}
    assert "SKILL.md.tmpl" in held("Go.\n", "optimize: rule 1 → Run.", files=files)
    assert "SKILL.md.tmpl" in held("Go.\n", remind("Wait."), files=files)


def test_only_the_generated_region_is_held():
    source = "Go.\n\n<!-- AUTO-GENERATED-START gen.py -->\n\nIn.\n\n<!-- AUTO-GENERATED-END -->\n\nOut.\n"
    assert "gen.py" in held(source, "optimize: rule 3 → Inside.")
    assert evolved(source, "optimize: rule 5 → Outside.") == source.replace("Out.", "Outside.")


def test_a_discovery_is_held_inside_a_generated_region():
    source = "<!-- AUTO-GENERATED-START gen.py -->\n\n# A\n\nIn.\n\n# B\n\n<!-- AUTO-GENERATED-END -->\n"
    assert "gen.py" in held(source, "add: More.", section="A")


def test_a_new_reminder_is_held_at_the_cap():
    full, one = SKILL + APPENDIX + reminder(), Settings(max_reminders=1)
    assert "too-many-reminders" in held(full, remind("Upload", 4), settings=one)
    assert "It forgot." in evolved(full, remind("Run the tests.", slip="It forgot."), settings=one)
