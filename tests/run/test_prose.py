import pytest

from skillmend.run.load import read_runs
from tests.run.logs import calls

COMMAND = "shipit build --prod"
ERROR = "error: unknown option '--prod'"


def run_of(report):
    (run,) = read_runs([], report=report)
    return run


@pytest.mark.parametrize(
    "report",
    [
        f"It broke.\n\n```\n$ {COMMAND}\n{ERROR}\n```\nPlease fix.",
        f"It broke:\r\n\r\n$ {COMMAND}\r\n{ERROR}\r\n\r\nPlease fix.",
        f"```console\n(venv) ana@laptop:~/app$ {COMMAND}\n\x1b[31m{ERROR}\x1b[0m\n```",
        f"```\nPS C:\\app> {COMMAND}\n{ERROR}\n```",
        f"> $ {COMMAND}\n> {ERROR}",
        f"The agent ran:\n\n```bash\n{COMMAND}\n```\n\nand got:\n\n```\n{ERROR}\n```",
        f"The agent ran:\n\n    {COMMAND}\n\nand got:\n\n    {ERROR}\n",
        f"```sh\n{COMMAND}\n```\n```\n{ERROR}\n```",
        f"```\n{COMMAND}\n{ERROR}\n```",
        f"1. Run it:\n   ```\n   $ {COMMAND}\n   {ERROR}\n   ```",
        f"I ran `{COMMAND}` and got `{ERROR}`.",
        f"I ran `{COMMAND}`. It printed:\n```\n{ERROR}\n```",
        f"I ran `{COMMAND}` and got:\n\n> {ERROR}",
        f'Step 2 says to run `{COMMAND}`, but that fails with "{ERROR}".',
        f"运行 `{COMMAND}` 报错：`{ERROR}`",
    ],
)
def test_a_pasted_command_and_its_error_become_a_failed_step(report):
    run = run_of(report)
    (step,) = calls(run)
    assert (step.is_shell, step.text(), step.failed) == (True, COMMAND, True)
    assert ERROR in step.output()
    assert (run.format, run.shows_every_call) == ("prose", False)


@pytest.mark.parametrize(
    "ending",
    [
        "```\n$ shipit build --production\nbuilt, 0 errors\n```",
        "`shipit build --production` works.",
        "Running `shipit build --production` instead worked.",
        "This works:\n```\nshipit build --production\n```",
        "```\n$ shipit build --production\n$ echo $?\n0\n```",
    ],
)
def test_a_command_that_is_said_to_work_passed(ending):
    first, second = calls(run_of(f"I ran `{COMMAND}` and got `{ERROR}`. \n\n{ending}"))
    assert (first.failed, second.text(), second.passed) == (True, "shipit build --production", True)


@pytest.mark.parametrize(
    "report",
    [
        f"The skill says:\n```bash\n{COMMAND}\n```\nI think it is old.",
        "It should be `shipit build --production`.",
        "Maybe `shipit build --production` works?",
        "The agent never ran `make test`, so the release failed.",
        "The agent skipped `make test` and the build failed.",
        "The `release` skill fails. It costs $ 5 a run.",
        "```python\nprint(1)\n```",
    ],
)
def test_a_command_that_is_only_mentioned_is_not_a_step(report):
    assert calls(run_of(report)) == []


def test_a_command_with_no_stated_result_neither_failed_nor_passed():
    (step,) = calls(run_of("Then I ran `make docs`."))
    assert (step.failed, step.passed) == (False, False)


def test_a_continued_line_and_an_exit_code_are_read():
    (step,) = calls(run_of("$ shipit build \\\n  --prod\nno such flag\nexit code 64"))
    assert (step.text(), step.exit_code) == ("shipit build \\\n  --prod", 64)


def test_output_goes_on_past_blank_lines_until_the_next_sentence():
    (step,) = calls(run_of("$ pytest\n== session ==\n\nFAILED test_tag.py\n\nIt used to pass."))
    assert (step.failed, step.output()) == (True, "== session ==\n\nFAILED test_tag.py")


@pytest.mark.parametrize("row", ['{"error": "denied"}\n', '[{"error": "denied"}, {"a": 1}]\n'])
@pytest.mark.parametrize("count", [1, 20])
def test_a_report_that_holds_json_is_still_prose(row, count):
    (step,) = calls(run_of(f"```\n$ api get\n{row * count}```"))
    assert step.failed


def test_a_report_is_the_same_run_whatever_is_said_around_its_commands():
    pasted = f"```\n$ {COMMAND}\n{ERROR}\n```"
    reports = [
        pasted,
        f"It broke.\n\n{pasted}\n\nAny news?",
        pasted.replace("unknown", "bad"),
        "Slow.",
        "Old.",
    ]
    first, commented, *others = (run_of(report).fingerprint for report in reports)
    assert first == commented
    assert len({first, *others}) == 4
