import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillmend.judge.builtin.calls import calls_in
from skillmend.judge.builtin.instructions import instructions
from skillmend.judge.builtin.match import template
from skillmend.judge.case import Applied
from skillmend.judge.shell import parse
from tests.judge.builtin.runs import Scenario, bad, ok
from tests.support import skill_of


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("put <file name> --to=<目录>/x", [("put", "<file name>", "--to", "<目录>/x")]),
        ("A=1 put 'a b' 2>&1 | trim", [("A=1", "put", "a b"), ("trim",)]),
        ("put <<EOF\nwipe all\nEOF\nsend", [("put",), ("send",)]),
        ('for f in *; do time put "$f"; done # send', [("put", "$f")]),
        ("(cd x && put \\\n  -a)", [("cd", "x"), ("put", "-a")]),
        ("put <in >out", [("put",)]),
    ],
)
def test_shell_text_becomes_words(script, words):
    assert [command.words for command in parse(script)] == words


def test_only_a_chain_passes_a_failure_on():
    assert [it.text for it in parse("a; b | c && d || e && f") if it.decisive] == ["e", "f"]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(alphabet="ab -=<>|&;$(){}[]'\"\\\n#名é", max_size=40))
def test_any_text_parses_to_commands_that_are_verbatim_in_it(script):
    assert all(
        command.text in script and len(command.words) == len(command.spans) for command in parse(script)
    )


@pytest.mark.parametrize(
    ("step", "results"),
    [
        (bad("put a && send b && close", "send: error: no route"), ["passed", "failed"]),
        (bad("cd x && put a", "boom"), ["passed", "failed"]),
        (bad("put a && send b", "boom"), ["unclear", "unclear"]),
        (ok("put a | trim", "put: error: no room"), ["failed", "passed"]),
        (ok("put a | trim", "Fix error handling\n0 failed"), ["passed", "passed"]),
    ],
)
def test_a_failure_goes_to_the_command_that_it_belongs_to(step, results):
    run = Scenario("Text.", [step]).case().run
    assert [call.result for call in calls_in(run.steps[-1])] == results


@pytest.mark.parametrize(
    ("markdown", "stances"),
    [
        ("1. Run `put all`.", ["required"]),
        ("1. If it is late, run `put all`.", ["optional"]),
        ("1. （可选）运行 `put all`。", ["optional"]),
        ("1. Put it. It matters after `wipe all`.", ["optional"]),
        ("## Troubleshooting\n\n```sh\nput all\n```", ["optional"]),
        ("```sh\nput all\nsend all  # only on Fridays\n```", ["required", "optional"]),
        ("Always run `put all`.", ["required"]),
        ("Never run `wipe all`; use `put all`.", ["forbidden", "optional"]),
        ("禁止使用 `--wipe`。", ["forbidden"]),
        ("Never:\n\n- run `wipe all`", ["forbidden"]),
        ("Never skip `put all`.", ["optional"]),
        ("Do not run `send all` before noon.", ["optional"]),
        ("1. Try it, and do not go on if it fails:\n\n   ```sh\n   put all\n   ```", ["optional"]),
        ("`wipe all` must never be used.", ["forbidden"]),
        ("`put all` must not fail.", ["required"]),
        ("别用 `--wipe`。", ["forbidden"]),
        ("`--wipe` 一律不能用。", ["forbidden"]),
        ("To tidy up, run `wipe all`.", ["optional"]),
        ("Always run `put all` after you edit `data/`.", ["optional"]),
        ("## 发布前\n\n- 确认一下：`put all`", ["required"]),
        ("1. Put it. You should see:\n\n   ```\n   wrote 3 files\n   ```", ["optional"]),
        ("1. Write to `VERSION` and `docs/a.md`.", []),
        ("```python\nprint all\n```", []),
    ],
)
def test_a_rule_requires_allows_or_forbids_its_commands(markdown, stances):
    skill = skill_of(f"# Title\n\n{markdown}\n")
    assert [it.stance for it in instructions((Applied(skill, (skill.main,), None),))] == stances


def test_a_word_with_many_placeholders_is_refused_without_backtracking():
    assert template("<a> " * 40 + "end").fullmatch("x " * 200) is None
    assert template("<a>-<b>.tgz").fullmatch("app-1-2.tgz").groups() == ("app", "1-2")
