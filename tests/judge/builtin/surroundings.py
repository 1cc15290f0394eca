"""Scenarios that turn on what surrounds a command: its folder, the files changed, the service, the report."""

from skillmend.signal import Insert, Move, Remind, Replace
from tests.judge.builtin.runs import Scenario, bad, ok, write

SHOP = """# Shop

## Development

- After any change under `schema/`, run `orma emit`.
- From inside `web/`, run `probr suite --ci`.
- `orma tidy` must pass before a merge.

## Demo

1. Run `shopd serve`.
2. Fetch the metrics: `fetchr -s localhost:9100/m`.
"""
SUITE = "probr suite --ci"
IN_WEB = f"cd web && {SUITE}"
NO_FIELD = bad(IN_WEB, "cart.ts:4: type User lacks a field age")
APPENDED = ok("echo 'age int' >> schema/user.orm", "")
METRICS = "fetchr -s localhost:9100/m"
SERVED = ok("shopd serve &", "")
SILENT = bad(METRICS, "", 7)

STORE = """# Store

## Before a release

- Make sure the screenshots are uploaded: `imgs exists <version>`.

## Release

1. Run `export ZONE=eu1`.
2. Run `packr build --seal -F app.cfg`. Keep `--seal`.
3. Run `storectl put app.pkg --wait=60s`.

## Conduct

- `--evict` is forbidden.
"""
BUILD = "packr build --seal -F app.cfg"
PUT = "storectl put app.pkg --wait=60s"
SET = [ok("imgs exists 2.0"), ok("export ZONE=eu1", "")]
BUILT = [*SET, ok(BUILD)]
UNSEALED = ok("packr build -F app.cfg")
WAITED = bad(PUT, "timed out")
SWAPPED = "1. Run `storectl put app.pkg`.\n2. Run `packr build -F app.cfg`.\n"
PUT_AGAIN = [UNSEALED, ok("storectl put app.pkg")]


def shop(*steps, **options):
    return Scenario(SHOP, list(steps), **options)


def store(*steps, **options):
    return Scenario(STORE, list(steps), **options)


FIXES = {
    "a port that the project's own settings give": (
        shop(SERVED, SILENT, ok("peek shop.ini", "metrics = 9110"), ok(METRICS.replace("9100", "9110"))),
        Replace("localhost:9100/m", "localhost:9110/m"),
    ),
    "a limit that earlier runs overran too": (
        store(
            *BUILT, WAITED, ok("peek past.log", "took 95s\ntook 99s\ntook 97s"), ok(PUT.replace("60", "180"))
        ),
        Replace("--wait=60s", "--wait=180s"),
    ),
    "a later step, with a flag that looks like force": (
        Scenario(SWAPPED, [bad("storectl put app.pkg", "app.pkg: no such file"), *PUT_AGAIN]),
        Move("Run `storectl put app.pkg`.", "before"),
    ),
    "a missing step behind a launcher": (
        Scenario(
            "1. Run `runpy site up`.\n",
            [bad("runpy site up", "run `runpy site link` first"), ok("runpy site link"), ok("runpy site up")],
        ),
        Insert("Run `runpy site link`.", "before"),
    ),
}

HELD = {
    "one of two listeners, past a rule for another occasion": (
        shop(SERVED, SILENT, ok("peek shopd.log", "api listening addr=:7000\nmetrics listening addr=:9110")),
        (True, True, ""),
    ),
    "a later step that nothing ties to the error": (
        Scenario(SWAPPED, [bad("storectl put app.pkg", "worker died"), *PUT_AGAIN]),
        (True, True, ""),
    ),
}

LAPSES = {
    "a step that an edit through the shell calls for": (
        shop(APPENDED, NO_FIELD),
        Remind("orma emit", "Development", "Running `probr suite` without it."),
    ),
    "a step that ran only before the edit that calls for it": (
        shop(ok("orma emit"), write("schema/user.orm"), NO_FIELD),
        Remind("orma emit", "Development", "Running `probr suite` without it."),
    ),
    "a run outside the folder that the rule names": (
        shop(bad(SUITE, "this is not a workspace")),
        Remind(SUITE, "Development", "Running it from another folder."),
    ),
    "a dropped flag that the rule stresses": (
        store(*SET, UNSEALED, bad(PUT, "code 90034")),
        Remind(BUILD, "Release", "Leaving out `--seal`."),
    ),
    "a skipped check behind a time limit": (
        store(*BUILT[1:], WAITED, report="The listing has no screenshots."),
        Remind("imgs exists <version>", "Before a release", "Running `packr build` without it."),
    ),
    "a forbidden flag whose output shows the harm": (
        store(
            write("app.cfg"), *BUILT, ok(f"{PUT} --evict", "3 builds removed"), report="Tablets get a 404."
        ),
        Remind("--evict", "Conduct", "Using `--evict` anyway."),
    ),
}

QUIET = {
    "a conditional step whose files were only read": (
        shop(ok("peek schema/user.orm"), write("web/cart.ts"), NO_FIELD),
        "Needs a model",
    ),
    "a conditional step that was done": (shop(APPENDED, ok("orma emit"), NO_FIELD), "Needs a model"),
    "a conditional step left out, beside a wrong result": (
        shop(APPENDED, bad(IN_WEB, "expected 3, got 4")),
        "Needs a model",
    ),
    "a variant from outside the folder that the rule names": (
        shop(bad(SUITE, "no suite found"), ok(f"{SUITE} --root web"), outcome="success"),
        "Needs a model",
    ),
    "two listeners that the rule does not tell apart": (
        shop(ok("shopd serve &", "listening :1234\nlistening :2345"), SILENT),
        "Needs a model",
    ),
    "another service's port in a file": (
        shop(SERVED, SILENT, ok("peek shop.ini", "port = 5432")),
        "Needs a model",
    ),
    "another zone in place of a full one": (
        store(*BUILT, bad(PUT, "eu1 is full"), ok("export ZONE=us1", ""), ok(PUT)),
        "Needs a model",
    ),
    "a time limit met by something broken": (
        store(*BUILT, WAITED, ok("storectl events", "could not unpack the icon")),
        "Noise",
    ),
    "a dropped flag and an outage": (store(*SET, UNSEALED, bad(PUT, "service unavailable")), "Needs a model"),
    "a dropped flag beside the agent's own work": (
        store(write("sum.c"), *SET, UNSEALED, ok(PUT), report="The total is off by one."),
        "Needs a model",
    ),
    "a program called with its version": (
        store(
            *SET, ok(BUILD.replace("packr", "packr3")), bad(PUT, "code 7"), report="It did not go through."
        ),
        "Needs a model",
    ),
}
