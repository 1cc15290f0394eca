"""Runs that look like proof, though the skill is right or its rule is not to blame."""

import pytest

from skillmend.signal import Kind
from tests.judge.builtin.runs import Scenario, bad, ok, user, write


def steps(*commands):
    return "# Site\n\n" + "".join(f"{at}. Run `{it}`.\n" for at, it in enumerate(commands, 1))


def won(skill, *calls, **options):
    return Scenario(skill, list(calls), outcome="success", **options)


def lost(skill, *calls, **options):
    return Scenario(skill, list(calls), **options)


def mended(command, error, *between, old, new, **options):
    """The skill's one command fails, and passes with `new` for `old`."""
    return won(steps(command), bad(command, error), *between, ok(command.replace(old, new)), **options)


BUILD = "sitr build --minify --config conf/site.toml"
NO_FLAG = "sitr: unknown option --minify"
NO_FILE = "sitr: conf/site.toml: no such file"
DROP = {"old": " --minify", "new": ""}
SNIPPET = '# Plots\n\n```python\nframe.plot(kind="bar", stacked=True)\ntotal = frame["amount"].sum()\n```\n'
PLOT = "runpy - <<EOF\nframe.plot(kind='bar', stacked=True)\nEOF"
NO_KEYWORD = "TypeError: plot() got an unexpected keyword argument 'stacked'"
QUERY = "# Orders\n\n```sql\nSELECT id, total FROM orders;\n```\n"
PAGES = "Pages go in `pages/<name>.md`.\n\n1. Run `sitr build`.\n"
PORT = steps("shopd serve", "fetchr localhost:9100/m")
NO_ANSWER = bad("fetchr localhost:9100/m", "connection refused", 7)
ANSWER = ok("fetchr localhost:9110/m")
WAIT = "sitr push --timeout 60"
LATE = bad(WAIT, "error: timed out")

RIGHT_SKILLS = {
    "an old tool, as the report says": mended(
        BUILD, NO_FLAG, **DROP, report="I have an old version of sitr."
    ),
    "an old tool, as the user says later": won(
        steps(BUILD), bad(BUILD, NO_FLAG), user("That's my ancient sitr."), ok(BUILD.replace(" --minify", ""))
    ),
    "an old tool, as its version shows": mended(
        BUILD, NO_FLAG, ok("sitr --version", "sitr 1.2 (update available: 4.0)"), **DROP
    ),
    "a tool older than the skill asks for": won(
        f"Needs sitr 4.0 or later.\n\n1. Run `{BUILD}`.\n",
        bad(BUILD, NO_FLAG),
        ok("sitr --version", "sitr 1.2"),
        ok(BUILD.replace(" --minify", "")),
    ),
    "a plugin that the skipped install brings": won(
        steps("getpkg install", BUILD), bad(BUILD, NO_FLAG), ok(BUILD.replace(" --minify", ""))
    ),
    "a refused flag, and an upgrade before the variant": won(
        steps(BUILD),
        bad(BUILD, NO_FLAG),
        ok("getpkg install sitr@next", "installed"),
        ok(BUILD.replace("--minify", "--small")),
    ),
    "a task that the agent renamed itself": won(
        steps("pkgr run lint"),
        ok("sed -i 's/lint/vet/' pkgr.json", ""),
        bad("pkgr run lint", 'Missing script: "lint"'),
        ok("pkgr run vet"),
    ),
    "a task that the agent then added": won(
        steps("pkgr run lint"),
        bad("pkgr run lint", 'Missing script: "lint"'),
        write("pkgr.json"),
        ok("pkgr run vet"),
    ),
    "a task that another folder lacks": won(
        steps("pkgr run lint"),
        ok("cd docs", ""),
        bad("pkgr run lint", 'Missing script: "lint"'),
        ok("pkgr run spell"),
    ),
    "a missing task, and on with the work": won(
        steps("pkgr run lint"), bad("pkgr run lint", 'Missing script: "lint"'), ok("pkgr run build")
    ),
    "a mistake in a file that the command names": mended(
        BUILD, "conf/site.toml:3: invalid value for title", old="site.toml", new="demo.toml"
    ),
    "a file with a fault, left out": mended(
        BUILD, "conf/site.toml: unknown option titel", old=" --config conf/site.toml", new=""
    ),
    "a check that the agent turned off": mended(
        "vetr src --strict",
        "error: a.c:3: deprecated call (an error under --strict)",
        old=" --strict",
        new="",
    ),
    "a flag that clashes with the agent's own": won(
        steps(BUILD),
        bad(f"{BUILD} --watch", "--minify is not supported in this mode"),
        ok(f"{BUILD} --watch".replace(" --minify", "")),
    ),
    "a flag that this input does not support": won(
        steps("convr --alpha <image>"),
        bad("convr --alpha a.jpg", "--alpha is not supported for JPEG input"),
        ok("convr a.jpg"),
    ),
    "a flag that this input requires": won(
        steps("convr open <file>"),
        bad("convr open a.pdf", "a.pdf is a scan, so the option --ocr is required"),
        ok("convr open a.pdf --ocr"),
    ),
    "a flag that the error offers for this input": won(
        steps("convr load <file>"),
        bad("convr load a.csv", "error: bad byte 0xe9; try --encoding latin1"),
        ok("convr load a.csv --encoding latin1"),
    ),
    "a flag that names the user's own account": mended(
        "sitr push", "error: the option --profile is required", old="push", new="push --profile=ann"
    ),
    "a flag whose value the agent chose": mended(
        "sitr push",
        "error: the option --message is required",
        old="push",
        new="push --message 'Fix the footer'",
    ),
    "a value that the user changed": won(
        steps("sitr export --format pdf"),
        bad("sitr export --format pdf", "format pdf is not supported for video"),
        user("Then make it a web page."),
        ok("sitr export --format html"),
    ),
    "another destination": mended(
        "sitr push --branch main", "error: main is not a valid target while frozen", old="main", new="hotfix"
    ),
    "a file that the agent had moved": won(
        steps(BUILD),
        ok("mv conf/site.toml etc/site.toml", ""),
        bad(BUILD, NO_FILE),
        ok(BUILD.replace("conf/", "etc/")),
    ),
    "a file that the agent wrote elsewhere": won(
        steps(BUILD), write("etc/site.toml"), bad(BUILD, NO_FILE), ok(BUILD.replace("conf/", "etc/"))
    ),
    "a template in place of a missing file": mended(BUILD, NO_FILE, old="site.toml", new="site.toml.example"),
    "another file in place of a missing one": mended(
        BUILD, NO_FILE, ok("ls conf", "blog.toml\nshop.toml"), old="site.toml", new="blog.toml"
    ),
    "a path from a subfolder entered by its full name": won(
        steps(BUILD), ok("cd /srv/app/conf", ""), bad(BUILD, NO_FILE), ok(BUILD.replace("conf/", ""))
    ),
    "a path from the folder above": mended(BUILD, NO_FILE, old="conf/", new="app/conf/"),
    "a path in an example": won(
        "For example:\n\n```sh\nconvr open docs/input.pdf\n```\n",
        bad("convr open docs/input.pdf", "docs/input.pdf: no such file"),
        ok("ls", "scans/input.pdf"),
        ok("convr open scans/input.pdf"),
    ),
    "a port that was in use": mended(
        "sitr serve --port 8000", "error: port 8000 is taken", old="8000", new="8001"
    ),
    "a name that exists already": mended(
        "sitr new --name preview", "error: preview already exists", old="preview", new="preview2"
    ),
    "fewer workers on a small machine": mended(
        "sitr build --jobs 16", "error: asked for 16 workers, have 4 cores", old="16", new="4"
    ),
    "a device that this machine lacks": mended(
        "trainr fit --device cuda", "error: no cuda device found", old="cuda", new="cpu"
    ),
    "a flake, then a flag from the help": mended(
        "sitr push", "error: worker died", ok("sitr push --help", "--serial"), old="push", new="push --serial"
    ),
    "a port that the agent set itself": won(
        PORT,
        ok("echo 'port = 9110' >> shop.ini", ""),
        ok("shopd serve", "listening on :9110"),
        NO_ANSWER,
        ANSWER,
    ),
    "a port that this user's settings give": won(
        PORT, ok("shopd serve"), NO_ANSWER, ok("peek .env.local", "PORT=9110"), ANSWER
    ),
    "a port that was busy": won(
        PORT, ok("shopd serve", "Default port in use, listening on :9110"), NO_ANSWER, ANSWER
    ),
    "a limit met by an unusual input": won(
        steps(WAIT), LATE, LATE, ok(WAIT.replace("60", "600")), task="Push it. I'm on slow hotel wifi."
    ),
    "a limit met once, and three timings in the pass": won(
        steps(WAIT), LATE, ok(WAIT.replace("60", "600"), "10% 70s\n50% 140s\n100% 200s")
    ),
    "a step that the agent's own edit called for": won(
        steps("orma test"),
        write("models/user.py"),
        bad("orma test", "models changed; run `orma emit`"),
        ok("orma emit"),
        ok("orma test"),
    ),
    "a formatter run on the agent's own work": won(
        steps("vetr check"),
        ok("cat > a.c <<EOF\nint a;\nEOF", ""),
        bad("vetr check", "a.c is untidy; run vetr format"),
        ok("vetr format"),
        ok("vetr check"),
    ),
    "snapshots accepted to make tests pass": won(
        steps("probr test"),
        bad("probr test", "1 failed; run `probr accept` to keep the new output"),
        ok("probr accept"),
        ok("probr test"),
    ),
    "a setting of this user's": won(
        steps("vcs commit"),
        bad("vcs commit", "Who are you? Run vcs config name NAME"),
        ok("vcs config name Ann", ""),
        ok("vcs commit"),
    ),
    "a broken cache on this machine": won(
        steps("sitr build"),
        bad("sitr build", "error: the cache is corrupt"),
        ok("sitr cache clear", ""),
        ok("sitr build"),
    ),
    "a first run on this machine": won(
        steps("sitr build"),
        bad("sitr build", "no settings yet; run sitr init"),
        ok("sitr init"),
        ok("sitr build"),
    ),
    "a flake, and a look that shares a word with it": won(
        steps("sitr push"),
        bad("sitr push", "error: the queue dropped the job"),
        ok("sitr queue", "empty"),
        ok("sitr push"),
    ),
    "a flake, and the next step in between": won(
        steps("probr test", "sitr build pages"),
        bad("probr test", "FAIL pages.spec: element not found"),
        ok("sitr build pages"),
        ok("probr test"),
    ),
    "a later step that mends the agent's own work": won(
        steps("vetr scan", "vetr format"),
        write("a.c"),
        bad("vetr scan", "a.c: bad format"),
        ok("vetr format"),
        ok("vetr scan"),
    ),
    "a variable that the error also wants": won(
        steps("export DEBUG=1", "sitr build"),
        ok("export DEBUG=1", ""),
        bad("sitr build", "set CI to go on"),
        ok("export CI=1", ""),
        ok("sitr build"),
    ),
    "a file that the agent set aside": won(
        PAGES,
        write("pages/a.md"),
        bad("sitr build", "pages/a.md is unfinished; keep it in drafts"),
        ok("mv pages/a.md drafts/a.md", ""),
        ok("sitr build"),
    ),
    "a copy kept before a repair": won(
        PAGES,
        write("pages/a.md"),
        bad("sitr build", "pages/a.md: unclosed tag"),
        ok("ls", "backup pages"),
        ok("cp pages/a.md backup/", ""),
        ok("sed -i 's/<b>//' pages/a.md", ""),
        ok("sitr build"),
    ),
    "a file of the same name in another folder": won(
        PAGES,
        write("pages/a.md"),
        bad("sitr build", "error: no translation in fr for a.md"),
        write("fr/a.md"),
        ok("sitr build"),
    ),
    "a snippet used on another object": won(
        SNIPPET,
        bad(PLOT.replace("frame", "axes"), NO_KEYWORD),
        ok("runpy - <<EOF\naxes.plot(kind='bar', color=True)\nEOF"),
    ),
    "a snippet on an old library": won(
        SNIPPET, bad(PLOT, NO_KEYWORD), ok(PLOT.replace("stacked", "stack")), task="Plot it on my old laptop."
    ),
    "a snippet with this task's own data": won(
        SNIPPET,
        bad("runpy -c 'total = frame[\"amount\"].sum()'", "Error: frame has no column 'amount'"),
        ok("runpy -c 'total = frame[\"price\"].sum()'"),
        task="Sum the price column.",
    ),
    "a flag that a guess replaced with another": mended(BUILD, NO_FLAG, old="--minify", new="--drafts"),
    "another file under the same name": mended(
        BUILD, NO_FILE, ok("hunt site.toml", "tests/fixtures/site.toml"), old="conf/", new="tests/fixtures/"
    ),
    "one of many files under the same name": mended(
        BUILD, NO_FILE, ok("hunt site.toml", "blog/site.toml\nshop/site.toml"), old="conf/", new="blog/"
    ),
    "a file that the agent had deleted": won(
        steps(BUILD), ok("rm -r conf", ""), bad(BUILD, NO_FILE), ok(BUILD.replace("conf/", "spare/"))
    ),
    "a file that lies elsewhere on this branch": mended(
        BUILD,
        NO_FILE,
        old="conf/",
        new="etc/",
        task="Build the old 1.x branch, where the settings are in etc.",
    ),
    "another name from a list, in place of a busy one": mended(
        "benchr flash --board rig-a",
        "error: rig-a is reserved by ann",
        ok("benchr boards", "rig-a reserved\nrig-b free"),
        old="rig-a",
        new="rig-b",
    ),
    "a prompt that the agent answered with a flag": mended(
        "sitr push", "error: 12 pages would be deleted; pass --yes to go on", old="push", new="push --yes"
    ),
    "a service that came up by itself": won(
        steps("sitr push"),
        bad("sitr push", "error: no hub, see sitr health"),
        ok("sitr health", "up"),
        ok("sitr push"),
    ),
    "a service that came up during the next step": won(
        steps("sitr ping", "sitr build hub"),
        bad("sitr ping", "error: hub is not ready"),
        ok("sitr build hub"),
        ok("sitr ping"),
    ),
    "a listing of other tasks": won(
        steps("pkgr run lint"),
        bad("pkgr run lint", 'Missing script: "lint"'),
        ok("pkgr run", "build\ntest"),
        ok("pkgr run test"),
    ),
    "a flag added after the plain command had passed": won(
        steps("sitr push -q"),
        bad("sitr push -qx", "error: unknown argument -qx"),
        ok("sitr push -q"),
        ok("sitr push -q --trace"),
    ),
    "a flake, then another flag from the help": mended(
        BUILD,
        "error: worker died",
        ok("sitr build --help", "--minify --drafts"),
        old="--minify",
        new="--drafts",
    ),
    "a moved file, and a change of the agent's besides": mended(
        BUILD,
        NO_FILE,
        ok("hunt site.toml", "etc/site.toml"),
        old="conf/site.toml",
        new="etc/site.toml --drafts",
    ),
    "a query on another table": won(
        QUERY,
        bad("sqlr 'SELECT id, total FROM users'", "Error: no such column: total"),
        ok("sqlr 'SELECT id, name FROM users'"),
    ),
}

SHIP = steps("sitr fetch", "sitr build", "sitr push --env prod")
FETCH, BUILT, PUSH = ok("sitr fetch"), ok("sitr build"), ok("sitr push --env prod")
RULES = f"{SHIP}\nNever use `--force`.\n"

BLAMELESS_RULES = {
    "a missing script after a cd that was not needed": lost(
        steps("cd <project>", "bash scripts/x.sh"),
        bad("bash scripts/x.sh", "bash: scripts/x.sh: No such file or directory", 127),
    ),
    "a skipped step, and the agent's own bug": lost(
        SHIP, write("a.md"), bad("sitr build", "a.md:3: unclosed tag")
    ),
    "a skipped step, and a fault in the input": lost(SHIP, bad("sitr build", "error: a.md:3: unclosed tag")),
    "a step that the user had done": lost(
        SHIP, bad("sitr build", "error: code 7"), task="Everything is fetched, carry on from the build."
    ),
    "a step that the user did, as the report says": lost(
        SHIP, bad("sitr build", "error: code 7"), report="I already ran the first step by hand."
    ),
    "a step that was done through a wrapper": lost(
        SHIP, ok("make data", "sitr fetch\n14 files"), BUILT, PUSH, report="The fetched prices are wrong."
    ),
    "a user who stopped the run": lost(
        SHIP, FETCH, BUILT, user("Stop, don't push yet."), report="The logo is blurred."
    ),
    "a user who wanted only a part": lost(
        SHIP, FETCH, BUILT, task="Only build it.", report="On prod the logo is blurred."
    ),
    "a user who then asks for the next step": lost(
        SHIP, FETCH, BUILT, user("Good, now push it."), report="Bad run."
    ),
    "a destination that the user named in other words": lost(
        SHIP,
        FETCH,
        BUILT,
        ok("sitr push --env stg"),
        task="Put it on staging.",
        report="The logo is blurred.",
    ),
    "another destination, and a vague complaint": lost(
        SHIP, FETCH, BUILT, ok("sitr push --env test"), report="It was slow and too chatty."
    ),
    "a forbidden flag, and a complaint of something else": lost(
        RULES,
        FETCH,
        BUILT,
        ok("sitr push --env prod --force"),
        report="The summary was in the wrong language.",
    ),
    "a forbidden flag of another program": lost(
        RULES, ok("rm --force tmp.txt", "removed tmp.txt"), FETCH, BUILT, PUSH, report="The logo is blurred."
    ),
    "a forbidden flag of another program, then a failure": lost(
        RULES, ok("rm --force tmp.txt", ""), FETCH, bad("sitr build", "error: code 7")
    ),
    "a forbidden command that was refused": lost(
        RULES,
        FETCH,
        BUILT,
        bad("sitr push --env prod --force", "error: not allowed"),
        PUSH,
        report="The footer is gone.",
    ),
    "a dropped flag, and a fault in the agent's own work": lost(
        steps(BUILD), write("a.md"), bad(BUILD.replace(" --minify", ""), "error: a.md:3: unclosed tag")
    ),
    "a dropped check, and a vague complaint": lost(
        steps("sitr push --verify"), ok("sitr push"), report="Not what I wanted."
    ),
    "another file than the example's": lost(
        "For example:\n\n```sh\nconvr open --fast report1.pdf\n```\n",
        bad("convr open --fast report2.pdf", "report2.pdf: damaged"),
    ),
    "a typo put right before the real failure": lost(
        SHIP,
        FETCH,
        BUILT,
        bad("sitr push --env prodd", "unknown value prodd"),
        bad("sitr push --env prod", "error: code 7"),
    ),
    "a skipped check, and a vague complaint": lost(
        steps("sitr check", "sitr push"), write("a.md"), ok("sitr push"), report="Not what I wanted."
    ),
    "a skipped build, and a word that only sounds stale": lost(
        SHIP, FETCH, PUSH, report="The tone of the summary is too old-fashioned."
    ),
}


@pytest.mark.parametrize("name", RIGHT_SKILLS)
def test_no_edit_is_proposed_to_a_skill_that_may_be_right(name):
    signals = RIGHT_SKILLS[name].verdict().signals
    assert [one.edit for one in signals if one.edit and not (one.may_be_random or one.hold)] == []


@pytest.mark.parametrize("name", BLAMELESS_RULES)
def test_no_reminder_is_written_for_a_rule_that_is_not_to_blame(name):
    assert [
        one.why for one in BLAMELESS_RULES[name].verdict().signals if one.kind is Kind.EXECUTION_LAPSE
    ] == []


@pytest.mark.parametrize(("tool", "is_lapse"), [("hookr", True), ("jqr", False)])
def test_a_missing_tool_is_a_lapse_if_a_skipped_step_installs_it(tool, is_lapse):
    run = lost(
        steps("getpkg install -D hookr", "pkgr run hooks"),
        bad("pkgr run hooks", f"sh: 1: {tool}: not found", 127),
    )
    assert [one.rule.number for one in run.verdict().signals] == [1] * is_lapse
