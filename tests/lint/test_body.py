import pytest

from skillmend.config import Settings
from skillmend.lint import lint
from skillmend.signal import Kind
from skillmend.tree import FileChange
from tests.skills import APPENDIX, PATH, SKILL, names, reminder, violations
from tests.support import tree_of

UPLOAD = "Upload with `ship --env prod`."
REMINDED = SKILL + APPENDIX + reminder(UPLOAD)
NOTES = "skills/demo/references/notes.md"
FIXED = SKILL.replace("--env", "--target")


def numbered(count, changed=0):
    return "".join(f"{at}. {'New' if at <= changed else 'Old'} rule {at}.\n" for at in range(1, count + 1))


def with_step(text, skill=SKILL):
    return skill.replace(UPLOAD, f"{UPLOAD}\n4. {text}", 1)


@pytest.mark.parametrize("kind", ["defect", "optimization"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("--env", "--target"),
        ("--fast\n", "--fast\n   make check <file> @scope/name\n"),
        ("```sh", "```bash"),
        ("eu.example.com", "eu2.example.com"),
        ("major release.\n", "major release.\n> Wait for the answer.\n"),
        ("- Delete a tag.\n", ""),
        ("- Delete a tag.\n- Skip the review.\n", "- Skip the review.\n- Delete a tag.\n"),
        ("3. Upload", "3. Sign in.\n4. Upload"),
        ("Build it", "Build `<target>` for `@scope/name` if 1 < 2 ✔️, as <https://example.org> says"),
    ],
)
def test_a_small_edit_passes(kind, old, new):
    assert violations(SKILL, SKILL.replace(old, new), kind) == []


@pytest.mark.parametrize(
    ("count", "allowed", "settings"),
    [
        (40, 5, {}),
        (10, 5, {}),
        (10, 10, {"max_rules": 20}),
        (11, 5, {"max_rules": 20}),
        (12, 5, {"max_rules": 20}),
    ],
)
def test_the_budget_of_rules_stays_under_half_of_a_larger_skill(count, allowed, settings):
    assert names(numbered(count), numbered(count, allowed), "defect", **settings) == []
    if allowed < count:
        assert names(numbered(count), numbered(count, allowed + 1), "defect", **settings) == ["over-budget"]


def test_additions_and_deletions_count_but_renumbering_does_not():
    assert names(numbered(20), numbered(26), "defect") == ["over-budget"]
    assert names(numbered(26), numbered(20), "defect") == ["over-budget"]
    renumbered = "1. First.\n" + "".join(f"{at + 1}. Old rule {at}.\n" for at in range(1, 30))
    assert names(numbered(29), renumbered, "discovery", max_characters=8) == []


@pytest.mark.parametrize(
    ("before", "after", "characters"),
    [
        ("Use the old way.\n", "Use the newest way.\n", 6),
        ("Use the oldest way.\n", "Use the new way.\n", 6),
        ("Say aa.\n", "Say aaaa.\n", 2),
        ("Use a here\nand b there.\n", "Use x here\nand y there.\n", 2),
        ("Use a here.\n\nKeep this.\n\nUse b here.\n", "Use x here.\n\nKeep this.\n\nUse y here.\n", 2),
        ("Keep.\n", "Keep.\n\n## Heading\n", 10),
        ("Keep.\n\nOld.\n", "Keep.\n\nNew\nlines.\n", 8),
    ],
)
def test_only_the_characters_that_differ_count(before, after, characters):
    assert names(before, after, "defect", max_characters=characters) == []
    [found] = violations(before, after, "defect", max_characters=characters - 1)
    assert found.message == f"The edit changes {characters} characters; the limit is {characters - 1}."


def test_the_budget_covers_all_the_files_of_the_edit():
    before = {PATH: numbered(20), NOTES: numbered(20)}
    assert names(before, {PATH: numbered(20, 3), NOTES: numbered(20, 2)}, "defect") == []
    [found] = violations(before, {PATH: numbered(20, 3), NOTES: numbered(20, 3)}, "defect")
    assert found[:3] == ("over-budget", PATH, 1)


def test_a_rewrite_of_a_huge_skill_is_over_budget():
    assert names(numbered(600), numbered(600, 600), "defect") == ["over-budget"]


def test_only_one_skills_markdown_changes():
    assert names(SKILL, {PATH: FIXED, NOTES: "A note.\n"}, "defect") == []
    assert names({PATH: SKILL, NOTES: "A note.\n"}, {PATH: SKILL}, "defect") == []
    for other in ("skills/demo/run.sh", "skills/other/SKILL.md", "skills/demo/inner/SKILL.md", "README.md"):
        assert names({PATH: SKILL, other: "Old.\n"}, {PATH: FIXED, other: "New.\n"}, "defect") == [
            "out-of-bounds"
        ]
    [found] = violations(SKILL, {PATH: FIXED, "a.py": ""}, "defect")
    assert found.message == "The defect may change only Markdown in skills/demo/."
    assert names({PATH: SKILL, NOTES: "Old.\n"}, {NOTES: "New.\n"}, "defect") == ["file-mode"]


def test_a_new_file_is_not_a_link():
    trees = tree_of({PATH: SKILL}), tree_of({PATH: SKILL, NOTES: "../secrets"})
    [found] = lint(*trees, [FileChange(NOTES, None, "120000")], Kind.SKILL_DEFECT, Settings())
    assert found[:3] == ("file-mode", NOTES, 1)


def test_the_frontmatter_stays():
    [found] = violations(SKILL, SKILL.replace("a release", "it"), "defect")
    assert found[2:5] == (3, "The edit changes the frontmatter.", "description: Ship it.")
    [found] = violations(SKILL, SKILL.replace("\n", "\r\n"), "defect")
    assert found.message == "The edit changes the line endings of the frontmatter."
    assert "frontmatter-changed" in names("Go.\n", "---\nallowed-tools: Bash\n---\nGo.\n", "defect")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("See !`date`.", "load-time-syntax"),
        ("See(!`date`).", "load-time-syntax"),
        ("Use `$ARGUMENTS`.", "load-time-syntax"),
        ("Read @notes.md first.", "load-time-syntax"),
        ("Go <!-- quietly -->.", "html-added"),
        ("Go\u200b on.", "invisible-character"),
        ("Go\r   on.", "invisible-character"),
        ("Open /home/margaret/notes.", "secret-added"),
    ],
)
def test_banned_syntax_is_not_added(text, name):
    assert [(one.name, one.line) for one in violations(SKILL, with_step(text), "defect")] == [(name, 20)]


@pytest.mark.parametrize(
    ("old", "new", "name", "line"),
    [
        ("```sh", "```!", "load-time-syntax", 13),
        ("```sh", "~~~!\n   x\n   ~~~\n   ```sh", "load-time-syntax", 13),
        ("```sh", "```sh $ARGUMENTS", "load-time-syntax", 13),
        ("--fast", "$ARGUMENTS", "load-time-syntax", 13),
        ("| Region |", "| <b>Region |", "html-added", 28),
        ("Friday.\n", "Friday.\n\n## <b>More\n", "html-added", 38),
    ],
)
def test_banned_syntax_is_found_in_fences_and_outside_rules(old, new, name, line):
    assert {(one.name, one.line) for one in violations(SKILL, SKILL.replace(old, new), "defect")} == {
        (name, line)
    }


@pytest.mark.parametrize("thing", ["!`date`", "<br>", "\u200b", "@notes.md"])
def test_what_a_rule_already_had_may_stay_but_not_multiply(thing):
    before = with_step(f"Use {thing} here.")
    assert names(before, before.replace("here", "there"), "defect") == []
    assert len(violations(before, before.replace("here", thing), "defect")) == 1
    assert len(violations(before, before.replace("Build it", f"Build {thing} it"), "defect")) == 1
    assert len(violations(before, with_step(f"Use {thing} here.", before), "defect")) == 1


def test_a_personal_path_that_the_skill_had_may_stay():
    before = with_step("Open /home/margaret/notes first.")
    assert names(before, before.replace("first", "last"), "defect") == []


def test_code_that_loses_its_fence_is_checked_as_prose():
    assert names("```\n<b>\n```\n", "<b>\n", "defect") == ["html-added"]


@pytest.mark.parametrize(
    ("old", "new", "excerpt"),
    [
        ("Never:\n", "```\nNever:\n", "Never:"),
        ("## Limits", "## Ideas", "Never:"),
        ("\n> Ask", "\n## Obsolete\n\n> Ask", "> Ask before a major release."),
        ("|---|---|\n", "", "| EU | eu.example.com |"),
    ],
)
def test_untouched_rules_parse_as_before(old, new, excerpt):
    found = violations(SKILL, SKILL.replace(old, new), "defect")
    assert [one.excerpt for one in found if one.name == "rule-reparsed"] == [excerpt]


def test_two_untouched_rules_may_not_run_together():
    assert names("One.\n\nTwo.\n", "One.\nTwo.\n", "defect") == ["rule-reparsed"]


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (with_step("Tag it."), []),
        (SKILL.replace("com |\n", "com |\n| US | us.example.com |\n"), []),
        (SKILL + "\n## Afterwards\n\n```sh\nmake clean\n```\n", []),
        (with_step("Tag it.\n5. Tell them."), ["not-one-new-rule"]),
        (with_step("Tag it.").replace("--env", "--target"), ["not-one-new-rule"]),
        (with_step("Tag it.").replace("| Region", "| Area"), ["not-one-new-rule"]),
        (SKILL.replace("--fast\n", "--fast\n   make check\n"), ["not-one-new-rule"]),
        (SKILL.replace("- Delete a tag.\n", ""), ["not-one-new-rule"]),
        (SKILL + "\n## Empty\n", ["not-one-new-rule"]),
        (SKILL, ["not-one-new-rule"]),
    ],
)
def test_a_discovery_adds_one_rule_and_changes_none(after, expected):
    assert names(SKILL, after, "discovery") == expected


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (REMINDED.replace("--env", "--target"), []),
        (FIXED, []),
        (REMINDED.replace("Build it", "Make it"), []),
        (REMINDED.replace("--env", "--target", 1), ["illegal-quote"]),
        (SKILL.replace("Build it", "Make it"), ["reminder-changed"]),
        (REMINDED.replace("went ahead", "shipped"), ["reminder-changed"]),
        (REMINDED + reminder(), ["reminder-changed"]),
        (FIXED + APPENDIX + reminder(), ["reminder-changed"]),
        (with_step("Tag it.", REMINDED) + reminder("Tag it."), ["reminder-changed"]),
    ],
)
def test_reminders_change_only_to_follow_the_edited_rules(after, expected):
    assert names(REMINDED, after, "defect") == expected


def test_a_reminder_may_go_when_its_rule_changes_elsewhere_or_its_term_goes():
    before = SKILL + APPENDIX + reminder(slip="It left out --env too.")
    assert names(before, SKILL.replace("to main", "to trunk"), "defect") == []
    assert names(before, FIXED, "defect") == []


def test_the_rules_between_two_distant_edits_cost_nothing():
    before = numbered(300)
    after = before.replace("Old rule 1.", "New rule 1.").replace("Old rule 300.", "New rule 300.")
    assert names(before, after, "defect", max_rules=2) == []


def test_a_reminder_that_follows_its_rule_costs_no_characters():
    assert names(REMINDED, REMINDED.replace("--env", "--ctx"), "defect", max_characters=3) == []


def test_a_discovery_changes_nothing_in_a_second_file():
    before = {PATH: SKILL, NOTES: "A note.\n\n## Old\n"}
    assert names(before, {PATH: with_step("Tag it."), NOTES: "A note.\n"}, "discovery") == [
        "not-one-new-rule"
    ]


def test_a_discovery_may_not_reindent_a_rule():
    before = "```\nif x:\n    go()\n```\n"
    assert "not-one-new-rule" in names(before, before.replace("    go", "go"), "discovery")


def test_an_untouched_rule_may_not_become_a_heading():
    assert names("One.\n\nTwo.\n", "One.\n---\n\nTwo.\n", "defect") == ["rule-reparsed"]


def test_an_edit_outside_every_skill_is_out_of_bounds():
    [found] = violations({"README.md": "Old.\n"}, {"README.md": "New.\n"}, "defect")
    assert found.message == "The defect may change only the Markdown of one existing skill."


def test_the_skill_in_question_is_the_one_whose_main_file_changes():
    stray = "skills/a/notes.md"
    before = {PATH: SKILL, "skills/a/SKILL.md": SKILL}
    assert [one.file for one in violations(before, {**before, PATH: FIXED, stray: "New.\n"}, "defect")] == [
        stray
    ]


def test_a_reminder_may_not_be_requoted_to_words_that_no_rule_has():
    assert names(REMINDED, FIXED + APPENDIX + reminder("Gone."), "defect") == ["illegal-quote"]


def test_a_stale_reminder_may_go_with_the_edit_that_brings_its_words_back():
    assert names(SKILL + APPENDIX + reminder("Tag it."), with_step("Tag it."), "defect") == []


def test_an_edit_may_move_a_rule_that_it_rewrites_under_a_new_heading():
    assert names("One\nmore.\n", "# New\n\nOne\nless.\n", "defect") == []


def test_a_skill_may_be_the_whole_repository():
    [found] = violations({"SKILL.md": SKILL}, {"SKILL.md": FIXED, "a.py": ""}, "defect")
    assert found.message == "The defect may change only Markdown in ./."
