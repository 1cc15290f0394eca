import pytest

from skillmend.config import Settings
from skillmend.gate import is_large
from skillmend.gate.effect import body_edits
from skillmend.signal import Kind, Signal
from skillmend.tree import Change
from tests.support import tree_of

PATH = "skills/ship/SKILL.md"
SKILL = """\
---
name: ship
---
Run `pack lock`. Never ship on a Friday.

Run `pack build`.

Run `pack send`.

## Never do this

- Delete a tag.
"""
APPENDIX = '\n## ⚠️ Execution reminders\n\n- **A**: "Run `pack send`." must not be skipped. Common slip: b\n'


def effect(after, kind=Kind.SKILL_DEFECT):
    change = Change({PATH: SKILL.encode()}, {PATH: after.encode()}, "")
    return is_large(Signal(kind=kind, skill="ship", folder="skills/ship"), change)


@pytest.mark.parametrize(
    ("after", "why"),
    [
        (SKILL.replace("Run `pack build`.\n\n", ""), "it deletes 1 rule"),
        (SKILL.replace("Friday", "Monday"), "it changes what the skill forbids"),
        (SKILL.replace("Never ship", "Ship"), "it changes what the skill forbids"),
        (SKILL.replace("a tag", "a branch"), "it changes what the skill forbids"),
        (SKILL.replace("Never do this", "Afterwards"), "it changes what the skill forbids"),
        (SKILL.replace("send`.", "send`.\n\n不要跳过检查。"), "it changes what the skill forbids"),
        (SKILL.replace("pack", "crate"), "it changes 3 rules"),
        (SKILL.replace("send`.", "send`." + " again" * 81), "it changes 486 characters"),
        (SKILL.replace("pack lock", "pack freeze"), None),
        (SKILL.replace("send`.", "send`.\n\nIf it does not pass, wait."), None),
    ],
)
def test_an_edit_is_large_by_deletion_prohibition_spread_or_size(after, why):
    assert effect(after) == why


def test_a_lapse_is_never_large():
    assert effect("", Kind.EXECUTION_LAPSE) is None


@pytest.mark.parametrize(
    ("changed", "settings", "files"),
    [
        ({PATH: SKILL.replace("build", "make")}, Settings(), [["SKILL.md"]]),
        ({PATH: SKILL.replace("build", "make")}, Settings(skills="./skills/"), [["SKILL.md"]]),
        ({"skills/ship/references/more.md": "More.\n"}, Settings(), [["references/more.md"]]),
        ({PATH: SKILL.replace("build", "make")}, Settings(skills="other"), []),
        ({PATH: SKILL.replace("build", "make")}, Settings(exclude=("skills/ship",)), []),
        ({PATH: SKILL.replace("name: ship", "name: sail")}, Settings(), []),
        ({PATH: SKILL + APPENDIX}, Settings(), []),
        ({"skills/ship/scripts/go.sh": "true", "README.md": "Hello."}, Settings(), []),
        ({"skills/new/SKILL.md": SKILL}, Settings(), []),
        ({PATH: None}, Settings(), []),
    ],
)
def test_only_the_rules_of_a_lasting_skill_are_body(changed, settings, files):
    edits = body_edits(tree_of({PATH: SKILL}), tree_of({PATH: SKILL, **changed}), changed, settings)
    assert [edit.files for edit in edits] == files
