"""Patches as git and diff really write them."""

import difflib
import shutil
import subprocess

import pytest

from skillmend.config import SETTINGS_PATH
from skillmend.errors import SkillmendError
from skillmend.lint.patch import apply_patch
from skillmend.tree import Change, FileChange
from tests.skills import APPENDIX, PATH, SKILL, reminder
from tests.support import tree_of

ONE = SKILL + APPENDIX + reminder()
FIXED = SKILL.replace("--fast", "--safe").replace("Friday", "Sunday")
OTHER = "skills/other/SKILL.md"


def printed(*command):
    return subprocess.run(command, capture_output=True).stdout.decode()


def patch_of(before, after, path=PATH):
    return Change({path: before.encode()}, {path: after.encode()}, "").diff


def sides(patch, files, path=PATH, *, may_be_applied=True):
    before, after, _ = apply_patch(patch, tree_of(files), may_be_applied=may_be_applied)
    return tuple(None if (data := side.read(path)) is None else data.decode() for side in (before, after))


def changes(patch, files):
    return sorted(apply_patch(patch, tree_of(files), may_be_applied=True).changes)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (SKILL, ONE),
        (ONE, SKILL),
        (SKILL, FIXED),
        (SKILL, "Top.\n" + SKILL),
        (SKILL.rstrip(), ONE),
        (SKILL, ONE.rstrip()),
        (SKILL.rstrip(), FIXED.rstrip()),
        (SKILL + "End.", FIXED + "End."),
        (SKILL.replace("\n", "\r\n"), ONE.replace("\n", "\r\n")),
        (SKILL.replace("\n", "\r\n"), SKILL),
        (SKILL, SKILL.replace("it:\n", "it:\r\n")),
        (SKILL, SKILL.replace("it:\n", "it:\r-- x\x0c\u2028\n++ y\n")),
        ("\ufeff" + SKILL, SKILL),
        ("", SKILL),
    ],
)
def test_a_patch_gives_both_sides_whether_or_not_it_is_applied(repo, before, after):
    repo.commit("Add", {PATH: before})
    repo.write(PATH, after)
    for options in ((), ("-U0",), ("--no-prefix",), ("--src-prefix=i/", "--dst-prefix=w/")):
        patch = printed("git", "diff", *options)
        assert sides(patch, {PATH: before}) == sides(patch, {PATH: after}) == (before, after)


@pytest.mark.parametrize("folder", ["技能/发布", "my skills/de mo", 'a"b\\c', "tab\there"])
def test_paths_may_hold_any_character(repo, folder):
    path = f"{folder}/SKILL.md"
    repo.commit("Add", {path: SKILL})
    repo.write(path, ONE)
    for setting in ("core.quotePath=true", "core.quotePath=false"):
        patch = printed("git", "-c", setting, "diff")
        assert sides(patch, {path: SKILL}, path) == (SKILL, ONE)
        assert changes(patch, {path: SKILL}) == [FileChange(path)]


@pytest.mark.parametrize("lines", ["Up.\n" * 9, ""])
def test_hunks_are_found_at_an_offset(lines):
    def moved(text):
        return text.replace("# Release\n\n", lines).replace("Never:", "Never:\nEver:")

    patch = patch_of(SKILL, FIXED)
    assert (
        sides(patch, {PATH: moved(SKILL)})
        == sides(patch, {PATH: moved(FIXED)})
        == (moved(SKILL), moved(FIXED))
    )


def test_of_two_places_that_fit_the_nearer_is_taken():
    old, new = (f"a\nb\nc\n{word}\nd\ne\nf\n" for word in ("old", "new"))
    patch = patch_of(old + old, old + new)
    assert sides(patch, {PATH: "Up.\n" + old + old})[1] == "Up.\n" + old + new
    assert sides(patch, {PATH: old + new}) == (old + old, old + new)
    patch = patch_of("top\n" + old + old, "TOP\n" + old + new)
    assert sides(patch, {PATH: "Up.\n" * 7 + "top\n" + old + old})[1].endswith(old + new)


@pytest.mark.parametrize(
    "saved",
    [
        lambda patch: patch.replace("\n", "\r\n"),
        lambda patch: patch.replace("\n \n", "\n\n"),
        lambda patch: patch.rstrip("\n"),
        lambda patch: f"\n{patch}\n\n",
    ],
)
def test_a_patch_survives_an_editor(saved):
    patch = saved(patch_of(SKILL, ONE))
    assert sides(patch, {PATH: SKILL}) == sides(patch, {PATH: ONE}) == (SKILL, ONE)


def test_a_work_tree_with_converted_line_endings_fits():
    crlf = SKILL.replace("\n", "\r\n"), ONE.replace("\n", "\r\n")
    assert sides(patch_of(SKILL, ONE), {PATH: crlf[1]}) == crlf
    assert sides(patch_of("One.", "One.\nTwo.\n"), {PATH: "One."})[1] == "One.\nTwo.\n"


@pytest.mark.parametrize(
    "copy", [f"{PATH}.orig", f"{PATH}.new", "old.md", "SKILL.md", f"../old/{PATH}", "{tmp}/SKILL.md"]
)
def test_diff_may_name_a_copy_on_either_side(repo, copy):
    copy = copy.format(tmp=repo.root.parent)
    repo.write(copy, SKILL)
    repo.write(PATH, ONE)
    files = {PATH: ONE, copy: SKILL}
    assert sides(printed("diff", "-u", copy, f"./{PATH}"), files) == (SKILL, ONE)
    assert sides(printed("diff", "-u", PATH, copy), files) == (ONE, SKILL)
    assert changes(printed("git", "diff", "--no-index", copy, PATH), files) == [FileChange(PATH)]


def test_a_diff_of_two_folders_shows_added_and_removed_files(repo):
    files = {PATH: SKILL, "gone.md": "Gone.\n", "SKILL.md": "Root.\n", "empty.md": "", "full.md": "Full.\n"}
    for path, text in files.items():
        repo.write(f"old/{path}", text)
    shutil.copytree("old", "new")
    (repo.root / "new/gone.md").unlink()
    for path, text in {PATH: ONE, OTHER: SKILL, "empty.md": "Full.\n", "full.md": ""}.items():
        repo.write(f"new/{path}", text)
    assert changes(printed("diff", "-ruN", "old", "new"), files) == [
        FileChange("empty.md"),
        FileChange("full.md"),
        FileChange("gone.md", "100644", None),
        FileChange(PATH),
        FileChange(OTHER, None, "100644"),
    ]
    with pytest.raises(SkillmendError, match="Only in old: gone"):
        changes(printed("diff", "-ru", "old", "new"), files)


def test_renames_and_copies_are_followed(repo):
    repo.commit("Add", {PATH: SKILL})
    repo.commit("Copy", {OTHER: ONE})
    copy = printed("git", "diff", "-C", "-C", "HEAD^")
    assert "copy from" in copy
    for files in ({PATH: SKILL}, {PATH: SKILL, OTHER: ONE}):
        assert changes(copy, files) == [FileChange(OTHER, None, "100644")]
        assert (sides(copy, files), sides(copy, files, OTHER)) == ((SKILL, SKILL), (None, ONE))
    with pytest.raises(SkillmendError, match="does not fit"):
        sides(copy, {PATH: SKILL, OTHER: SKILL}, may_be_applied=False)
    repo.git("rm", PATH)
    rename = printed("git", "diff", "-M", "HEAD^")
    for files in ({PATH: SKILL}, {OTHER: ONE}):
        assert changes(rename, files) == [FileChange(PATH, "100644", None), FileChange(OTHER, None, "100644")]
        assert (sides(rename, files), sides(rename, files, OTHER)) == ((SKILL, None), (None, ONE))
    with pytest.raises(SkillmendError, match="does not fit"):
        changes(rename, {PATH: SKILL, OTHER: ONE})


def test_a_series_counts_as_its_net_change(repo):
    base = repo.commit("Add", {PATH: SKILL, OTHER: SKILL})
    (repo.root / PATH).chmod(0o755)
    repo.commit("Start\n\n--- a note\n- and a list", {"draft.md": "Draft.\n", "draft.txt": "x", OTHER: FIXED})
    repo.git("rm", "draft.md", "draft.txt")
    repo.commit("Finish", {PATH: ONE, OTHER: SKILL, "logo.png": b"\0\1"})
    series = printed("git", "format-patch", "--stdout", base)
    for text in (SKILL, ONE):
        assert changes(series, {PATH: text, OTHER: SKILL}) == [
            FileChange("logo.png", None, "100644"),
            FileChange(PATH, "100644", "100755"),
        ]
        assert sides(series, {PATH: text, OTHER: SKILL}) == (SKILL, ONE)


def test_a_file_that_becomes_a_link_shows_its_mode(repo):
    repo.commit("Add", {PATH: SKILL})
    (repo.root / PATH).unlink()
    (repo.root / PATH).symlink_to("old")
    assert changes(printed("git", "diff"), {PATH: SKILL}) == [FileChange(PATH, "100644", "120000")]
    repo.commit("Link")
    (repo.root / PATH).unlink()
    (repo.root / PATH).symlink_to("new")
    assert changes(printed("git", "diff"), {PATH: ""}) == [FileChange(PATH, "120000", "120000")]


def test_markdown_hidden_as_binary_is_refused(repo):
    repo.commit("Add", {PATH: SKILL, ".gitattributes": "*.md binary\n"})
    repo.write(PATH, FIXED)
    for options in ((), ("--binary",)):
        with pytest.raises(SkillmendError, match=f"hides the change to {PATH} as binary"):
            changes(printed("git", "diff", *options), {PATH: SKILL})
    assert sides(printed("git", "diff", "--text"), {PATH: SKILL}) == (SKILL, FIXED)


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        ("Not a patch.\n", "not a unified diff"),
        (patch_of(SKILL, ONE)[:-90].rpartition("\n")[0], "cannot be read"),
        (patch_of(FIXED, ONE + "More.\n"), f"does not fit {PATH}"),
        (patch_of(SKILL, ONE, OTHER), f"does not fit {OTHER}"),
        ("".join(difflib.unified_diff(["---\n"] * 2, ["---\n", "x\n"], PATH, PATH, n=0)), "does not fit"),
        (patch_of(SKILL, ONE, "../SKILL.md"), "outside the repository"),
        (patch_of(SKILL, ONE, "/SKILL.md"), "outside the repository"),
        ("--- one\n+++ two\n@@ -1 +1 @@\n-a\n+b\n", "Neither one nor two"),
        ('--- "a/\\x"\n+++ "b/\\x"\n@@ -1 +1 @@\n-a\n+b\n', "badly quoted"),
        (f"diff --cc {PATH}\n--- a/{PATH}\n+++ b/{PATH}\n@@@ -1 -1 +1 @@@\n++x\n", "does not spell out"),
    ],
)
def test_a_patch_that_cannot_be_trusted_is_an_error(patch, cause):
    with pytest.raises(SkillmendError, match=cause):
        changes(patch, {PATH: SKILL})


def test_a_named_base_is_never_taken_for_the_result():
    with pytest.raises(SkillmendError, match="does not fit"):
        sides(patch_of(SKILL, ONE), {PATH: ONE}, may_be_applied=False)


def test_an_empty_patch_changes_nothing():
    assert changes("", {PATH: SKILL}) == []


def test_settings_are_read_from_the_old_side_of_an_applied_patch():
    patch = patch_of("max-rules = 1\n", "max-rules = 9\n", SETTINGS_PATH)
    assert sides(patch, {SETTINGS_PATH: "max-rules = 9\n"}, SETTINGS_PATH)[0] == "max-rules = 1\n"


def test_a_file_that_is_never_read_still_counts_as_changed():
    assert changes(patch_of("old\n", "new\n", "run.sh"), {}) == [FileChange("run.sh")]


def test_a_hunk_without_trailing_context_fits_only_at_the_end():
    with pytest.raises(SkillmendError, match="does not fit"):
        changes(patch_of(SKILL, ONE), {PATH: SKILL + "More.\n"})


def test_a_patch_without_context_that_only_removes_is_taken_forward():
    patch = f"--- {PATH}\n+++ {PATH}\n@@ -1,2 +1 @@\n-a\n-b\n+a\n"
    assert sides(patch, {PATH: "a\nb\n"}) == ("a\nb\n", "a\n")


def test_an_old_date_alone_does_not_mean_that_a_file_is_absent():
    patch = f"--- {PATH}\t1970-01-01\n+++ {PATH}\t1970-01-01\n@@ -1 +1 @@\n-a\n+b\n"
    assert sides(patch, {PATH: "a\n"}) == ("a\n", "b\n")


def test_a_path_with_a_nul_is_refused():
    with pytest.raises(SkillmendError, match="outside the repository"):
        changes(patch_of(SKILL, ONE, "a\0.md"), {})


def test_removed_markdown_is_named_in_errors(repo):
    repo.commit("Add", {PATH: SKILL, ".gitattributes": "*.md binary\n"})
    repo.git("rm", PATH)
    with pytest.raises(SkillmendError, match=f"{PATH} as binary"):
        changes(printed("git", "diff", "HEAD"), {PATH: SKILL})
    with pytest.raises(SkillmendError, match=f"does not fit {PATH}"):
        changes(printed("git", "diff", "HEAD", "--text"), {PATH: FIXED})


def test_a_later_hunk_follows_the_offset_of_an_earlier_one():
    old, new = (f"a\nb\nc\n{word}\nd\ne\nf\n" for word in ("old", "new"))
    patch = patch_of("top\n" + old * 4, "TOP\n" + old * 2 + new + old)
    assert sides(patch, {PATH: "Up.\n" * 7 + "top\n" + old * 4})[1].endswith(old + new + old)


def test_a_new_file_does_not_overwrite_one_that_is_there():
    with pytest.raises(SkillmendError, match=f"does not fit {PATH}"):
        changes(f"--- /dev/null\n+++ b/{PATH}\n@@ -0,0 +1 @@\n+New.\n", {PATH: SKILL})
