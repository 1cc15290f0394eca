import pytest

from skillmend.errors import Held
from skillmend.skill.document import parse
from skillmend.skill.quotes import is_legal, widen


def last_rule(markdown):
    return parse(markdown).rules[-1]


@pytest.mark.parametrize(
    ("markdown", "words", "quote"),
    [
        ("Test first. Never push to main. Then rest.", "push to main", "Never push to main."),
        ("Use a tool, e.g. Make, to build. Rest.", "Make", "Use a tool, e.g. Make, to build."),
        ("Run `a. B` now. Rest.", "B", "Run `a. B` now."),
        ("Stop (it is slow. Really) now. Rest.", "Really", "Stop (it is slow. Really) now."),
        ("Never do these: Push. Delete tags.", "Delete tags", "Never do these: Push. Delete tags."),
        ("先跑测试。不要直接推送。然后发布。", "直接推送", "不要直接推送。"),
        ("Never:\n\n- Push to main.", "Push to main", "Never: Push to main."),
        ("**Don't**\n\n- Push\n  - to main", "to main", "**Don't** Push to main"),
        ("Push to main? Never ever. Rest.", "Push to main?", "Push to main? Never ever."),
        ("Do **not**:\n\n- Push.", "Push", "Do **not**: Push."),
        ("Never run:\n\n```\na\n```\n\n```\nrm x\n```", "rm x", "Never run: rm x"),
        ("禁止：\n- 直接推送", "直接推送", "禁止： 直接推送"),
        ("To avoid a timeout:\n\n- Wait.", "Wait", "Wait."),
        ("Things to avoid when shipping:\n\n- Haste.", "Haste", "Things to avoid when shipping: Haste."),
        ("If the tests do not pass:\n\n- Stop.", "Stop", "Stop."),
        ("Never run:\n\n```\nrm -rf x\n```", "rm", "Never run: rm -rf x"),
        ("```\ncd x\nsign a \\\n  --key b\n```", "--key", "sign a \\ --key b"),
        ("```\n# Don't forget:\nmake\n```", "make", "make"),
        ("| a | b |\n|-|-|\n| Go. Now. | no |", "Go.", "| Go. Now. | no |"),
        ("## Don't\n\nNever push.", "push", "Never push."),
        ("## Don't\n\nWhen tidying, never push.", "push", "When tidying, never push."),
        ("## 禁止事项\n\n清理时切勿推送。", "推送", "清理时切勿推送。"),
        ("## Never skip reviews\n\nAsk for one.", "Ask", "Ask for one."),
    ],
)
def test_a_quote_is_widened_until_it_keeps_its_meaning(markdown, words, quote):
    rule = last_rule(markdown)
    assert widen(words, rule) == quote
    assert is_legal(quote, rule)
    assert words == quote or not is_legal(words, rule)


@pytest.mark.parametrize(
    "markdown",
    [
        "## Never\n\n- Push to main.",
        "## What NOT to do\n\n### Git\n\nPush to main.",
        "## 禁止事项\n\n- Push to main.",
        "## Anti-patterns\n\n```\nPush to main.\n```",
        "**Bad:**\n\n```\nPush to main.\n```",
        "<Bad>\n```\nPush to main.\n```",
        "## やってはいけないこと\n\n- Push to main.",
        "| Don't | Do |\n|-|-|\n| Push to main. | Branch. |",
        "```\nPush to main. # wrong\n```",
        "```diff\n-Push to main.\n+Branch.\n```",
        "- ❌ Push to main.",
        "```\n# BAD\nPush to main.\n```",
        "```\n# Wrong:\nPush to main.\n\n# Right:\nOpen a branch.\n```",
    ],
)
def test_a_bad_example_cannot_be_quoted(markdown):
    rule = last_rule(markdown)
    assert not is_legal("Push to main.", rule)
    with pytest.raises(Held, match="bad example"):
        widen("Push to main.", rule)


def test_a_sentence_is_quoted_with_the_one_that_it_leans_on():
    rule = last_rule("Be quick. Check the branch. Otherwise, push. Rest.")
    assert widen("push", rule) == "Check the branch. Otherwise, push."


def test_a_sentence_is_quoted_with_the_one_that_restricts_it():
    assert widen("Push", last_rule("Push it. But only on Fridays. Rest.")) == "Push it. But only on Fridays."


def test_a_condition_before_a_command_does_not_forbid_it():
    assert widen("go", last_rule("先演练，不通过就不要往下走：\n\n```\ngo\n```")) == "go"


def test_a_long_rule_is_quoted_by_the_sentences_that_fit():
    rule = last_rule("Test first. " + "Then do this other long thing. " * 30)
    quote = widen(rule.text, rule)
    assert quote.startswith("Test first.")
    assert 450 < len(quote) <= 500
    assert is_legal(quote, rule)
