import pytest
from msgspec.structs import replace

from skillmend.config import Settings, read_settings
from skillmend.errors import SkillmendError
from skillmend.mend import decide
from skillmend.signal import Add, Anchor, Evidence, Kind, Replace, Signal, id_in_title, stored_signal
from tests.support import skill_of

SIGNAL = Signal(
    kind=Kind.SKILL_DEFECT,
    skill="demo",
    folder="skills/demo",
    rule=Anchor(1, (1, 1), "Run `a --x`."),
    edit=Replace("--x", "--y"),
    evidence=(Evidence(3, "fixes #1, @someone"),),
    runs=("one",),
)


def test_the_id_ignores_wording_and_position_but_not_the_rule():
    moved = Anchor(7, (9, 10), "Run\n`a --x`.")
    assert replace(SIGNAL, rule=moved, edit=Replace("x", "z"), why="other").id == SIGNAL.id
    assert replace(SIGNAL, rule=Anchor(1, (1, 1), "Run `b`.")).id != SIGNAL.id
    assert replace(SIGNAL, kind=Kind.OPTIMIZATION).id != SIGNAL.id


def test_a_discovery_is_known_by_what_it_teaches():
    def discovery(text):
        return replace(SIGNAL, kind=Kind.DISCOVERY, rule=None, edit=Add(text, "Steps")).id

    assert (
        discovery("Use `a --y` on ARM.")
        == discovery("On ARM machines, run `a --y`.")
        != discovery("Use `b`.")
    )


def test_a_commit_stores_the_signal_where_github_will_not_act_on_it():
    assert stored_signal(SIGNAL.commit_message) == SIGNAL
    assert id_in_title(SIGNAL.title) == SIGNAL.id
    assert "#1" not in SIGNAL.commit_message


def test_a_signal_stored_in_format_1_opens():
    stored = (
        "eyJraW5kIjoiZGVmZWN0Iiwic2tpbGwiOiJkZW1vIiwiZm9sZGVyIjoic2tpbGxzL2RlbW8iLCJmaWxlIjoiU0tJTEwubWQi"
        "LCJydWxlIjp7Im51bWJlciI6MSwibGluZXMiOlsxLDFdLCJ0ZXh0IjoiUnVuIGBhIC0teGAuIiwiY29waWVzIjoxfSwiZWRp"
        "dCI6eyJ0eXBlIjoicmVwbGFjZSIsIm9sZCI6Ii0teCIsIm5ldyI6Ii0teSJ9LCJldmlkZW5jZSI6W3sic3RlcCI6MywicXVv"
        "dGUiOiJmaXhlcyAjMSwgQHNvbWVvbmUiLCJzaG93cyI6ImNvbnRleHQifV0sIndoeSI6IiIsImp1ZGdlIjoiIiwicnVucyI6"
        "WyJvbmUiXSwibWF5X2JlX3JhbmRvbSI6ZmFsc2UsImhvbGQiOiIifQ=="
    )
    assert stored_signal(f"Title\n\nSkill-Signal-Data: v1 {stored}\n") == SIGNAL
    assert SIGNAL.id == "9cb7e66c"


def test_a_later_format_asks_for_an_upgrade_and_a_damaged_one_is_not_believed():
    with pytest.raises(SkillmendError, match="Upgrade"):
        stored_signal("Skill-Signal-Data: v2 e30=")
    assert stored_signal("Skill-Signal-Data: v1 e30=") is None


def test_a_defect_that_may_be_random_waits_for_a_different_run():
    tree, unsure = skill_of("Run `a --x`.\n").tree, replace(SIGNAL, may_be_random=True)
    assert "second, different run" in decide(tree, unsure.joined(unsure), Settings()).reason
    assert decide(tree, unsure.joined(replace(unsure, runs=("two",))), Settings()).change


def test_a_signal_whose_rule_has_gone_is_held():
    assert "changed or gone" in decide(skill_of("Run `a --z`.\n").tree, SIGNAL, Settings()).reason


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"langauge = 'zh'", "Did you mean `language`"),
        (b"max-open = 0", ">= 1"),
        (b"redact = ['(']", "bad regular expression"),
        (b"language = ", "line 1|end of document"),
        ("language = 'zh'".encode("utf-16"), "UTF-8"),
    ],
)
def test_bad_settings_name_the_cause(source, message):
    with pytest.raises(SkillmendError, match=message):
        read_settings(source)


def test_settings_saved_on_windows_are_read():
    assert read_settings(b"\xef\xbb\xbflanguage = 'zh'\r\n").language == "zh"
