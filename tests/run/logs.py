"""Small logs for tests, and ways to read them."""

import io
import json
import tarfile
import zipfile

from skillmend.run.load import Source, Unreadable, read_runs

BODY = "# Release\n\n1. Run `make test`.\n2. Build with `shipit build --prod`.\n"
SKILL = f"---\nname: release\ndescription: Cut a release.\n---\n{BODY}"
FOLDER = "/srv/app/.claude/skills/release"
COMMAND = "shipit build --prod"
ERROR = "unknown option '--prod' (café)"


def jsonl(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows).encode()


def as_bytes(log):
    if isinstance(log, bytes | str):
        return log.encode() if isinstance(log, str) else log
    return jsonl(log) if isinstance(log, list) else json.dumps(log, indent=1, ensure_ascii=False).encode()


def results(log, name="log", **options):
    return list(read_runs([Source(name, as_bytes(log))], **options))


def read(log, name="log", **options):
    (run,) = results(log, name, **options)
    assert not isinstance(run, Unreadable), run.error
    return run


def refusal(log, name="log", **options):
    (result,) = results(log, name, **options)
    assert isinstance(result, Unreadable)
    return str(result.error)


def calls(run):
    return [step for step in run.steps if step.role == "tool"]


def row(role, content, **extra):
    return {"type": role, "sessionId": "s1", "message": {"role": role, "content": content}, **extra}


def call(tool, arguments, output="ok", error=False, id="t", **extra):
    return [
        row("assistant", [{"type": "tool_use", "id": id, "name": tool, "input": arguments}], **extra),
        row(
            "user",
            [{"type": "tool_result", "tool_use_id": id, "content": output, "is_error": error}],
            **extra,
        ),
    ]


def shell(command, output="ok", code=0, **extra):
    return call(
        "Bash", {"command": command}, f"Exit code {code}\n{output}" if code else output, bool(code), **extra
    )


def load_skill(body=BODY, **extra):
    return [
        *call("Skill", {"skill": "tools:release"}, "Launching skill: release", **extra),
        row(
            "user",
            [{"type": "text", "text": f"Base directory for this skill: {FOLDER}\n\n{body}"}],
            isMeta=True,
            **extra,
        ),
    ]


def session(id="s1", *more):
    rows = [
        row("user", "Release 2.4."),
        *load_skill(),
        *shell(COMMAND, ERROR, 2),
        *more,
        row("assistant", "It failed."),
    ]
    return [each | {"sessionId": id} for each in rows]


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return buffer.getvalue()


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(as_bytes(content))
            archive.addfile(info, io.BytesIO(as_bytes(content)))
    return buffer.getvalue()
