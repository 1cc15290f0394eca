"""The editor's promises, on generated and on real skills. The checks compare bytes, and parse nothing."""

import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillmend.config import Settings
from skillmend.errors import Held
from skillmend.feedback import write_feedback
from skillmend.mend import mend
from skillmend.signal import Delete, Insert, Kind, Remind, Replace, Signal
from skillmend.tree import Overlay
from tests.markdown import skills
from tests.skills import PATH, finding_for
from tests.support import skill_of

ADDED_APPENDIX = re.compile(
    r"(?:\r?\n){0,2}## ⚠️ [^\r\n]+\r?\n\r?\n- \*\*a task\*\*[^\r\n]+(?:\r?\n)?".encode()
)
some = settings(max_examples=80)


def signal_for(rule, edit, kind=Kind.SKILL_DEFECT):
    kind = Kind.EXECUTION_LAPSE if isinstance(edit, Remind) else kind
    return Signal(kind=kind, skill="demo", folder="skills/demo", rule=rule.anchor, edit=edit)


def applied(skill, signal):
    change = mend(skill.tree, signal, Settings())
    with pytest.raises(Held):
        mend(Overlay(skill.tree, change.files), signal, Settings())
    return change.files[PATH]


def assert_reminds(skill, rule):
    before = skill.read("SKILL.md")
    after = applied(skill, signal_for(rule, Remind(rule.text, "a task", "It was left out.")))
    assert after.startswith(before)
    assert ADDED_APPENDIX.fullmatch(after[len(before) :])


def words(data):
    return re.findall(rb"w\d+w|NEW", data)


@st.composite
def skills_and_rules(draw):
    skill = skill_of(draw(skills()))
    rule = draw(st.sampled_from(skill.main.rules))
    return skill, rule, re.search(r"w\d+w", rule.text)[0]


@some
@given(skills_and_rules())
def test_a_reminder_leaves_every_byte_in_place(drawn):
    assert_reminds(*drawn[:2])


@some
@given(skills_and_rules())
def test_a_fix_changes_only_its_words(drawn):
    skill, rule, word = drawn
    after = applied(skill, signal_for(rule, Replace(word, "NEW")))
    assert after == skill.read("SKILL.md").replace(word.encode(), b"NEW")


@some
@given(skills_and_rules(), st.sampled_from(["before", "after"]))
def test_an_inserted_step_only_adds_and_keeps_the_line_endings(drawn, side):
    skill, rule, _ = drawn
    before, after = skill.read("SKILL.md"), applied(skill, signal_for(rule, Insert("NEW", side)))
    assert [word for word in words(after) if word != b"NEW"] == words(before)
    assert after.count(b"NEW") == 1
    assert after.count(b"\r\n") == (after.count(b"\n") if b"\r" in before else 0)
    assert after.endswith(b"\n") == before.endswith(b"\n")


@some
@given(skills_and_rules())
def test_a_deletion_takes_only_its_rule(drawn):
    skill, rule, _ = drawn
    try:
        after = applied(skill, signal_for(rule, Delete()))
    except Held as held:
        # Without the block between them, two lists or quotes can run together.
        assert re.search("nested|parse", str(held))  # noqa: PT017
        return
    gone = set(words(skill.read("SKILL.md"))) - set(words(after))
    own = set(words(rule.text.encode()))
    assert own <= gone
    assert gone == own or "```" in skill.main.source or "~~~" in skill.main.source


@some
@given(skills_and_rules(), st.sampled_from(["en", "zh"]), st.data())
def test_feedback_lines_round_trip(drawn, language, data):
    skill, rule, word = drawn
    new = data.draw(st.sampled_from(["it's 'a' → b", "x' -> 'y", "新：内容"]))
    signal = data.draw(
        st.sampled_from(
            [
                signal_for(rule, Replace(word, new)),
                signal_for(rule, Replace(word, new), Kind.OPTIMIZATION),
                signal_for(rule, Remind(rule.text, "it's late", new)),
                signal_for(rule, Insert(new, "after")),
            ]
        )
    )
    again = finding_for(skill.main.source, write_feedback(signal, language))
    assert again.signal.id == signal.id
    assert again.change.files == mend(skill.tree, signal, Settings()).files


def test_real_skills_keep_their_bytes(corpus):
    """A sample; `python -m bench.reminders` tries every rule."""
    chance, done = random.Random(1), 0
    paths = sorted((corpus / "skills").rglob("SKILL.md"))
    for path in paths:
        skill = skill_of(path.read_bytes())
        rule = chance.choice(skill.main.rules)
        word = max(re.findall("[A-Za-z一-鿿]+", rule.text), key=len, default="")
        try:
            assert_reminds(skill, rule)
            after = applied(skill, signal_for(rule, Replace(word, "ZEBRA"), Kind.OPTIMIZATION))
        except Held:
            continue
        done += 1
        assert after.replace(b"ZEBRA", word.encode()) == path.read_bytes()
    assert done > 0.75 * len(paths)
