import pytest

from skillmend.skill.document import parse
from tests.skills import APPENDIX, SKILL, reminder


def test_rules_are_leaf_blocks_with_lines_and_headings():
    assert [(rule.number, rule.kind, rule.lines, rule.headings[-1]) for rule in parse(SKILL).rules] == [
        (1, "paragraph", (10, 10), "Steps"),
        (2, "paragraph", (11, 11), "Steps"),
        (3, "code", (13, 17), "Steps"),
        (4, "paragraph", (19, 19), "Steps"),
        (5, "paragraph", (23, 23), "Limits"),
        (6, "paragraph", (25, 25), "Limits"),
        (7, "paragraph", (26, 26), "Limits"),
        (8, "row", (30, 30), "Limits"),
        (9, "paragraph", (32, 32), "Limits"),
        (10, "paragraph", (36, 36), "Common mistakes"),
    ]


@pytest.mark.parametrize("saved", [SKILL.replace("\n", "\r\n"), "\ufeff" + SKILL, SKILL.rstrip()])
def test_line_endings_and_marks_change_no_rule(saved):
    assert [rule.anchor for rule in parse(saved).rules] == [rule.anchor for rule in parse(SKILL).rules]


def test_reminders_are_not_rules_and_other_appendix_text_is():
    document = parse(SKILL + APPENDIX + reminder() + "- A stray note.\n")
    assert [one.quote for one in document.reminders] == ["Run the tests."]
    assert [rule.text for rule in document.rules[10:]] == ["A stray note."]


@pytest.mark.parametrize(
    "look_alike",
    [
        "```markdown\n## ⚠️ 执行提醒\n```\n",
        "> ## ⚠️ 执行提醒\n",
        "## 执行提醒（写法）\n",
        "### ⚠️ Execution reminders\n",
    ],
)
def test_only_a_real_heading_opens_the_appendix(look_alike):
    document = parse(f"Run the tests.\n\n{look_alike}\n{reminder()}")
    assert (document.appendices, document.reminders) == ([], [])


@pytest.mark.parametrize("quote", ["「先跑测试。」", "先跑测试。"])
def test_corner_brackets_are_optional(quote):
    document = parse(f"先跑测试。\n\n## ⚠️ 执行提醒\n\n- **发布**：{quote}不可跳过。常见偏差：直接发布\n")
    assert [one[:3] for one in document.reminders] == [("发布", "先跑测试。", "直接发布")]


def test_a_tag_above_a_fence_does_not_swallow_it():
    rules = parse("<Good>\n```\ncode\n\nmore\n```\n</Good>\n").rules
    assert [rule.kind for rule in rules] == ["paragraph", "code", "paragraph"]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Run the tests.", "en"),
        ("发布前先运行 `make test`。", "zh"),
        ("リリース前にテストを実行する。", "en"),
    ],
)
def test_language_follows_the_prose(text, language):
    assert parse(text).language == language
