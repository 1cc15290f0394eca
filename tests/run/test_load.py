import gzip
import json
import subprocess
import sys
import tarfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillmend.run import limits
from skillmend.run.condense import condense
from skillmend.run.formats import decode_text
from skillmend.run.issue import write_body
from skillmend.run.load import Source, Unreadable, read_runs
from tests.run.logs import (
    as_bytes,
    call,
    calls,
    jsonl,
    read,
    refusal,
    results,
    row,
    session,
    shell,
    tarred,
    zipped,
)
from tests.run.samples import ATIF, SAMPLES, STREAM, codex_subagent

UNTIDY = {
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "utf-16": lambda data: data.decode().replace("\n", "\r\n").encode("utf-16"),
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "stderr": lambda data: b"[warn] slow start\n" + data + b"\nnpm notice: update\n",
    "colour": lambda data: b"\n".join(b"\x1b[32m%b\x1b[0m" % line for line in data.split(b"\n")),
    "gz": gzip.compress,
    "zip": lambda data: zipped({"a/run": data, "__MACOSX/a/._run": b"\0\5", "a/.DS_Store": b"\0"}),
    "tgz": lambda data: tarred({"./._run.txt": b"\0\5", "./run.txt": data}),
    "gz in zip": lambda data: zipped({"run.gz": gzip.compress(data)}),
}


def folder_of(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(as_bytes(content))
    return root


@pytest.fixture(params=["folder", "zip", "tgz"])
def batch(request, tmp_path):
    def read_all(files):
        if request.param == "folder":
            return list(read_runs([folder_of(tmp_path, files)]))
        return results(zipped(files) if request.param == "zip" else tarred(files))

    return read_all


@pytest.mark.parametrize("change", UNTIDY)
@pytest.mark.parametrize("name", ["claude-code-session", "claude-code-action", "codex-rollout", "atif"])
def test_an_untidy_file_reads_as_the_clean_one(name, change):
    clean, untidy = read(SAMPLES[name]), read(UNTIDY[change](as_bytes(SAMPLES[name])))
    assert (untidy.format, untidy.fingerprint) == (clean.format, clean.fingerprint)
    assert condense(untidy, 9000) == condense(clean, 9000)
    assert untidy.skipped_lines == (2 if change == "stderr" else 0)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_report_reads_in_the_encoding_it_was_saved_in(encoding):
    text = "发布的时候出错了，技能里面写的命令已经不能用了。\n\n$ shipit build\n错误：没有这个选项。"
    assert read(text.encode(encoding)).steps[0].text() == text


@pytest.mark.parametrize(("old", "new"), [("\n", "  \n"), (" ", "\xa0"), ("\n", "\r")])
@pytest.mark.parametrize(
    "text", [SAMPLES["gemini-cli-markdown"], write_body([read(session())])], ids=["chat", "packed"]
)
def test_copied_text_reads_whatever_became_of_its_spaces(text, old, new):
    assert condense(read(text.replace(old, new)), 9000) == condense(read(text), 9000)


@pytest.mark.parametrize("name", ["claude-code-session", "claude-code-action", "codex-rollout", "atif"])
def test_json_saved_in_a_legacy_code_page_is_refused_rather_than_garbled(name):
    assert "not in UTF-8" in refusal(as_bytes(SAMPLES[name]).decode().encode("cp1252"))


@pytest.mark.parametrize("name", ["claude-code-session", "atif"])
def test_stderr_in_a_legacy_code_page_is_only_skipped(name):
    run = read(as_bytes(SAMPLES[name]) + "\nmise à jour\n".encode("cp1252"))
    assert (run.skipped_lines, run.fingerprint) == (1, read(SAMPLES[name]).fingerprint)


@pytest.mark.parametrize("data", [b"", b"\n", b" \t\r\n", b"\xef\xbb\xbf", "\r\n".encode("utf-16")])
def test_a_blank_report_beside_a_log_is_no_report(data):
    assert read(session(), report=decode_text(data)).report.strip() == ""


def test_a_pretty_printed_log_reads_as_its_lines_do():
    assert (
        read("\n".join(json.dumps(each, indent=2) for each in session())).fingerprint
        == read(session()).fingerprint
    )


def test_a_cut_line_is_counted_and_leaves_a_gap_only_in_the_middle():
    data, cut = jsonl(session()), b'{"type": "assistant", "mess'
    at_end, in_middle = read(data + cut), read(data + cut + b"\n" + jsonl(shell("ls")))
    assert (at_end.skipped_lines, at_end.shows_every_call) == (1, True)
    assert (in_middle.skipped_lines, in_middle.shows_every_call) == (1, False)


def test_half_a_surrogate_pair_or_nan_does_not_lose_its_row():
    rows = [each | {"cost": float("nan")} for each in shell("make \ud83d", "cut \ud83d", 1)]
    run = read("\n".join(map(json.dumps, rows)))
    assert (run.skipped_lines, run.steps[0].text(), run.steps[0].output()) == (0, "make ?", "cut ?")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \n", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        (bytes(range(256)) * 4, "binary"),
        (b'{"name": "app", "version": 1}', "not in a log format"),
        (b"[]", "starts as JSON"),
        (as_bytes(ATIF)[:-40], "cut short"),
        (b"<!DOCTYPE html><p>Sign in</p>", "web page"),
        (jsonl(STREAM[:1]), "no messages or tool calls"),
        (gzip.compress(jsonl(session()))[:-20], "damaged"),
        (zipped({"a": "b"})[:-10], "damaged"),
        (zipped({}), "no run in it"),
        (b'{"a":' * 100_000, "nesting"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_run_is_refused_with_its_cause(data, cause):
    assert cause in refusal(data)


def test_a_missing_file_and_a_missing_report_are_unreadable(tmp_path):
    (missing,), (nothing,) = read_runs([tmp_path / "absent.jsonl"]), read_runs([])
    assert "absent.jsonl: The file cannot be read (No such file" in str(missing.error)
    assert "no run to read" in str(nothing.error)


def test_one_bad_file_does_not_stop_a_batch_and_other_files_are_passed_over(batch):
    found = batch(
        {
            "a.jsonl": session("a"),
            "b.jsonl": "oops",
            "c.log": session("c"),
            "README.md": "$ make\nerror: x",
            "p.png": b"\0",
        }
    )
    assert [isinstance(each, Unreadable) for each in found] == [False, True, False]


def test_each_trial_is_one_run_with_its_own_outcome(batch):
    failures = {"results": {"tests": [{"name": "test_tag", "status": "failed", "message": "no tag"}]}}
    failed, passed = batch(
        {
            "job/config.json": {"trials": 2},
            "job/t1/agent/claude-code.txt": STREAM,
            "job/t1/agent/command-0/stdout.txt": STREAM,
            "job/t1/agent/sessions/s1.jsonl": session(),
            "job/t1/agent/trajectory.json": ATIF | {"session_id": "converted"},
            "job/t1/artifacts/answer.json": {"a": 1},
            "job/t1/verifier/reward.txt": "0.5\n",
            "job/t1/verifier/ctrf.json": failures,
            "job/t2/agent/trajectory.json": ATIF | {"session_id": "s2"},
            "job/t2/result.json": {"verifier_result": {"rewards": {"reward": 1.0}}},
        }
    )
    assert (failed.format, failed.outcome, failed.verifier) == (
        "claude-code-session",
        "failure",
        "FAILED test_tag: no tag",
    )
    assert (passed.format, passed.outcome) == ("atif", "success")


def test_a_log_finds_the_reward_beside_it(tmp_path):
    folder_of(tmp_path, {"agent/trajectory.json": ATIF, "verifier/reward.json": {"accuracy": 0}})
    (run,) = read_runs([tmp_path / "agent" / "trajectory.json"])
    (attached,) = read_runs([Source("run.json", as_bytes(ATIF)), Source("reward.txt", b"1")])
    assert (run.outcome, attached.outcome) == ("failure", "success")


def test_a_log_may_be_called_result_json_and_a_reward_may_say_nothing(tmp_path):
    folder_of(tmp_path, {"result.json": ATIF, "reward.txt": "0", "reward.json": {"a": 1, "b": 0}})
    (run,) = read_runs([tmp_path / "result.json"])
    assert (run.format, run.outcome) == ("atif", "failure")


def test_one_run_stored_several_ways_counts_once_and_another_session_counts():
    logs = [session(), STREAM, ATIF, gzip.compress(jsonl(session())), session("s2")]
    assert [run.name for run in read_runs(Source(str(n), as_bytes(log)) for n, log in enumerate(logs))] == [
        "0",
        "4",
    ]


def test_runs_that_differ_only_in_what_happened_are_two():
    assert (
        read(session("s", *shell("make", "a", 1))).fingerprint
        != read(session("s", *shell("make", "b", 1))).fingerprint
    )


SUBAGENT = [row("user", "Test it.", isSidechain=True), *shell("make test", isSidechain=True)]
PARENT = session("s1", *call("Task", {"prompt": "Test it."}), *shell("git push"))


def test_a_sub_agents_steps_join_their_session_at_the_call_that_started_it(batch):
    (run,) = batch({"p/s1.jsonl": PARENT, "p/s1/subagents/agent-1.jsonl": SUBAGENT})
    assert [step.text() for step in calls(run)][2:] == ["prompt: Test it.", "make test", "git push"]
    assert run.shows_every_call


def test_a_session_file_brings_its_sub_agents_and_a_sub_agent_reads_alone(tmp_path):
    folder_of(tmp_path, {"s1.jsonl": PARENT, "s1/subagents/agent-1.jsonl": SUBAGENT})
    (joined,), (alone,) = read_runs([tmp_path / "s1.jsonl"]), read_runs([tmp_path / "s1"])
    assert (joined.tool_calls, [step.text() for step in alone.steps]) == (5, ["Test it.", "make test"])


def test_an_older_sub_agent_file_beside_its_session_joins_it(tmp_path):
    stranger = [each | {"sessionId": "s2"} for each in SUBAGENT]
    folder_of(tmp_path, {"s1.jsonl": PARENT, "agent-1.jsonl": SUBAGENT, "agent-2.jsonl": stranger})
    (run,) = read_runs([tmp_path / "s1.jsonl"])
    assert run.tool_calls == 5


def test_codex_sub_agents_join_their_parents_at_any_depth(batch):
    (run,) = batch(
        {
            "a.jsonl": codex_subagent("s3", "s2", "make lint"),
            "b.jsonl": codex_subagent("s2", "s1", "make test"),
            "c.jsonl": SAMPLES["codex-rollout"],
        }
    )
    assert [step.text() for step in calls(run)[-2:]] == ["make test", "make lint"]


def test_a_batch_is_read_only_as_it_is_consumed(tmp_path):
    runs = read_runs([folder_of(tmp_path, {"a.jsonl": session("a"), "b.jsonl": session("b")})])
    next(runs)
    (tmp_path / "b.jsonl").unlink()
    assert isinstance(next(runs), Unreadable)


def test_links_in_a_folder_are_not_followed(tmp_path):
    folder_of(tmp_path, {"private.jsonl": session("private"), "runs/a.jsonl": session()})
    (tmp_path / "runs" / "b.jsonl").symlink_to(tmp_path / "private.jsonl")
    assert [run.name for run in read_runs([tmp_path / "runs"])] == ["a.jsonl"]


@pytest.mark.parametrize(
    ("limit", "value", "data"),
    [
        ("FILE_BYTES", 500, jsonl(session())),
        ("FILE_BYTES", 500, gzip.compress(b"a" * 600)),
        ("FILE_BYTES", 500, zipped({"a.txt": "a" * 600, "b.txt": "b"})),
        ("FILE_BYTES", 500, tarred({"a": "a" * 600})),
        ("DOCUMENT_BYTES", 500, as_bytes(ATIF)),
        ("TEXT_BYTES", 5, b"It failed."),
        ("TEXT_LINES", 2, b"$ a\n$ b\n$ c"),
        ("PASTED_COMMANDS", 2, b"$ a\n$ b\n$ c"),
        ("JSON_VALUES", 50, b'{"a": [' + b"[]," * 30 + b"[]]}"),
        ("JSON_VALUES", 50, b'{\n"a": [' + b"{},\n" * 30 + b"{}]}"),
        ("JSON_VALUES", 900, jsonl([*session(), {"a": [[]] * 500}])),
        (
            "JSON_VALUES",
            50,
            jsonl([{"role": "user", "content": [[]] * 15}] * 2).replace(b"\n", b" " * 1100 + b"\n"),
        ),
        ("CODE_SPANS", 2, b"`a` `b` `c`"),
        ("STEPS", 3, jsonl(session())),
        ("LINES", 3, jsonl(session())),
        ("UNPACKED_BYTES", 500, zipped({"a": "a" * 300, "b": "b" * 300})),
        ("UNPACKED_BYTES", 500, zipped({"a.zip": zipped({"a": "a" * 450})})),
        ("MEMBERS", 2, zipped(dict.fromkeys("abc", ""))),
        ("MEMBERS", 2, tarred(dict.fromkeys("abc", ""))),
        ("ARCHIVE_DEPTH", 1, zipped({"a.gz": gzip.compress(b"a")})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_input_past_a_limit_is_refused(monkeypatch, limit, value, data):
    monkeypatch.setattr(limits, limit, value)
    assert "past the limit" in refusal(data)


def test_a_tar_header_that_claims_gigabytes_is_refused_unread():
    header = tarfile.TarInfo("a")
    header.type, header.size = tarfile.XHDTYPE, 2**32
    assert "A header in the archive" in refusal(gzip.compress(header.tobuf(tarfile.USTAR_FORMAT)))


def test_reading_a_log_imports_no_other_reader_or_archive_code(tmp_path):
    script = (
        "import sys, pathlib; before = set(sys.modules); from skillmend.run.load import read_runs;"
        "list(read_runs([pathlib.Path(sys.argv[1])])); print(*set(sys.modules) - before)"
    )
    log = folder_of(tmp_path, {"a": session()}) / "a"
    loaded = subprocess.run(
        [sys.executable, "-c", script, log], capture_output=True, text=True
    ).stdout.split()
    assert [name for name in loaded if ".formats." in name] == ["skillmend.run.formats.claude"]
    assert not {"tarfile", "sqlite3", "chardet", "hashlib"} & set(loaded)


def assert_reads_or_refuses(data):
    found = results(data)
    assert found
    for run in found:
        if not isinstance(run, Unreadable):
            assert len(condense(run, 500)) <= 500
            assert read(write_body([run])).fingerprint == run.fingerprint


ODD_VALUES = st.sampled_from(
    [None, True, -1, 10**30, 1.5, "", "\ud83d", "{", [], [None], [[1]], {}, {"type": []}]
)


def replace_a_value(value, draw):
    if not isinstance(value, dict | list) or not value or draw(st.integers(0, 5)) == 5:
        return draw(ODD_VALUES)
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    copy = value.copy()
    copy[key] = replace_a_value(value[key], draw)
    return copy


@settings(max_examples=300)
@given(st.sampled_from([log for log in SAMPLES.values() if not isinstance(log, str)]), st.data())
def test_no_odd_field_gives_a_traceback(log, data):
    assert_reads_or_refuses(json.dumps(replace_a_value(log, data.draw)))


FILES = [
    *map(as_bytes, SAMPLES.values()),
    zipped({"a": ATIF}),
    tarred({"a": ATIF}),
    write_body([read(session())]).encode(),
]


@settings(max_examples=200)
@given(st.sampled_from(FILES), st.integers(0, 2000), st.integers(0, 30), st.binary(max_size=4))
def test_no_damaged_file_gives_a_traceback(data, start, length, inserted):
    start %= len(data)
    assert_reads_or_refuses(data[:start] + inserted + data[start + length :])
