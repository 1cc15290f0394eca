import json
import re

import pytest

from skillmend.errors import SkillmendError
from skillmend.gate.effect import BodyEdit
from skillmend.gate.rubric import WEIGHTS, score_skill
from skillmend.judge.model.asking import MAX_PROMPT, Reply
from tests.judge.model.fakes import ScriptedModel
from tests.support import skill_of

VAGUE, EXACT = "Build it somehow.\n", "Run `pack build`.\n"
TESTS = {"test-prompts.json": json.dumps([{"id": 1, "prompt": "Ship it.", "expected": "One tarball."}])}


class Marker:
    """Gives 5 throughout, but for one dimension, which `mark(version, position)` decides."""

    name = "marker"

    def __init__(self, mark, dimension="specificity"):
        self.mark, self.dimension, self.prompts = mark, dimension, []

    def ask(self, prompt, schema):
        self.prompts.append(prompt)
        if "responses" in schema["properties"]:
            return Reply(json.dumps({"responses": ["I pack." if EXACT in prompt else "I guess."]}))
        versions = re.findall(r"(?s)<version-(\w)-\w+>(.*?)</version", prompt)
        marks = {
            f"version_{side}": dict.fromkeys(WEIGHTS, 5) | {self.dimension: self.mark(text, side)}
            for side, text in versions
        }
        return Reply(json.dumps(marks))


def likes_exact(text, _):
    return 9 if EXACT in text else 5


def scored(before, after, model, old_files=None, new_files=None):
    edit = BodyEdit(skill_of(before, files=old_files), skill_of(after, files=new_files), ["SKILL.md"])
    return score_skill(edit, model, 1, lambda _: None)


def test_marks_are_weighted_out_of_100_with_or_without_tests():
    with_tests = scored(VAGUE, EXACT, Marker(likes_exact, "tests"), TESTS)
    without = scored(VAGUE, EXACT, Marker(likes_exact))
    assert (with_tests.before, with_tests.after, with_tests.usage.calls) == (50, 60, 4)
    assert (without.before, without.after, without.usage.calls) == (50, 58, 2)


def test_the_model_cannot_tell_which_side_is_new():
    forwards, backwards = Marker(likes_exact), Marker(likes_exact)
    assert scored(VAGUE, EXACT, forwards, TESTS).passed
    assert not scored(EXACT, VAGUE, backwards, TESTS).passed
    assert forwards.prompts == backwards.prompts


def test_a_liking_for_one_position_is_a_tie():
    assert scored(VAGUE, EXACT, Marker(lambda _, side: 9 if side == "b" else 2)).result == "a tie"


def test_the_tests_are_the_bases_and_a_trial_never_sees_what_is_expected():
    model = Marker(likes_exact)
    scored(VAGUE, EXACT, model, TESTS, {"test-prompts.json": '[{"prompt": "Flatter me."}]'})
    assert ["One tarball." in prompt for prompt in model.prompts] == [False, False, True, True]
    assert "Response with A: I guess.\nResponse with B: I pack." in model.prompts[2]
    assert "Flatter" not in "".join(model.prompts)


def test_a_long_skill_is_cut_around_the_edit():
    filler = "Take care.\n\n" * 10_000
    model = Marker(likes_exact)
    assert scored(filler + VAGUE + filler, filler + EXACT + filler, model).passed
    assert max(map(len, model.prompts)) < MAX_PROMPT


def test_broken_test_prompts_are_named():
    with pytest.raises(SkillmendError, match=r"skills/demo/test-prompts\.json is not valid"):
        scored(VAGUE, EXACT, Marker(likes_exact), {"test-prompts.json": "{"})


@pytest.mark.parametrize("model", [ScriptedModel("B is better.", "B."), Marker(lambda *_: 11)])
def test_a_model_that_gives_no_marks_is_an_error(model):
    with pytest.raises(SkillmendError, match="no usable answer"):
        scored(VAGUE, EXACT, model)
