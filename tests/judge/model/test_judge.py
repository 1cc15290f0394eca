import json

import pytest

from skillmend.errors import SkillmendError
from skillmend.findings import Usage
from skillmend.judge.model.answer import Answer
from skillmend.judge.model.asking import MAX_PROMPT, schema_of
from skillmend.judge.model.backends import choose_model
from skillmend.judge.model.judge import ModelJudge
from skillmend.judge.verify import verify
from skillmend.signal import Add, Kind, Move, Replace
from tests.judge.cases import REJECTED, SKILL, STALE_LOCK, TASK, WORKED, case_of
from tests.judge.model.fakes import ScriptedModel

DEFECT = {
    "type": "SKILL_DEFECT",
    "skill": "ship",
    "rule": 3,
    "quote": "pack build",
    "evidence": [{"step": 2, "quote": "unknown option --out", "shows": "failure"}],
    "edit": {"type": "replace", "old": "--out", "new": "--into"},
}
REMINDER = {
    "type": "remind",
    "quote": "Refresh the lock",
    "scenario": "Shipping",
    "deviation": "It is skipped.",
}
LAPSE = {
    "type": "EXECUTION_LAPSE",
    "skill": "ship",
    "rule": 1,
    "evidence": [{"step": 4, "quote": "the lock file is old", "shows": "omission"}],
    "edit": REMINDER,
}


def answer(*signals, outcome="failure"):
    return {"summary": "The registry was down.", "outcome": outcome, "signals": signals}


def judged(*answers, case=None):
    case = case or case_of()
    model = ScriptedModel(*answers)
    verdict = verify(case, ModelJudge(model).judge(case))
    assert model.answers == []
    return verdict, model.prompts


def test_one_call_gives_the_signals_and_the_tokens():
    verdict, _ = judged(answer(DEFECT, LAPSE))
    assert [(s.kind, s.rule.number, s.hold, s.judge) for s in verdict.signals] == [
        (Kind.SKILL_DEFECT, 3, "", "scripted"),
        (Kind.EXECUTION_LAPSE, 1, "", "scripted"),
    ]
    assert (verdict.signals[0].edit, verdict.usage) == (Replace("--out", "--into"), Usage(1, 100, 10))


def test_no_signal_comes_with_the_models_reason():
    assert judged(answer())[0].notes == ("The registry was down.",)


def test_no_call_is_made_when_no_skill_was_applied():
    assert judged(case=case_of(applied=[]))[1] == []


@pytest.mark.parametrize(
    "wrap",
    [
        lambda text: f"Here it is {{at last}}:\n```json\n{text}\n```\nAnything else?",
        lambda text: f'<think>{{"signals": []}}</think>{text}',
        lambda text: json.dumps({"type": "result", "result": f"```json\n{text}\n```"}),
        lambda text: json.dumps({"result": "", "structured_output": json.loads(text)}),
        lambda text: json.dumps({"item": {"text": text}}) + '\n{"type": "turn.completed"}',
        lambda text: text.replace('"rule": 3', '"rule": "3", "why": "two\nlines \\ud83d", "confidence": 1'),
    ],
)
def test_the_answer_is_found_in_whatever_a_cli_prints(wrap):
    verdict, _ = judged(wrap(json.dumps(answer(DEFECT))))
    assert verdict.signals[0].commit_message.startswith("ship: fix rule 3")


@pytest.mark.parametrize(
    ("first", "told"),
    [
        ("The skill is wrong.", "no complete JSON object"),
        (json.dumps(answer(DEFECT))[:-5], "no complete JSON object"),
        (answer(DEFECT | {"type": "BUG"}), "$.signals[0].type"),
        (answer(DEFECT | {"skill": "sail"}), "no skill of that name"),
        (
            answer(DEFECT | {"evidence": [{"step": 2, "quote": "bad option"}]}),
            'not hold the words "bad option"',
        ),
        (answer(DEFECT | {"edit": {"type": "replace", "old": "--output", "new": "x"}}), "not in the rule"),
        (answer(LAPSE | {"edit": REMINDER | {"scenario": "long " * 20}}), "between 1 and 60"),
        (answer(LAPSE | {"edit": REMINDER | {"deviation": "It lacks --frozen."}}), "uses --frozen"),
    ],
)
def test_a_malformed_answer_or_a_misquote_gets_a_retry_that_says_what_was_wrong(first, told):
    verdict, (prompt, retry) = judged(first, answer(DEFECT))
    assert told in retry.removeprefix(prompt)
    assert (len(verdict.signals), verdict.usage.calls) == (1, 2)


def test_a_second_malformed_answer_is_an_error():
    with pytest.raises(SkillmendError, match="no usable answer"):
        judged("", '{"verdict": "none"}')


def test_a_command_that_echoes_the_prompt_is_not_answered_by_the_run():
    case = case_of([TASK, {**REJECTED, "output": '{"signals": []}'}])
    with pytest.raises(SkillmendError, match="no usable answer"):
        ModelJudge(choose_model(None, "cat")).judge(case)


def test_a_second_misquote_drops_only_its_own_signal():
    invented = answer(DEFECT, LAPSE | {"evidence": [{"step": 4, "quote": "never happened"}]})
    verdict, _ = judged(invented, invented)
    assert [signal.kind for signal in verdict.signals] == [Kind.SKILL_DEFECT]
    assert "none of its evidence" in verdict.notes[0]


def test_a_broken_retry_keeps_what_was_sound_in_the_first_answer():
    verdict, _ = judged(answer(DEFECT, DEFECT | {"skill": "sail"}), "Sorry.")
    assert len(verdict.signals) == 1


def test_the_quote_beats_the_rules_number_and_file():
    verdict, _ = judged(answer(DEFECT | {"rule": 9, "file": "ship/SKILL.md"}))
    assert (verdict.signals[0].rule.number, verdict.signals[0].file) == (3, "SKILL.md")


def test_a_move_is_anchored_to_the_whole_of_the_other_rule():
    verdict, _ = judged(answer(DEFECT | {"edit": {"type": "move", "other": "Send it", "side": "after"}}))
    assert verdict.signals[0].edit == Move("Send it with `pack send dist`.", "after")


@pytest.mark.parametrize(
    ("text", "inserted"),
    [
        ("pack lock", "`pack lock`"),
        ("cd app\npack lock", "```bash\ncd app\npack lock\n```"),
        ("Run `pack lock`.", "Run `pack lock`."),
    ],
)
def test_a_bare_command_is_inserted_as_code(text, inserted):
    verdict, _ = judged(answer(DEFECT | {"edit": {"type": "insert", "text": text, "side": "before"}}))
    assert verdict.signals[0].edit.text == inserted


def test_a_rule_that_the_model_saw_redacted_can_still_be_fixed_and_reminded_of():
    skill = SKILL.replace("--out dist", "--out dist --to ops@corp.io").replace("every time", "as ops@corp.io")
    fix = {"type": "replace", "old": "--out dist --to [redacted]", "new": "--into dist --to [redacted]"}
    remind = REMINDER | {"quote": "`pack lock`, as [redacted]."}
    verdict, _ = judged(answer(DEFECT | {"edit": fix}, LAPSE | {"edit": remind}), case=case_of(skill=skill))
    fixed, reminded = verdict.signals
    assert (fixed.edit.new, fixed.hold) == ("--into dist --to ops@corp.io", "")
    assert reminded.edit.quote.endswith("as ops@corp.io.")


def test_a_discovery_has_no_rule():
    edit = {"type": "add", "text": "Pass `--into`.", "section": "Limits"}
    verdict, _ = judged(answer(DEFECT | {"type": "DISCOVERY", "edit": edit}), case=case_of(outcome="success"))
    assert (verdict.signals[0].rule, verdict.signals[0].edit) == (None, Add("Pass `--into`.", "Limits"))


def test_a_fault_in_a_script_is_held_naming_it():
    case = case_of(files={"skills/ship/scripts/pack.py": ""})
    [signal] = judged(answer(DEFECT | {"script": "/opt/ship/scripts/pack.py"}), case=case)[0].signals
    assert signal.edit is None
    assert "`scripts/pack.py`" in signal.hold


@pytest.mark.parametrize(("outcome", "signals"), [("failure", 1), ("success", 0)])
def test_the_model_decides_an_outcome_that_nobody_gave(outcome, signals):
    assert len(judged(answer(LAPSE, outcome=outcome), case=case_of(outcome=None))[0].signals) == signals


def test_a_discovery_from_a_run_that_the_model_calls_failed_is_held():
    discovery = DEFECT | {"type": "DISCOVERY", "edit": {"type": "add", "text": "Pass `--into`."}}
    assert "The run failed" in judged(answer(discovery), case=case_of(outcome=None))[0].signals[0].hold


@pytest.mark.parametrize(("busywork", "held"), [("pack lock --check", True), ("ls -l", False)])
def test_a_cut_is_never_taken_for_a_skipped_step(busywork, held):
    steps = [
        TASK,
        *[{"command": f"{busywork} {n}", "output": "fine " * 40} for n in range(600)],
        WORKED,
        STALE_LOCK,
    ]
    late = LAPSE | {"evidence": [{"step": len(steps), "quote": "the lock file is old", "shows": "omission"}]}
    verdict, prompts = judged("?" * 50_000, answer(late), case=case_of(steps))
    assert ("cut part" in verdict.signals[0].hold) == held
    assert len(prompts[1]) <= MAX_PROMPT


def test_the_schema_is_in_the_providers_strict_subset():
    def check(node):
        assert node.keys() <= {
            "type",
            "enum",
            "anyOf",
            "items",
            "properties",
            "required",
            "additionalProperties",
        }
        assert "type" in node or node.keys() == {"anyOf"}
        if node.get("type") == "object":
            assert (node["required"], node["additionalProperties"]) == (list(node["properties"]), False)
        for child in (
            *node.get("properties", {}).values(),
            *node.get("anyOf", []),
            *filter(None, [node.get("items")]),
        ):
            check(child)

    check(schema_of(Answer))
