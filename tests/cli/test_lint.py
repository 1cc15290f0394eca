import json
import re

import pytest

from tests.skills import APPENDIX, PATH, SKILL, reminder

ONE = SKILL + APPENDIX + reminder()
SECOND = reminder("Ask before a major release.", "Majors")
FIXED = SKILL.replace("--env", "--target")
SMUGGLED = FIXED + APPENDIX + reminder()
LAPSE = "Remind\n\nSkill-Signal: EXECUTION_LAPSE\nSkill-Signal-Id: 0000000a"
DEFECT = "Fix\n\nSkill-Signal: SKILL_DEFECT\nSkill-Signal-Id: 0000000b"
SETTINGS = ".github/skillmend.toml"


@pytest.fixture
def base(repo):
    """The commit that main is on. The branch `work` is checked out."""
    commit = repo.commit("Add a skill", {PATH: SKILL})
    repo.git("switch", "--create", "work")
    return commit


@pytest.fixture
def found(cli):
    def names(*args, **options):
        result = cli("lint", "--json", *args, **options)
        assert result.exit_code < 2, result.output
        violations = json.loads(result.stdout)["violations"]
        assert result.exit_code == bool(violations)
        return sorted({violation["name"] for violation in violations})

    return names


@pytest.fixture
def event(tmp_path):
    def environment(name, **payload):
        (tmp_path / "event.json").write_text(json.dumps({"action": "opened", name: payload}))
        return {
            "GITHUB_EVENT_NAME": name,
            "GITHUB_EVENT_PATH": str(tmp_path / "event.json"),
            "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
        }

    return environment


@pytest.fixture
def pull(event):
    def environment(base, head, branch="work", labels=(), body=None):
        return event(
            "pull_request",
            base={"sha": base, "ref": "main"},
            head={"sha": head, "ref": branch, "repo": {"fork": True}},
            labels=[{"name": label} for label in labels],
            body=body,
        )

    return environment


def on_main(repo, message, files):
    repo.git("switch", "main")
    commit = repo.commit(message, files)
    repo.git("switch", "-")
    return commit


def as_test_merge(repo):
    """Leave the head as GitHub keeps one from a fork: on no branch, and merged under refs/pull."""
    repo.git("switch", "--detach", "main")
    repo.git("merge", "--no-ff", "--no-edit", "work")
    repo.git("update-ref", "refs/pull/1/merge", "HEAD")
    repo.git("update-ref", "refs/pull/1/head", "work")
    repo.git("branch", "--delete", "--force", "work")


def test_a_violation_reads_like_a_compiler_error(repo, base, cli):
    repo.commit(LAPSE, {PATH: SMUGGLED})
    result = cli("lint")
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "error[core-changed]: A lapse may not change the core, and this line is not the base's.",
        f"  --> {PATH}:19",
        "  was | 3. Upload with `ship --env prod`.",
        "   19 | 3. Upload with `ship --target prod`.",
        "  help: Undo this. If the rule is wrong, fix it in a pull request of its own, as a defect.",
        "",
        "Failed with 1 violation (1 changed file, type: lapse).",
    ]


def test_a_long_line_is_shown_where_it_differs(repo, cli):
    base = repo.commit("Add", {PATH: "word " * 100 + "before\n"})
    repo.commit(LAPSE, {PATH: "word " * 100 + "after\n"})
    assert re.search(r"was \| ….* before\n +1 \| ….* after\n", cli("lint", "--base", base).stdout)


def test_a_secret_is_never_printed(repo, base, pull, cli, tmp_path):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    head = repo.commit(LAPSE, {PATH: ONE.replace("untested", f"with `{token}`")})
    printed = cli("lint", env=pull(base, head)).output + (tmp_path / "summary.md").read_text()
    assert "secret-added" in printed
    assert token[4:] not in printed


def test_uncommitted_work_gets_a_hint(repo, base, cli):
    repo.write(PATH, SMUGGLED)
    assert "--staged" in cli("lint").stderr


@pytest.mark.parametrize("attribute", ["binary", "-diff", "export-ignore", "diff=hide"])
def test_attributes_hide_nothing(repo, found, attribute):
    base = repo.commit("Add", {PATH: SKILL, ".gitattributes": f"*.md {attribute}\n"})
    repo.git("config", "diff.hide.textconv", "true")
    repo.commit(LAPSE, {PATH: SMUGGLED})
    assert found("--base", base) == ["core-changed"]


def test_modes_links_renames_and_submodules_fail_a_lapse(repo, base, found):
    repo.commit(LAPSE, {PATH: ONE})
    assert found() == []
    (repo.root / PATH).chmod(0o755)
    repo.commit("Mode")
    assert found() == ["file-mode"]
    repo.git("mv", PATH, "skills/demo/skill.md")
    repo.commit("Rename")
    assert found() == ["file-mode", "out-of-bounds"]
    (repo.root / PATH).symlink_to("skill.md")
    repo.commit("Link")
    assert found() == ["file-mode", "out-of-bounds"]
    repo.git("switch", "--create", "module", "HEAD~3")
    repo.git("update-index", "--add", "--cacheinfo", f"160000,{base},vendor")
    repo.git("commit", "--message", "Submodule")
    assert found() == ["out-of-bounds"]


def test_a_change_inside_a_merge_commit_is_seen(repo, base, found):
    repo.commit(LAPSE, {PATH: ONE})
    on_main(repo, "Other", {"a.txt": ""})
    repo.git("merge", "--no-commit", "main")
    repo.commit("Merge", {PATH: SMUGGLED})
    assert found() == ["core-changed"]


def test_a_change_cannot_loosen_its_own_settings(repo, found):
    base = repo.commit("Add", {PATH: ONE, SETTINGS: "max-reminders = 1\n"})
    repo.commit("Loosen", {PATH: ONE + SECOND, SETTINGS: 'exclude = ["skills"]\n'})
    assert found("--base", base) == ["too-many-reminders"]
    assert found("--diff", "-", input=repo.git("diff", base)) == ["too-many-reminders"]


def test_broken_settings_block_skill_changes_but_not_their_own_repair(repo, cli, found):
    base = repo.commit("Add", {PATH: SKILL, SETTINGS: "max-rule = 1\n"})
    repo.commit("Repair", {SETTINGS: "max-rules = 1\n"})
    assert found("--base", base) == []
    repo.commit("Edit", {PATH: FIXED})
    result = cli("lint", "--base", base)
    assert result.exit_code == 2
    assert "max-rules" in result.stderr


def test_a_reviewers_follow_up_passes_until_it_touches_the_core(repo, base, found):
    repo.commit(LAPSE, {PATH: ONE})
    repo.commit("Reword", {PATH: ONE.replace("went ahead", "shipped")})
    assert found() == []
    repo.commit("And this", {PATH: SMUGGLED})
    assert found() == ["core-changed"]
    repo.git("revert", "--no-edit", "HEAD")
    assert found() == []


def test_a_second_lapse_passes_after_the_first_has_merged(repo, found):
    repo.commit("Add", {PATH: SKILL})
    repo.commit(LAPSE, {PATH: ONE})
    repo.git("switch", "--create", "skillmend/lapse/demo-0000000c")
    repo.commit(LAPSE.replace("0a", "0c"), {PATH: ONE + SECOND})
    assert found() == []


@pytest.mark.parametrize(("message", "text"), [(LAPSE, ONE), (DEFECT, FIXED)])
def test_a_revert_of_a_merged_signal_passes(repo, pull, found, message, text):
    repo.commit("Add", {PATH: SKILL})
    merged = repo.commit(message, {PATH: text})
    repo.git("switch", "--create", "revert")
    repo.git("revert", "--no-edit", "HEAD")
    env = pull(merged, repo.git("rev-parse", "HEAD"), "revert-1-skillmend/lapse/demo-0000000a")
    assert found(env=env) == []


def test_any_path_is_checked_from_any_folder(repo, cli, monkeypatch):
    path = "技能/发 布/SKILL.md"
    base = repo.commit("Add", {path: SKILL})
    repo.commit(LAPSE, {path: ONE})
    monkeypatch.chdir(repo.root / "技能")
    assert cli("lint", "--base", base).exit_code == 0
    repo.commit("More", {path: SMUGGLED})
    assert f"--> {path}:19" in cli("lint", "--base", base).stdout


@pytest.mark.parametrize(
    ("on_base", "on_branch", "name"),
    [
        ({PATH: SKILL.replace("Run the", "Run all")}, ONE, "illegal-quote"),
        ({PATH: SKILL.replace("\n## Limits", APPENDIX + "## Limits")}, ONE, "duplicate-appendix"),
    ],
)
def test_the_merge_result_is_checked_too(repo, base, cli, on_base, on_branch, name):
    repo.commit(LAPSE, {PATH: on_branch})
    on_main(repo, "Edit", on_base)
    assert f"error[{name}]: Once merged with the base" in cli("lint").stdout


def test_a_conflict_is_left_to_git(repo, base, found):
    repo.commit(LAPSE, {PATH: ONE})
    on_main(repo, "Other", {PATH: SKILL + APPENDIX + SECOND})
    assert found() == []


def test_two_signals_or_types_fail_with_a_place(repo, base, cli):
    repo.commit(DEFECT, {PATH: FIXED})
    repo.commit(DEFECT.replace("0b", "0c"))
    violations = json.loads(cli("lint", "--json", "--type", "optimization").stdout)["violations"]
    assert [(one["name"], one["file"], one["line"]) for one in violations] == [
        ("multiple-signals", PATH, 1),
        ("conflicting-types", PATH, 1),
    ]


def test_the_hook_checks_what_is_staged(repo, found):
    repo.write(PATH, ONE)
    repo.git("add", ".")
    assert found("--staged") == []
    repo.commit("Add")
    repo.git("switch", "--create", "skillmend/lapse/demo-0000000a")
    repo.write(PATH, ONE.replace("1. Run the", "1. Run all"))
    assert found("--staged") == []
    repo.git("add", ".")
    repo.write(PATH, ONE)
    assert found("--staged") == ["illegal-quote"]


@pytest.mark.parametrize(("text", "expected"), [(ONE, []), (SMUGGLED, ["core-changed"])])
def test_a_patch_gets_the_verdict_of_its_commit(repo, base, found, tmp_path, text, expected):
    repo.commit(LAPSE, {PATH: text})
    mail = repo.git("format-patch", "--output-directory", tmp_path, "main")
    assert found("--diff", mail) == found("--diff", mail, "--base", "main") == expected
    assert found("--diff", "-", "--type", "lapse", input="\ufeff" + repo.git("diff", "main")) == expected
    repo.git("switch", "main")
    assert found("--diff", mail) == expected


@pytest.mark.parametrize(
    ("args", "given", "cause"),
    [
        (("--base", "nowhere"), None, "no commit 'nowhere'"),
        (("--diff", "-"), "--- a".encode("utf-16"), "UTF-16"),
        (("--diff", "-"), "Hello", "not a unified diff"),
        (("--staged", "--head", "HEAD"), None, "--staged"),
    ],
)
def test_bad_input_names_its_cause(base, cli, args, given, cause):
    result = cli("lint", *args, input=given)
    assert result.exit_code == 2
    assert cause in result.stderr


@pytest.mark.parametrize("command", ["lint", "action"])
@pytest.mark.parametrize(
    ("message", "declared", "status"),
    [
        ("Edit", {}, 0),
        ("Edit", {"labels": ["bug", "skillmend:lapse"]}, 1),
        ("Edit", {"branch": "skillmend/lapse/demo-0000000a"}, 1),
        ("Edit", {"body": "Text\r\n<!-- skillmend:lapse 0000000a -->\r\n"}, 1),
        (LAPSE, {}, 1),
        (LAPSE, {"labels": ["skillmend:defect"]}, 1),
    ],
)
def test_any_one_declaration_makes_a_lapse(repo, base, pull, cli, command, message, declared, status):
    head = repo.commit(message, {PATH: SMUGGLED})
    result = cli(command, env=pull(base, head, **declared))
    assert (result.exit_code, "error[core-changed]" in result.stdout) == (status, bool(status))


def test_actions_get_annotations_and_a_summary(repo, base, pull, cli, tmp_path):
    head = repo.commit(LAPSE, {PATH: ONE.replace("Never:", "::stop-commands::</pre><b>")})
    printed = cli("action", env=pull(base, head)).stdout
    [command] = re.findall(r"(?m)^\s*::.*", printed)
    assert command.startswith(f"::error file={PATH},line=23,title=core-changed::A lapse may not")
    summary = (tmp_path / "summary.md").read_text()
    assert "Failed with 1 violation" in summary
    assert f"{PATH}:23  ::stop-commands::&lt;/pre&gt;&lt;b&gt;" in summary


def test_a_pull_request_that_touches_no_skill_passes_and_says_so(repo, base, pull, cli, tmp_path):
    head = repo.commit("Code", {"app.py": "", "README.md": b"\xff"})
    result = cli("action", env=pull(base, head))
    assert (result.exit_code, result.stdout) == (0, "Passed (2 changed files, no signal type declared).\n")
    assert "Passed" in (tmp_path / "summary.md").read_text()


@pytest.mark.parametrize("command", ["lint", "action"])
def test_a_merge_group_may_hold_several_signals_but_must_be_sound(repo, base, event, cli, command):
    repo.commit(DEFECT, {PATH: FIXED})
    head = repo.commit(LAPSE, {PATH: SMUGGLED, "app.py": ""})
    assert cli(command, env=event("merge_group", base_sha=base, head_sha=head)).exit_code == 0
    head = repo.commit(DEFECT, {PATH: SMUGGLED.replace("1. Run the", "1. Run all")})
    assert "illegal-quote" in cli(command, env=event("merge_group", base_sha=base, head_sha=head)).stdout


@pytest.fixture
def check_out(repo, monkeypatch):
    """Fetch one commit into an empty repository, as actions/checkout does."""

    def fetch(ref, *options):
        folder = repo.root.parent / "checkout"
        repo.git("init", folder)
        for args in (
            ("remote", "add", "origin", repo.root.as_uri()),
            ("fetch", *options, "origin", ref),
            ("switch", "--detach", "FETCH_HEAD"),
        ):
            repo.git("-C", folder, *args)
        monkeypatch.chdir(folder)

    return fetch


@pytest.mark.parametrize(("text", "expected"), [(ONE, []), (ONE + "\nMore.\n", ["core-changed"])])
@pytest.mark.parametrize(
    "checkout",
    [("refs/pull/1/merge",), ("refs/pull/1/merge", "--depth=1"), ("refs/pull/1/head", "--depth=1")],
)
def test_update_branch_is_not_held_against_a_fork(
    repo, base, pull, found, check_out, checkout, text, expected
):
    repo.commit(LAPSE, {PATH: text})
    on_main(repo, DEFECT, {PATH: FIXED, "app.py": ""})
    repo.git("merge", "--no-edit", "main")
    head = repo.git("rev-parse", "HEAD")
    as_test_merge(repo)
    check_out(*checkout)
    assert found(env=pull(base, head)) == expected


def test_a_merged_pull_request_keeps_its_verdict(repo, base, pull, found):
    head = repo.commit(LAPSE, {PATH: SMUGGLED})
    repo.git("update-ref", "refs/remotes/origin/main", head)
    assert found(env=pull(base, head)) == ["core-changed"]


def test_a_shallow_checkout_finds_a_trailer_far_back(repo, base, pull, found, check_out):
    repo.commit(LAPSE, {PATH: SMUGGLED})
    for _ in range(55):
        repo.git("commit", "--allow-empty", "--message", "More")
    check_out("work", "--depth=1")
    assert found("--base", "main") == ["core-changed"]


def test_a_shallow_merge_group_fetches_its_base(repo, base, event, found, check_out):
    head = repo.commit(LAPSE, {PATH: ONE + "- Stray.\n"})
    check_out("work", "--depth=1")
    assert found(env=event("merge_group", base_sha=base, head_sha=head)) == ["malformed-reminder"]


def test_a_shallow_checkout_that_cannot_fetch_says_what_to_set(repo, base, pull, cli, check_out):
    head = repo.commit(LAPSE, {PATH: ONE})
    check_out("work", "--depth=1")
    repo.root.rename(repo.root.with_name("gone"))
    result = cli("action", env=pull(base, head))
    assert result.exit_code == 2
    assert "fetch-depth: 0" in result.stderr


def test_the_hook_does_not_blame_a_commit_for_older_faults(repo, found):
    repo.commit("Add", {PATH: ONE + "- Stray.\n"})
    repo.write("app.py", "")
    repo.git("add", ".")
    assert found("--staged") == []


def test_markdown_outside_the_skills_needs_no_settings(repo, found):
    base = repo.commit("Add", {PATH: SKILL, SETTINGS: "broken"})
    repo.commit("Document", {"README.md": "Hello.\n"})
    assert found("--base", base) == []


def test_a_declared_change_that_touches_no_skill_fails(repo, base, found):
    repo.commit(LAPSE, {"app.py": ""})
    assert found() == ["out-of-bounds"]


def test_a_sound_merge_result_does_not_excuse_the_change(repo, base, found):
    repo.commit(LAPSE, {PATH: SMUGGLED})
    on_main(repo, "Other", {"app.py": ""})
    assert found() == ["core-changed"]
