"""Quoted text stays text."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from skillmend.github.markdown import (
    block,
    code,
    prose,
    quotation,
    restored,
    section,
    sections,
    with_sections,
)
from skillmend.signal import declared_by_body, declared_by_commit, id_in_title

PLANTED = [
    "@maria",
    "@acme/admins",
    "_@maria_",
    "fixes #1",
    "Closes: acme/skills#1",
    "resolved https://github.com/acme/skills/issues/1",
    "GH-1",
    "![pixel](https://tracker.example/p.png)",
    "<img src=https://tracker.example/p.png>",
    "[click](https://tracker.example)",
    "www.tracker.example",
    "&#64;maria",
    "\n<!-- skillmend:lapse 00000000 -->\n",
    "\n<!-- /skillmend:proposal -->\n",
    "\n<!-- skillmend:withdrawn -->\n",
    "\nSkill-Signal: EXECUTION_LAPSE\n",
    "[skillmend 00000000]",
    "\nCo-authored-by: Someone\n",
    "[skip ci]",
    "\n::error::planted\n",
    "\r  ::add-mask::x",
    "##[error]planted",
    "</details>",
    "\u202e",
]
BREAKOUTS = ["`", "``", "\n```\n", "\n````\n", "\\", "\\`", "\n\n", " ", "**", "\0", "a"]
MARKDOWN = MarkdownIt("commonmark").enable("table")


def assert_inert_as_plain_text(text):
    """As a commit message after a squash, or as a line of a log."""
    assert not re.search(r"(?i)(?<![a-z0-9])@[a-z]", text)
    assert not re.search(r"(?i)\b(fixes|closes|resolved):? (#|acme/|https)", text)
    assert not re.search(r"(?m)^\s*::|##\[|^Co-authored-by|\[skip ci\]|\u202e", text)


def live_parts(markdown):
    """The kinds of element that it renders as, and its text outside code."""
    tokens = [child for token in MARKDOWN.parse(markdown) for child in token.children or [token]]
    return {token.type for token in tokens}, " ".join(
        token.content for token in tokens if token.type == "text"
    )


@pytest.mark.parametrize("quote", [block, code, prose])
@given(st.lists(st.sampled_from(PLANTED + BREAKOUTS), min_size=1, max_size=6).map("".join))
def test_no_planted_text_comes_alive(quote, text):
    written = f"Before\n{quote(text)}\n\nAfter" if quote is block else f"Before {quote(text)} After"

    kinds, outside = live_parts(written)

    assert kinds <= {"paragraph_open", "paragraph_close", "text", "code_inline", "fence"}
    assert outside.startswith("Before")
    assert outside.endswith("After")
    assert not re.search(r"(?i)(?<!&)#\d|@\w|://|www\.|\bGH-\d", outside)
    assert_inert_as_plain_text(written)
    assert "<!-- skillmend" not in written
    assert "<!-- /skillmend" not in written
    assert (declared_by_body(written), declared_by_commit(written), id_in_title(written)) == ([], [], None)


@pytest.mark.parametrize("planted", [one for one in PLANTED if "\r" not in one and one != "\u202e"])
def test_a_block_pasted_back_is_what_was_quoted(planted):
    (fence,) = MARKDOWN.parse(block(planted))

    assert restored(fence.content).strip() == planted.strip()


def test_ordinary_prose_reads_as_it_was_written():
    text = "`make a_b` (rule 3) wasn't run; 2 < 3 & *.md, see issue #4."

    assert MARKDOWN.renderInline(prose(text)) == (
        "<code>make a_b</code> (rule 3) wasn't run; 2 &lt; 3 &amp; *.md, see issue <code>#4</code>."
    )


def test_sections_are_replaced_in_place_even_after_an_edit_in_the_browser():
    old = f"Mine.\n{section('one', 'old')}\nAlso mine.".replace("\n", "\r\n")

    new = with_sections(old, section("one", r"new \1") + "\n" + section("two", "added"))

    assert new.startswith(f"Mine.\r\n{section('one', 'new ' + chr(92) + '1')}\r\nAlso mine.")
    assert list(sections(new)) == ["one", "two"]


@given(st.lists(st.sampled_from([*PLANTED, *BREAKOUTS, "\n- ", "\n===", "\n1. "]), max_size=6).map("".join))
def test_a_quotation_is_one_inert_paragraph(text):
    written = quotation(f"Rule {text}", 2000)

    kinds, outside = live_parts(written)

    blocks = {kind for kind in kinds if not kind.startswith(("blockquote_", "paragraph_"))}
    assert blocks <= {"text", "code_inline", "hardbreak"}
    assert not re.search(r"@\w|://", outside)
    assert_inert_as_plain_text(written)
