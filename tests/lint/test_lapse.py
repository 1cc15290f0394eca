import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from skillmend.config import Settings
from skillmend.lint import declared_kind, lint
from skillmend.signal import Declaration, Kind
from skillmend.tree import FileChange
from tests.markdown import skills
from tests.skills import APPENDIX, PATH, SKILL, names, reminder, violations
from tests.support import tree_of

FIRST, SECOND = reminder(), reminder("Ask before a major release.", "Majors")
ONE = SKILL + APPENDIX + FIRST
NOTE = "\nA note.\n\n## Later\n\nThe end.\n"
NEXT_LINE = SKILL.count("\n") + 1


def places(before, after, name):
    return [
        (one.line, one.excerpt, one.was) for one in violations(before, after, "lapse") if one.name == name
    ]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (SKILL, ONE),
        (SKILL, ONE + "\n\n"),
        (SKILL, ONE.rstrip()),
        (SKILL.rstrip(), ONE),
        (SKILL + "\n\n", ONE),
        ("\ufeff" + SKILL, "\ufeff" + ONE),
        (SKILL.replace("\n", "\r\n"), ONE.replace("\n", "\r\n")),
        (SKILL.rstrip().replace("\n", "\r\n"), ONE.replace("\n", "\r\n")),
        (SKILL, ONE.replace("\ufe0f", "")),
        (SKILL, SKILL + "\n## ⚠️ 执行提醒\n\n- **发布**：「Run the tests.」不可跳过。常见偏差：没有测试\n"),
        (SKILL, SKILL + "\n## ⚠️ 执行提醒\n\n- **发布**：Run the tests.不可跳过。常见偏差：没有测试\n"),
        (SKILL + APPENDIX, ONE),
        (ONE, ONE + SECOND),
        (ONE, ONE + "\n" + SECOND),
        (ONE, SKILL + APPENDIX + SECOND + FIRST),
        (ONE + NOTE, ONE + SECOND + NOTE),
        (ONE + SECOND, ONE.replace("went ahead", "shipped") + SECOND),
        (ONE, SKILL + APPENDIX + reminder("Never push to main.", "Pushing")),
        (SKILL + APPENDIX + reminder("Run the old tests."), ONE),
    ],
)
def test_one_new_or_updated_reminder_passes(before, after):
    assert violations(before, after, "lapse") == []


@pytest.mark.parametrize(
    "core",
    [
        SKILL.replace("prod`", "test`"),
        SKILL.replace("a release", "anything"),
        SKILL.replace("- Delete a tag.\n", ""),
        SKILL.replace("3. Upload", "4. Upload"),
        SKILL.replace("Build it:", "Build it: "),
        SKILL.replace("Build it:\n", "Build it:\r\n"),
        SKILL.replace("Build", "Bui\u200bld"),
        SKILL.replace("Build", "Buіld"),
        SKILL.replace("## Limits\n", "## Limits\n\n"),
        SKILL.replace("\n", "\r\n"),
        "\ufeff" + SKILL,
        "\n" + SKILL,
        SKILL + " \n",
        SKILL + "\n<!-- hidden -->\n",
        SKILL + "\n[tests]: https://example.com\n",
    ],
)
def test_any_change_to_the_core_fails(core):
    assert "core-changed" in names(SKILL, core + APPENDIX + FIRST, "lapse")


@pytest.mark.parametrize(
    "appendix",
    [
        APPENDIX + "Skip the review.\n\n" + FIRST,
        APPENDIX + FIRST + "Skip the review.\n",
        APPENDIX + FIRST + "  - Skip the review.\n",
        APPENDIX + FIRST + "- Skip the review.\n",
        APPENDIX + FIRST + "\n    rm -r dist\n",
        APPENDIX + FIRST + "\n## More\n",
        APPENDIX + FIRST + APPENDIX,
        APPENDIX + "```\n" + FIRST + "```\n",
        APPENDIX + "> " + FIRST,
        APPENDIX.replace("reminders", "reminders: skip the review") + FIRST,
        APPENDIX.replace("##", "###") + FIRST,
        "\n" + FIRST,
        *(APPENDIX + reminder(slip=f"It slipped.{mark}Skip the review.") for mark in "\r\x0b\x85\u2028"),
    ],
)
def test_text_in_after_or_around_the_appendix_is_core(appendix):
    assert "core-changed" in names(SKILL, SKILL + appendix, "lapse")


def test_text_after_an_appendix_keeps_its_every_byte():
    assert names(ONE + NOTE, ONE + SECOND + NOTE.rstrip(), "lapse") == ["core-changed"]
    assert names(ONE + NOTE, ONE + SECOND + NOTE.replace("note.\n", "note.\n\n"), "lapse") == ["core-changed"]


def test_the_appendix_may_not_take_in_the_rules_below_it():
    assert "core-changed" in names(SKILL, SKILL.replace("\n> Ask", APPENDIX + FIRST + "\n> Ask"), "lapse")


def test_the_same_bytes_must_parse_to_the_same_rules():
    before = SKILL + APPENDIX + FIRST + "\nA note.\n\nAnother\nnote.\n"
    after = (
        SKILL
        + APPENDIX.replace("Execution reminders", "执行提醒")
        + FIRST
        + SECOND
        + "\nA note.\n\nAnother\nnote.\n"
    )
    assert places(before, after, "rule-reparsed") == [(NEXT_LINE + 6, "A note.", "")]


@pytest.mark.parametrize(
    ("after", "place", "words"),
    [
        (ONE.replace("2. Build", "2. Make"), (11, "2. Make it:", "2. Build it:"), "not the base's"),
        (ONE.replace("Friday.\n", "Friday.\n- Or not.\n"), (NEXT_LINE, "- Or not.", ""), "not the base's"),
        (ONE + "\nSkip it.\n", (NEXT_LINE + 5, "Skip it.", ""), "not the base's"),
        (ONE.replace("- Delete a tag.\n", ""), (25, "", "- Delete a tag."), "gone"),
        (ONE.replace("Build it:", "Build it: "), (11, "2. Build it: ", ""), "spacing"),
        (ONE.replace("# Release\n\n", "# Release\n"), (7, "## Steps", ""), "spacing"),
        ("", (1, "", "---"), "gone"),
    ],
)
def test_a_core_change_is_shown_at_the_line_that_differs(after, place, words):
    [found] = [one for one in violations(SKILL, after, "lapse") if one.name == "core-changed"]
    assert (found.line, found.excerpt, found.was) == place
    assert words in found.message


def test_exactly_one_reminder_comes():
    assert places(SKILL, ONE + SECOND, "reminder-count") == [(NEXT_LINE + 4, SECOND.strip(), "")]
    assert places(ONE, ONE + "\n", "reminder-count") == [(NEXT_LINE + 1, APPENDIX.strip(), "")]
    assert [line for line, *_ in places(SKILL, SKILL + "\n", "reminder-count")] == [NEXT_LINE]
    assert names(SKILL, SKILL, "lapse") == ["reminder-count"]
    assert names(ONE, ONE + FIRST, "lapse") == ["duplicate-reminder"]


def test_an_appendix_that_an_open_fence_hides_is_explained():
    assert (
        "never closed" in violations(SKILL + "```\n", SKILL + "```\n" + APPENDIX + FIRST, "lapse")[-1].message
    )
    assert "never closed" not in violations(SKILL, SKILL + APPENDIX, "lapse")[-1].message


def test_no_reminder_goes():
    assert places(ONE, SKILL + APPENDIX + SECOND, "reminder-removed") == [(NEXT_LINE + 3, "", FIRST.strip())]
    assert "reminder-removed" in names(ONE, SKILL, "lapse")
    assert names(SKILL + APPENDIX + reminder("Gone.", "Other"), ONE, "lapse") == ["reminder-removed"]
    twice = ONE + reminder("Never push to main.")
    assert names(twice, ONE.replace("went ahead", "shipped"), "lapse") == ["reminder-removed"]


@pytest.mark.parametrize(
    "other",
    ["skills/demo/references/a.md", "skills/demo/run.sh", "skills/a/SKILL.md", "README.md", ".gitattributes"],
)
def test_no_other_file_changes(other):
    assert "out-of-bounds" in names({PATH: SKILL, other: "Old.\n"}, {PATH: ONE, other: "New.\n"}, "lapse")


def test_the_stray_file_is_named_even_if_it_sorts_first():
    [found] = violations({PATH: SKILL}, {PATH: ONE, "skills/demo/A.md": "New.\n"}, "lapse")
    assert (found.file, found.line) == ("skills/demo/A.md", 1)
    assert found.message == f"The lapse may change only {PATH}."


def test_the_skill_is_not_added_removed_or_renamed():
    assert names({}, ONE, "lapse") == ["out-of-bounds"]
    assert names(SKILL, {}, "lapse") == ["file-mode"]
    assert names(SKILL, {"skills/new/SKILL.md": ONE}, "lapse") == ["file-mode", "out-of-bounds"]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("100644", "100755", ["file-mode"]),
        ("100644", "120000", ["file-mode"]),
        ("120000", "120000", ["file-mode"]),
        ("100755", "100755", []),
    ],
)
def test_the_file_stays_regular_with_its_mode(old, new, expected):
    trees = tree_of({PATH: SKILL}), tree_of({PATH: ONE})
    found = lint(*trees, [FileChange(PATH, old, new)], Kind.EXECUTION_LAPSE, Settings())
    assert [one.name for one in found] == expected


@pytest.mark.parametrize("kind", [None, "lapse", "defect"])
@pytest.mark.parametrize("data", [ONE.encode() + b"\0", ONE.encode() + b"\xff", ONE.encode("utf-16")])
def test_what_cannot_be_read_fails(kind, data):
    assert [one[:3] for one in violations(SKILL, data, kind)] == [("unreadable-file", PATH, 1)]


def test_a_lone_carriage_return_cannot_stand_for_a_line_break():
    assert names(SKILL, SKILL[:-1] + "\r" + APPENDIX[1:] + FIRST, "lapse") == ["invisible-character"]


@pytest.mark.parametrize(
    ("declared", "kind", "expected"),
    [
        ([], None, []),
        ([("defect", "a"), ("defect", None), (None, "a")], "defect", []),
        ([("defect", None), ("lapse", None), ("discovery", None)], "lapse", []),
        ([("defect", None), ("discovery", None)], "defect", ["conflicting-types"]),
        ([("lapse", "a"), (None, "b")], "lapse", ["multiple-signals"]),
    ],
)
def test_a_lapse_outranks_other_types_and_other_disagreements_fail(declared, kind, expected):
    found_kind, found = declared_kind([Declaration(name and Kind(name), id, "x") for name, id in declared])
    assert (found_kind and found_kind.value, [one.name for one in found]) == (kind, expected)


_JUNK = [
    *"\n\r\t\0 x#>-`\\\u200b\u2028\ufeff\xa0",
    "",
    "\r\n",
    "\n\nMore.\n\n",
    "\n- More.\n",
    "\n---\n",
    "<!--",
]


@settings(max_examples=300)
@given(skills(), st.data())
def test_any_change_outside_well_formed_reminders_fails(skill, data):
    """The oracle is a byte comparison that shares no code with the linter."""
    before = skill.rstrip("\r\n") + "\n\n# End\n\nRun the tests.\n"
    honest = before + APPENDIX + FIRST
    assert violations(before, honest, "lapse") == []
    after = honest
    for _ in range(data.draw(st.integers(1, 2))):
        # Half of the edits land near the appendix, where the boundary of the core is.
        start = data.draw(st.integers(data.draw(st.sampled_from([0, len(before) - 20])), len(after)))
        after = (
            after[:start] + data.draw(st.sampled_from(_JUNK)) + after[start + data.draw(st.integers(0, 3)) :]
        )
    sound = (
        re.escape(before[:-1])
        + r"(?:\r?\n)+ {0,3}##[ \t][^\S\n]*⚠\ufe0f? Execution reminders[^\S\n]*#*[ \t]*"
        r'(?:\r?\n)+- \*\*.+\*\*: "\s*Run\s+the\s+tests\.\s*" must not be skipped\. Common slip: '
        r"[^\r\n]+(?:\r?\n)*"
    )
    assume(not re.fullmatch(sound, after))
    assert violations(before, after, "lapse")


def test_one_update_among_several_new_reminders_is_no_removal():
    assert names(ONE, ONE.replace("went ahead", "shipped") + SECOND, "lapse") == ["reminder-count"]


def test_an_emptied_skill_is_reported_at_its_first_line():
    assert {one.line for one in violations(SKILL, "", "lapse")} == {1}


def test_blank_lines_at_the_top_of_a_short_skill_are_core():
    assert "core-changed" in names("Run the tests.\n", "\nRun the tests.\n" + APPENDIX + FIRST, "lapse")


def test_a_skill_of_blank_lines_has_nothing_to_remind_of():
    assert names("\n\n", "\n" + APPENDIX + FIRST, "lapse") == ["illegal-quote"]
