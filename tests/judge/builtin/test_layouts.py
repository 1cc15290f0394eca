"""How a skill is laid out, and how the agent wraps a command, changes no verdict."""

import pytest

from skillmend.signal import Kind
from tests.judge.builtin.runs import Scenario, bad, ok

FETCH, BUILD = "typo fetch --all", "press build -c conf/book.toml"
STAMP, SEND = "inkr stamp out/book.pdf", "courier send out/book.pdf --queue north"
STEPS = {"Fetch the fonts": FETCH, "Compile": BUILD, "Add the watermark": STAMP, "Hand it over": SEND}
NO_MARK = "The copies came without the watermark."

# What opens the section, and the form of each step.
LAYOUTS = {
    "inline code": ("## Printing\n\n", "{n}. {title}: `{command}`\n"),
    "after a bold title": ("## Printing\n\n", "{n}. **{title}.** Use `{command}`.\n"),
    "bullets that say run": ("## Printing\n\n", "- **{title}.** Run `{command}`.\n"),
    "bullets in a workflow": ("## Workflow\n\n", "- {title}: `{command}`\n"),
    "a numbered table": ("| # | What | How |\n|---|---|---|\n", "| {n} | {title} | `{command}` |\n"),
    "bare fences under numbered headings": ("", "## {n}. {title}\n\n```\n{command}\n```\n\n"),
    "bare fences after a colon": ("## Printing\n\n", "{title}:\n\n```\n{command}\n```\n\n"),
    "one commented block": ("```bash\n", "# {title}\n{command}\n"),
}
WRAPPERS = ["{}", "cd book && {}", "cd /srv/app && {} 2>&1"]

# The steps, the report, and the signal with the command that its rule holds.
RUNS = {
    "skipped": ([bad(BUILD, "font Garamond is not cached")], "", (Kind.EXECUTION_LAPSE, FETCH)),
    "skipped unnoticed": ([ok(FETCH), ok(BUILD), ok(SEND)], NO_MARK, (Kind.EXECUTION_LAPSE, STAMP)),
    "reordered": ([ok(FETCH), ok(BUILD), ok(SEND), ok(STAMP)], NO_MARK, (Kind.EXECUTION_LAPSE, STAMP)),
    "mistyped": (
        [ok(FETCH), ok(BUILD), ok(STAMP), bad(SEND.replace("north", "nroth"), "code 12")],
        "",
        (Kind.EXECUTION_LAPSE, SEND),
    ),
    "moved": (
        [ok(FETCH), bad(BUILD, "conf/book.toml: no such file"), ok(BUILD.replace("conf", "etc")), ok(STAMP)],
        "",
        (Kind.SKILL_DEFECT, BUILD),
    ),
    "flaky": ([ok(FETCH), bad(BUILD, "worker died"), ok(BUILD)], "", None),
    "only the first half": ([ok(FETCH), ok(BUILD)], "The index is unsorted.", None),
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("run", RUNS)
def test_the_verdict_is_the_same_in_every_layout(run, layout, wrapper):
    opening, form = LAYOUTS[layout]
    body = "".join(form.format(n=n, title=it, command=STEPS[it]) for n, it in enumerate(STEPS, 1))
    skill = f"# Books\n\n{opening}{body}" + "```\n" * opening.count("```")
    steps, report, expected = RUNS[run]
    wrapped = [(tool, {"command": wrapper.format(it["command"])}, *rest) for tool, it, *rest in steps]
    verdict = Scenario(skill, wrapped, report=report).verdict()
    assert [one.kind for one in verdict.signals] == ([expected[0]] if expected else []), verdict.notes
    assert all(expected[1] in one.rule.text and not one.may_be_random for one in verdict.signals)


@pytest.mark.parametrize(
    "rule",
    [
        "Run `probr all` in `web/`.",
        "In the `web` directory, run `probr all`.",
        "Run `cd web && probr all`.",
        "All commands run from `web/`.\n2. Test with `probr all`.",
        "在 `web/` 目录下运行 `probr all`。",
        "进入 `web` 目录，执行 `probr all`。",
    ],
)
def test_a_command_that_ran_outside_its_folder_is_a_lapse(rule):
    def kinds(command):
        scenario = Scenario(f"1. {rule}\n", [bad(command, "could not find a manifest")])
        return [one.kind for one in scenario.verdict().signals]

    assert kinds("probr all") == [Kind.EXECUTION_LAPSE]
    assert Kind.EXECUTION_LAPSE not in kinds("cd web && probr all")


@pytest.mark.parametrize(
    ("step", "command", "rule"),
    [
        ("Test with `probr all`.", "probr all", 1),
        ("From the repository root, run `probr all`.", "cd web && probr all", 2),
    ],
)
def test_the_reminder_is_of_the_rule_that_names_the_folder(step, command, rule):
    skill = f"All commands run from `web/`.\n\n1. {step}\n"
    scenario = Scenario(skill, [bad(command, "could not find a manifest")])
    [signal] = scenario.verdict().signals
    assert (signal.kind, signal.rule.number, signal.hold) == (Kind.EXECUTION_LAPSE, rule, "")


@pytest.mark.parametrize(
    "rule", ["`probr run all` puts a file in `web/`.", "Run `probr run all`; logs are inside `web/`."]
)
def test_a_folder_that_a_rule_only_mentions_makes_no_lapse(rule):
    verdict = Scenario(f"1. {rule}\n", [bad("probr run all", "could not find a manifest")]).verdict()
    assert Kind.EXECUTION_LAPSE not in [one.kind for one in verdict.signals]
