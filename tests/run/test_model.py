import pytest

from skillmend.redact import redact
from skillmend.run.model import excerpt
from tests.run.logs import call, load_skill, read, row, shell

TOKEN = "gh" + "p_" + "Zq7" * 12
KEY = "-----BEGIN " + "PRIVATE KEY-----\n" + ("Zq7Z" * 16 + "\n") * 100 + "-----END " + "PRIVATE KEY-----"


@pytest.mark.parametrize(
    "secret", [TOKEN, "gh" + "s_123_" + "Zq7" * 2000, KEY], ids=["token", "long token", "key"]
)
@pytest.mark.parametrize("padding", [0, 20_000])
def test_a_cut_never_splits_a_secret(secret, padding):
    for offset in range(0, 130, 7):
        near, far = "a " * offset, "b " * padding
        for text in (f"{near}{secret} {far}", f"{far}{secret} {near}"):
            shown = excerpt(text, redact, 300)
            assert "Zq" not in shown
            assert len(shown) <= 300


def test_a_clip_keeps_both_ends_and_says_how_much_is_cut():
    head, mark, tail = excerpt("start " + "x " * 9000 + "end", redact, 100).split("\n")
    assert (head[:5], tail[-3:]) == ("start", "end")
    assert mark == f"[… {18009 - len(head) - len(tail):,} characters cut …]"


def test_colour_codes_cannot_hide_a_secret():
    assert excerpt(f"{TOKEN[:8]}\x1b[0m{TOKEN[8:]}", redact) == "[redacted]"


def test_no_accessor_shows_a_secret():
    secret = f"{TOKEN} ACME-42"
    rows = [
        row("user", secret),
        *load_skill(secret),
        *shell(secret, secret),
        *call(secret, {}),
        *call("Skill", {"skill": secret}),
    ]
    run = read(rows, name=secret, report=secret, redact=[r"ACME-\d+"])
    shown = [run.name, run.report, repr(run), repr(run.steps), repr(run.skills)]
    shown += [f"{step.tool} {step.text()} {step.output()}" for step in run.steps]
    shown += [f"{load.name} {load.folder} {load.seen('SKILL.md')}" for load in run.skills]
    assert [text for text in shown if "Zq7" in text or "ACME" in text] == []
    assert not run.steps[0].contains(TOKEN)


def test_a_quote_is_found_whatever_its_whitespace():
    (step,) = read(shell("make", "no  such\n  target")).steps
    assert (step.contains("such target"), step.contains("such make"), step.contains(" ")) == (
        True,
        False,
        False,
    )


@pytest.mark.parametrize(
    ("arguments", "folder"),
    [
        ({"cmd": "ls"}, ""),
        ({"cmd": "ls", "workdir": "/srv/app/web"}, "/srv/app/web"),
        ({"command": "ls", "cwd": "D:\\app\\web"}, "D:/app/web"),
        ({"input": 'await tools.exec_command({cmd: "ls", workdir: "/srv/web"})'}, "/srv/web"),
        ({"cmd": "ls", "workdir": f"/srv/{TOKEN}"}, redact(f"/srv/{TOKEN}")),
    ],
)
def test_a_shell_call_gives_its_working_folder_redacted(arguments, folder):
    assert read([row("user", "Go."), *call("exec_command", arguments)]).steps[-1].folder == folder
