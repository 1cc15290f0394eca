import pytest

from skillmend.errors import SkillmendError
from skillmend.feedback import write_feedback
from skillmend.signal import Kind, Replace, Signal
from tests.skills import SKILL, evolved, finding_for
from tests.support import skill_of


@pytest.mark.parametrize(
    "line",
    [
        "修正: 第4条 '--env' → --target",
        "修正：第 4 条 ‘--env’->--target",
        'Fix: rule 4 "--env" -> --target',
    ],
)
def test_both_languages_and_their_punctuation_are_read(line):
    assert evolved(SKILL, line) == SKILL.replace("--env", "--target")


def test_the_split_whose_quote_is_in_a_rule_wins():
    finding = finding_for("Map 'a' → 'b' first.\n", "fix: rule 1 'Map 'a' → 'b'' → Map 'a' → 'c'")
    assert finding.signal.edit == Replace("Map 'a' → 'b'", "Map 'a' → 'c'")


def test_an_optimization_names_a_file_that_is_not_the_skills_own():
    files = {"references/api.md": "Call it.\n"}
    signal = finding_for(SKILL, "optimize: rule 1 → Call once.", files, file="references/api.md").signal
    assert finding_for(SKILL, write_feedback(signal, "zh"), files).signal == signal


def test_an_optimization_is_written_as_the_editor_makes_it():
    rule = skill_of("Use pnpm or npm.\n").main.rules[0]
    edit = Replace("npm", "bun")
    signal = Signal(kind=Kind.OPTIMIZATION, skill="demo", folder="skills/demo", rule=rule.anchor, edit=edit)
    assert write_feedback(signal, "en") == "optimize: rule 1 → Use pnpm or bun."


def test_a_line_with_its_blank_left_in_is_refused():
    rule = skill_of(SKILL).main.rules[2]
    signal = Signal(kind=Kind.SKILL_DEFECT, skill="demo", folder="skills/demo", rule=rule.anchor)
    with pytest.raises(SkillmendError, match="fill this in"):
        finding_for(SKILL, write_feedback(signal, "en"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("make it better", "not a feedback line"),
        ("fix: rule 4 `--env` → x", "punctuation: fix: rule N 'OLD' → NEW$"),
        ("add:", "not a feedback line"),
        ("fix: rule 1 'absent' → x", "No rule of demo has the words 'absent'"),
        ("fix: rule 1 'load' → x", "No rule of demo has the words 'load'"),
        ("fix: rule 1 'major' → (delete)", "but in rule 9"),
        ("add: \udcff", "not valid UTF-8"),
        ("fix: rule 1 'prod' → live", "but in rules 3, 4"),
        ("optimize: rule 99 → x", "no rule 99"),
        ("optimize: rule 1 (../other/SKILL.md) → x", "not a Markdown file of demo"),
    ],
)
def test_a_bad_line_names_the_cause(line, cause):
    with pytest.raises(SkillmendError, match=cause):
        finding_for(SKILL, line)
