"""Runs that differ in the one thing that decides them."""

import pytest

from skillmend.signal import Kind, Replace
from tests.judge.builtin.runs import Scenario, bad, ok, within, write

LAPSE = [Kind.EXECUTION_LAPSE]


def kinds(skill, *steps, **options):
    return [one.kind for one in Scenario(skill, list(steps), **options).verdict().signals]


def edits(skill, *steps):
    signals = Scenario(skill, list(steps), outcome="success").verdict().signals
    return [one.edit for one in signals if one.edit and not one.may_be_random]


LOST = bad("probr all", "could not find a manifest")
ENTERED = bad("cd web && probr all", "could not find a manifest")


@pytest.mark.parametrize(
    ("steps", "is_lapse"),
    [
        ([within("/srv/app/ui/web", LOST)], False),
        ([within("/srv/app", ok("peek")), within("/srv/app/ui/web/", LOST)], False),
        ([within("C:\\app\\ui\\web", LOST)], False),
        ([within("/srv/app/ui", ENTERED)], False),
        ([ok("cd ui"), ENTERED], False),
        ([within("/srv/app", LOST)], True),
        ([within("/srv/app/api/web", LOST)], True),
        ([within("/srv/app", ok("cd ui/web && peek")), within("/srv/app", LOST)], True),
    ],
)
def test_a_call_runs_in_the_folder_that_it_names(steps, is_lapse):
    assert (kinds("1. Run `probr all` in `ui/web/`.\n", *steps) == LAPSE) == is_lapse


@pytest.mark.parametrize(
    ("steps", "is_lapse"),
    [
        ([within("/srv/app", ok("peek")), within("/srv/app/web", LOST)], True),
        ([within("/srv/app", ok("cd web && peek")), within("/srv/app", LOST)], False),
        ([ok("cd web"), ok("cd .."), LOST], False),
        ([ok("cd web"), ok('cd "$TOP"'), LOST], False),
    ],
)
def test_a_command_for_the_root_is_a_lapse_only_below_it(steps, is_lapse):
    assert (kinds("1. From the repository root, run `probr all`.\n", *steps) == LAPSE) == is_lapse


SIGN = "SEAL_CERT=certs/ci sealr wrap app"


@pytest.mark.parametrize(
    ("cure", "expected"),
    [
        ("SEAL_CERTS=certs/ci sealr wrap app", [Replace("SEAL_CERT=certs/ci", "SEAL_CERTS=certs/ci")]),
        ("SEAL_CERTS=certs/ann sealr wrap app", []),
        (f"{SIGN} --root up", []),
    ],
)
def test_a_pass_on_the_same_operands_clears_the_folder(cure, expected):
    steps = [ok("cd core"), bad(SIGN, "nothing to sign with"), ok("sealr --help", "SEAL_CERTS --root")]
    assert edits(f"1. Run `{SIGN}`.\n", *steps, ok(cure)) == expected


OTHER = bad("quill --batch book.src", "this needs another engine")


@pytest.mark.parametrize(
    ("command", "steps", "options", "expected"),
    [
        ("press --batch book.src", [OTHER], {}, LAPSE),
        ("press --batch book.src", [bad("quill --batch book.src", "unknown option --batch")], {}, LAPSE),
        ("press --batch book.src", [OTHER], {"task": "Build it with quill."}, []),
        ("press --batch book.src", [write("book.src"), OTHER], {}, []),
        ("press --batch book.src", [bad("whereis press", ""), OTHER], {}, []),
        ("press --batch book.src", [bad("quill --batch book.src", "connection refused")], {}, []),
        ("press --batch book.src", [OTHER, ok("press --batch book.src")], {}, []),
        ("press -f book.src", [bad("exists -f book.src", "no")], {}, []),
        ("press book", [bad("peek book", "no")], {}, []),
    ],
)
def test_the_skills_arguments_given_to_another_program_are_a_departure(command, steps, options, expected):
    assert kinds(f"1. Run `{command}`.\n", *steps, **options) == expected


@pytest.mark.parametrize("form", ["2. {}: `inkr stamp`\n", "2. {}.\n\n   ```\n   inkr stamp\n   ```\n"])
@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Add the watermark; printers see only the file", LAPSE),
        ("Add the watermark, so that leaks can be traced", LAPSE),
        ("Add the watermark, because copies may leak", LAPSE),
        ("Add the watermark; only for drafts", []),
        ("Add the watermark; drafts only", []),
        ("Add the watermark; staff can skip this", []),
        ("Because copies leak, you may add the watermark", []),
    ],
)
def test_a_reason_does_not_make_a_step_optional(form, sentence, expected):
    skill = f"1. Run `press build`.\n{form.format(sentence)}3. Run `courier send`.\n"
    assert kinds(skill, ok("press build"), ok("courier send"), report="It has no watermark.") == expected


@pytest.mark.parametrize(
    ("step", "is_needed"),
    [
        ("Run `wall blur`.", True),
        ("Run `smudge all`. It has to end before the album is shared.", True),
        ("Run `smudge all`.", False),
        ("Run `smudge all` before lunch.", False),
    ],
)
@pytest.mark.parametrize(
    ("report", "is_at_stake"),
    [
        ("A pupil was recognised by a stranger.", True),
        ("That did not work.", False),
        ("The summary was in the wrong language.", False),
        ("The album has last year's title.", False),
    ],
)
def test_a_skipped_step_answers_only_for_what_the_skill_is_there_for(step, is_needed, report, is_at_stake):
    opening = "# Album\n\nNo pupil in the album is to be recognised.\n\n"
    skill = f"{opening}1. Run `wall load`.\n2. {step}\n3. Share it: `wall share`\n"
    assert kinds(skill, ok("wall load"), ok("wall share"), report=report) == LAPSE * (
        is_needed and is_at_stake
    )


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("press build --strict --out public", "press build"),
        ("MODE=fast press build site", "press build"),
        ("timeout 20 press build", "press build"),
        ("runpy tools/build.py --all", "runpy tools/build.py"),
        ("pkgr run build --all", "pkgr run build"),
        ("inkr page send --all", "inkr page send"),
        ("./build.sh conf/a.toml", "./build.sh"),
    ],
)
def test_a_reminder_names_the_next_command_without_its_flags_or_values(command, name):
    skill = f"1. Add the watermark: `inkr page stamp`\n2. Run `{command}`.\n"
    [signal] = Scenario(skill, [ok(command)], report="It has no watermark.").verdict().signals
    assert signal.edit.deviation == f"Running `{name}` without it."


@pytest.mark.parametrize("echo", ["Saved /srv/app/pages/a.tpl", "done"])
def test_a_file_that_is_mended_where_it_lies_has_not_moved(echo):
    mend = ("Edit", {"file_path": "/srv/app/pages/a.tpl"}, echo, False)
    steps = [mend, bad("sitr all", "/srv/app/pages/a.tpl: unclosed tag"), mend, ok("sitr all")]
    assert edits("Templates are in `pages/a.tpl`.\n\n1. Run `sitr all`.\n", *steps) == []


@pytest.mark.parametrize(
    ("lead_in", "is_lapse"),
    [
        ("To avoid stale files:", False),
        ("加上清理是为了避免留下旧文件：", False),
        ("Never ship old files:", False),
        ("Never run this:", True),
    ],
)
def test_a_steps_command_is_forbidden_only_if_its_words_forbid_that_command(lead_in, is_lapse):
    skill = f"1. Run `sitr all`.\n2. {lead_in}\n\n   ```sh\n   sitr push --prune\n   ```\n"
    found = kinds(skill, ok("sitr all"), ok("sitr push --prune"), report="Pages are gone.")
    assert (found == LAPSE) == is_lapse


@pytest.mark.parametrize(("error", "is_noise"), [("host: hub.test", True), ('entry for package "ui"', False)])
def test_only_a_host_that_does_not_resolve_is_a_passing_fault(error, is_noise):
    verdict = Scenario("1. Run `sitr all`.\n", [bad("sitr all", f"Failed to resolve {error}")]).verdict()
    assert verdict.notes[0].startswith("Noise") == is_noise


def fixes(command, error, cure):
    return [edit.new for edit in edits(f"1. Run `{command}`.\n", bad(command, error), ok(cure))]


@pytest.mark.parametrize(("value", "expected"), [("90s", ["--wait 90s"]), ("600s", []), ("90-eu", [])])
def test_a_refused_number_may_only_gain_its_unit(value, expected):
    assert (
        fixes("boxer up --wait 90", 'invalid value "90" for --wait', f"boxer up --wait {value}") == expected
    )


@pytest.mark.parametrize(
    ("dropped", "other", "is_fix"),
    [("--fast", "--mode", True), ("--fast", "--frozen", False), ("--dry-run", "--mode", False)],
)
def test_a_flag_goes_only_if_it_conflicts_with_another_of_the_skills(dropped, other, is_fix):
    cure = "boxer pack --mode slim --locked"
    error = f"error: {dropped} cannot be used with {other}\nUsage: boxer pack --locked"
    assert fixes(f"{cure} {dropped}", error, cure) == [cure] * is_fix


@pytest.mark.parametrize(("name", "is_fix"), [("app-free-release", True), ("app-free-debug", False)])
def test_a_file_is_the_same_if_its_name_only_gains_parts(name, is_fix):
    old, new = "out/app-release.box", f"out/{name}.box"
    assert fixes(f"boxer sign {old}", f"unable to open {old}", f"boxer sign {new}") == [new] * is_fix


@pytest.mark.parametrize(
    ("error", "is_noise"), [("error: the store is locked", True), ("error: --locked: no", False)]
)
def test_the_name_of_a_flag_is_no_symptom(error, is_noise):
    verdict = Scenario("1. Run `boxer pack --locked`.\n", [bad("boxer pack --locked", error)]).verdict()
    assert any(note.startswith("Noise") for note in verdict.notes) == is_noise


def test_a_retry_after_other_steps_of_the_skill_is_not_called_noise():
    skill = "1. Run `ledgr wipe`.\n2. Run `ledgr load`.\n3. Run `ledgr extend`.\n"
    wipe = ok("ledgr wipe", "ok")
    steps = [wipe, bad("ledgr load", "error: odd type"), wipe, ok("ledgr extend", "ok"), ok("ledgr load")]
    assert Scenario(skill, steps, outcome="success").verdict().notes[0].startswith("Needs a model")


def test_a_placeholders_value_in_the_task_excuses_no_slip():
    skill = "1. Run `boxer pack <name> --into dist/<name>.box`.\n"
    slip = bad("boxer pack atlas --into build/atlas.box", "error: no such folder: build")
    assert kinds(skill, slip, task="Pack atlas.") == LAPSE
