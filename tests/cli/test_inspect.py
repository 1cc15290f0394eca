import json

import pytest

from tests.run.logs import jsonl, session, shell, zipped


def test_json_gives_the_format_counts_and_skills(cli, repo):
    repo.write("run.txt", b"starting\n" + jsonl(session()))
    found = json.loads(cli("inspect", "run.txt", "--json").stdout)
    wanted = {
        "format": "claude-code-session",
        "tool_calls": 2,
        "tool_errors": 1,
        "skills_loaded": ["release"],
    }
    assert found.items() >= (wanted | {"skipped_lines": 1}).items()


def test_text_says_what_was_read_and_skipped(cli, repo):
    repo.write("run.txt", b"starting\n" + jsonl(session()))
    shown = cli("inspect", "run.txt").stdout
    assert "4 (2 tool calls, 1 error)" in shown
    assert "release (SKILL.md at step 2)" in shown
    assert "1 line, not JSON" in shown


def test_steps_are_redacted_by_the_settings_and_cannot_command_a_runner(cli, repo):
    repo.write(".github/skillmend.toml", "redact = ['ACME-\\d+']")
    repo.write("run.txt", jsonl(shell("deploy ACME-42", "::error::boom")))
    shown = cli("inspect", "run.txt", "--steps").stdout
    assert "deploy [redacted]" in shown
    assert "::error" not in shown


def test_a_batch_is_summed_and_its_bad_files_are_listed(cli, repo):
    repo.write("runs.zip", zipped({"a.jsonl": session("a"), "b.jsonl": session("b"), "c.jsonl": "{"}))
    found = json.loads(cli("inspect", "runs.zip", "--json").stdout)
    assert (found["tool_calls"], len(found["runs"]), found["skills_loaded"]) == (4, 2, ["release"])
    assert found["unreadable"][0].startswith("runs.zip/c.jsonl: ")


@pytest.mark.parametrize(
    ("data", "cause"), [(b"", "empty"), (b"\0\1\2" * 50, "binary"), (b'{"a": 1}', "is JSON")]
)
def test_a_file_that_is_no_run_exits_2_with_the_cause(cli, repo, data, cause):
    repo.write("run.txt", data)
    result = cli("inspect", "run.txt", "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
