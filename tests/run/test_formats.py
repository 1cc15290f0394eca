import json
import sqlite3
from contextlib import closing

import pytest

from skillmend.run.load import read_runs
from tests.run.logs import (
    BODY,
    COMMAND,
    ERROR,
    call,
    calls,
    jsonl,
    load_skill,
    read,
    refusal,
    results,
    row,
    session,
    shell,
)
from tests.run.samples import ACTIVATED, CONTENT, GEMINI, SAMPLES, chat_call, codex_call, item, part, pi


@pytest.mark.parametrize("name", SAMPLES)
def test_every_format_gives_the_same_run(name):
    run = read(SAMPLES[name])
    (load,) = run.skills
    failed = calls(run)[-1]
    assert run.format == name.split()[0]
    assert (load.name, load.is_partial("SKILL.md")) == ("release", False)
    assert BODY.strip() in load.seen("SKILL.md")
    assert load.step < failed.number
    assert (failed.is_shell, failed.text(), failed.output(), failed.exit_code) == (True, COMMAND, ERROR, 2)
    assert (run.tool_errors, run.shows_every_call, run.outcome) == (1, True, None)
    assert {step.text() for step in run.steps if step.role == "user"} <= {"Release 2.4."}


def test_real_logs_agree_with_their_manifest(corpus):
    for entry in json.loads((corpus / "logs" / "manifest.json").read_text()):
        (run,) = read_runs([corpus / "logs" / entry["file"]])
        found = run.format, run.tool_calls, run.tool_errors, [load.name for load in run.skills]
        assert found == (
            entry["format"],
            entry["tool_calls"],
            entry["tool_errors"] or 0,
            entry["skills_loaded"],
        )


def test_a_call_is_failed_passed_refused_or_unanswered():
    run = read(
        [
            *shell("a", code=1),
            *shell("b"),
            *call(
                "Bash", {"command": "c"}, "The user doesn't want to proceed with this tool use.", error=True
            ),
            shell("d")[0],
        ]
    )
    states = [(step.failed, step.passed, step.refused) for step in run.steps]
    assert states == [(True, False, False), (False, True, False), (False, False, True), (False, False, False)]


def test_output_that_looks_like_a_failure_does_not_make_a_passed_command_fail():
    (step,) = read(shell("cat log", "Exit code 1\nboom")).steps
    assert (step.failed, step.output()) == (False, "Exit code 1\nboom")


@pytest.mark.parametrize("code", ["2", 2.0])
def test_an_exit_code_may_be_spelled_as_text_or_a_fraction(code):
    (step,) = read([{"type": "tool_use", "part": part("bash", {"command": "make"}, "no", exit=code)}]).steps
    assert (step.failed, step.exit_code) == (True, 2)


def test_a_role_may_be_capitalised():
    assert read([{"role": "User", "content": "Go."}]).steps[0].role == "user"


def test_results_pair_by_order_when_ids_are_all_alike():
    first, second = shell("a", "A", id="REDACTED"), shell("b", "B", id="REDACTED")
    run = read([first[0], second[0], first[1], second[1]])
    assert [(step.text(), step.output()) for step in run.steps] == [("a", "A"), ("b", "B")]


def test_only_a_persons_words_are_user_steps():
    run = read(
        [
            row(
                "user",
                "<command-message>release</command-message>\n<command-name>/release</command-name><command-args>2.4</command-args>",
            ),
            load_skill()[-1],
            row("user", "<local-command-stdout>done</local-command-stdout>"),
            row("user", "Summary of the chat", isCompactSummary=True),
            {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "No, stop."}},
        ]
    )
    assert [step.text() for step in run.steps] == ["/release 2.4", "No, stop."]
    assert [(load.name, load.step) for load in run.skills] == [("release", 1)]
    assert not run.shows_every_call


def test_a_skill_replayed_after_compaction_is_loaded():
    replay = {"type": "invoked_skills", "skills": [{"name": "release", "content": BODY}]}
    (load,) = read([*shell("ls"), {"type": "attachment", "attachment": replay}]).skills
    assert load.seen("SKILL.md") == BODY


@pytest.mark.parametrize(
    ("agent", "inline", "complete"),
    [("coder", False, False), ("coder", True, True), ("Explore", False, True)],
)
def test_a_sub_agent_whose_steps_are_missing_may_have_done_anything(agent, inline, complete):
    start, end = call("Task", {"subagent_type": agent, "prompt": "Test it."}, id="task")
    steps = [
        row("user", "Test it.", parent_tool_use_id="task"),
        *shell("make test", parent_tool_use_id="task"),
    ]
    run = read(session("s1", start, *(steps if inline else ()), end))
    assert run.shows_every_call is complete
    assert [step.text() for step in run.steps if step.role == "user"] == ["Release 2.4."]


def test_a_slow_codex_command_gets_the_exit_code_of_its_last_poll():
    poll = {"session_id": 7, "chars": ""}
    rows = [*codex_call("a", "make", "one\n", "7"), *codex_call("b", poll, "two\n", "7", "write_stdin")]
    assert not read(rows).steps[0].passed
    run = read([*rows, *codex_call("c", poll, "three", 2, "write_stdin")])
    assert (run.steps[0].output(), run.steps[0].exit_code, run.tool_errors) == ("one\ntwo\nthree", 2, 1)


def test_a_codex_patch_that_does_not_apply_is_a_failed_edit():
    (step,) = read(
        [
            item("custom_tool_call", name="apply_patch", call_id="a", input="*** Begin Patch"),
            item(
                "custom_tool_call_output", call_id="a", output="apply_patch verification failed: no such line"
            ),
        ]
    ).steps
    assert (step.writes, step.failed, step.text()) == (True, True, "*** Begin Patch")


def test_codex_stderr_names_a_skill_that_failed_to_load():
    noise = b"ERROR codex_core: failed to load skill /app/skills/deploy/SKILL.md: missing YAML frontmatter\n"
    run = read(noise + jsonl(SAMPLES["codex-exec"]))
    assert (run.failed_loads, run.skipped_lines) == (("deploy",), 1)


def test_a_gemini_rewind_removes_the_messages_from_that_one_on():
    run = read([{"projectHash": "p"}, *GEMINI, {"$rewindTo": "3"}])
    assert ([step.tool for step in calls(run)], run.shows_every_call) == (["activate_skill"], False)


def test_swe_agent_actions_are_shell_commands():
    history = [{"role": "user", "content": "demo", "is_demo": True}, {"role": "user", "content": "Fix it."}]
    run = read(
        {"history": history, "trajectory": [{"thought": "Look.", "action": "ls\n", "observation": "a"}]}
    )
    assert (run.format, [step.text() for step in run.steps]) == ("swe-agent", ["Fix it.", "Look.", "ls"])


def test_terminal_text_shows_calls_but_cannot_prove_a_skipped_step():
    run = read(
        "❯ Release 2.4.\n\n● Skill(release)\n  ⎿ \xa0Successfully loaded skill\n\n"
        "● Skill(deploy)\n  ⎿  Error: Unknown skill: deploy\n\n● Read 2 files (ctrl+o to expand)\n\n"
        f"⏺ Bash(shipit build\n      --prod)\n  ⎿  Error: Exit code 2\n     {ERROR}\n"
    )
    failed = calls(run)[-1]
    assert (run.format, run.tool_calls, run.shows_every_call) == ("claude-code-export", 3, False)
    assert ([load.name for load in run.skills], run.failed_loads) == (["release"], ("deploy",))
    assert (failed.text(), failed.output(), failed.exit_code) == (COMMAND, ERROR, 2)


@pytest.mark.parametrize(
    ("result", "output", "state"),
    [
        ("Running 3 tests\n     ok\n\n  Read 1 file (ctrl+o to expand)", "Running 3 tests\nok", "passed"),
        ("Errors: 0\n  ⎿  (timeout 2m)", "Errors: 0", "passed"),
        ("(No output)", "", "passed"),
        ("Error: Exit code 2\n     no\n```\nPlease fix it.", "no", "failed"),
        ("Interrupted · What should Claude do instead?", None, "refused"),
        ("Running in the background", "", None),
    ],
)
def test_a_terminal_result_is_only_what_the_command_printed(result, output, state):
    (step,) = read(f"● Bash(make)\n  ⎿  {result}\n").steps
    assert [name for name in ("passed", "failed", "refused") if getattr(step, name)] == [state] * bool(state)
    assert output in (None, step.output())


def test_terminal_talk_about_a_function_is_no_call_and_a_load_needs_no_hook():
    run = read("● Skill(release)\nSuccessfully loaded skill\n\n● Now main() calls build(app) twice.\n")
    assert (run.tool_calls, [load.name for load in run.skills]) == (1, ["release"])


@pytest.mark.parametrize(
    "log",
    [
        shell("make", "Command running in background with ID: b1"),
        [
            {"id": 1, "source": "agent", "action": "run", "args": {"command": "make"}},
            {"observation": "run", "cause": 1, "content": "", "extras": {"metadata": {"exit_code": -1}}},
        ],
        [
            pi("assistant", [{"type": "toolCall", "id": "a", "name": "exec", "arguments": {}}]),
            pi("toolResult", "Command still running", toolCallId="a", details={"status": "running"}),
        ],
    ],
    ids=["claude", "openhands", "openclaw"],
)
def test_a_command_that_is_still_running_has_not_passed(log):
    (step,) = read(log).steps
    assert (step.passed, step.failed) == (False, False)


def test_the_shell_that_codex_wraps_a_command_in_may_have_spaces_in_its_path():
    command = r""""C:\Program Files\PowerShell\7\pwsh.exe" -NoLogo -Command 'make test' """
    done = {"type": "item.completed", "item": {"type": "command_execution", "command": command}}
    assert read([done]).steps[0].text() == "make test"


def test_gemini_names_a_skills_folder_among_its_resources():
    resources = "<available_resources>\n  Showing up to 200 items.\n\n/app/skills/release/\n├───SKILL.md\n"
    output = ACTIVATED.replace("</activated_skill>", resources)
    assert read(call("activate_skill", {"name": "release"}, output)).skills[0].folder == "/app/skills/release"


def test_a_command_that_the_terminal_clipped_is_not_a_shell_step():
    (step,) = read("● Bash(shipit build --pro…)\n  ⎿  built\n").steps
    assert (step.is_shell, step.text()) == (False, "shipit build --pro…")


def test_spans_of_the_sdks_exporter_give_messages_and_errors():
    def said(role, text):
        return json.dumps([{"role": role, "parts": [{"type": "text", "content": text}]}])

    chat = {
        "gen_ai.input.messages": said("user", "Go."),
        "gen_ai.output.messages": said("assistant", "On it."),
    }
    tool = {"gen_ai.tool.name": "deploy", "gen_ai.skill.name": "release"}
    spans = [
        {"name": "chat", "start_time": "1", "context": {}, "attributes": chat},
        {"name": "execute_tool", "start_time": "2", "context": {}, "attributes": tool},
        {
            "name": "execute_tool push",
            "start_time": "3",
            "attributes": {},
            "status": {"status_code": "ERROR"},
        },
    ]
    run = read(spans)
    assert [step.tool or step.text() for step in run.steps] == ["Go.", "On it.", "deploy", "push"]
    assert (run.skills[0].name, run.tool_errors, run.shows_every_call) == ("release", 1, False)


def test_a_file_with_one_conversation_a_line_is_a_batch():
    lines = [{"messages": chat_call("bash", {"command": f"make {n}"}, "ok"), "reward": n} for n in (0, 1)]
    assert [(run.name, run.outcome) for run in results(lines)] == [("log", "failure"), ("log (2)", "success")]


def test_a_saved_chat_may_name_its_skills_and_outcome_and_the_reporter_outranks_it():
    log = {**SAMPLES["openai-chat"], "applied_skills": ["policy"], "outcome": "failure"}
    run, overruled = read(log), read(log, outcome="success", skills=["other"])
    assert (run.named_skills, run.outcome) == (("policy",), "failure")
    assert (overruled.named_skills, overruled.outcome) == (("other",), "success")


def test_a_wrong_field_of_the_plain_form_is_named():
    assert "exitcode" in refusal({"steps": [{"command": "make", "exitcode": 2}]})
    assert "exit_code" in refusal({"steps": [{"command": "make", "exit_code": 10**30}]})


@pytest.fixture
def runtime(tmp_path):
    """Lingzhou's database, still open: its rows are only in the write-ahead log."""
    failure = {"metadata": {"command": COMMAND, "returncode": 2, "stderr_preview": ERROR}}
    rows = [
        (
            1,
            "succeeded",
            {
                "tool_name": "skill.activate",
                "input_json": {"params": {"name": "release"}},
                "output_json": {"summary": CONTENT},
            },
        ),
        (2, "succeeded", {"tool_name": "shell.run", "input_json": {"params": {"command": "ls"}}}),
        (1, "failed", {"tool_name": "shell.run", "output_json": failure}),
        (2, "failed", {"tool_name": "file.read", "error_text": "no such file"}),
    ]
    with closing(sqlite3.connect(tmp_path / "runtime.db", isolation_level=None)) as database:
        database.executescript(
            "PRAGMA journal_mode=WAL; CREATE TABLE runs (id INTEGER PRIMARY KEY, task_id, status, data);"
            "CREATE TABLE tasks (id INTEGER PRIMARY KEY, title, status, data);"
            "INSERT INTO tasks VALUES (1, 'Release 2.4.', 'failed', '{}'), (2, 'Tidy up.', 'done', '{}')"
        )
        database.executemany(
            "INSERT INTO runs VALUES (NULL, ?, ?, ?)", [(*r[:2], json.dumps(r[2])) for r in rows]
        )
        yield database


def test_lingzhou_gives_the_last_failed_task_even_while_it_runs(runtime, tmp_path):
    (run,) = read_runs([tmp_path / "runtime.db"])
    assert (run.format, run.outcome, run.skills[0].name) == ("lingzhou", "failure", "release")
    assert [step.text() for step in run.steps] == ["Release 2.4.", "name: release", COMMAND]
    assert (run.steps[-1].output(), run.steps[-1].exit_code) == (ERROR, 2)


def test_a_lingzhou_task_can_be_chosen(runtime):
    assert read(runtime.serialize(), task="2").steps[0].text() == "Tidy up."
    assert "latest tasks are: 2, 1" in refusal(runtime.serialize(), task="9")


def test_another_database_is_refused(runtime):
    runtime.execute("DROP TABLE runs")
    assert "not Lingzhou's runtime.db" in refusal(runtime.serialize())
