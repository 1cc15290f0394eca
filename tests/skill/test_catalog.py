import pytest

from skillmend.errors import SkillmendError
from skillmend.skill.catalog import Catalog
from skillmend.tree import FolderTree
from tests.support import skill_of, tree_of

TREE = tree_of(
    {
        ".agents/skills/ship/SKILL.md": "---\nname: release\naliases: deploy, 发布\nx: a: b\n---\nGo.\n",
        "plugins/web/skills/test/SKILL.md": "Test the site.\n",
        "plugins/api/skills/test/SKILL.md": "\ufeff---\r\naliases:\r\n  - check\r\n---\r\nTest the API.\r\n",
    }
)


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        *(
            (name, ".agents/skills/ship")
            for name in ("ship", "Release", "deploy", "发布", "x:release", "/ship")
        ),
        ("web:test", "plugins/web/skills/test"),
        ("check", "plugins/api/skills/test"),
        ("plugins/api/skills/test/SKILL.md", "plugins/api/skills/test"),
    ],
)
def test_finds_by_folder_name_alias_or_plugin(name, folder):
    assert Catalog(TREE).find(name).folder == folder


def test_an_ambiguous_name_lists_the_candidates():
    with pytest.raises(SkillmendError, match="plugins/api/skills/test, plugins/web/skills/test"):
        Catalog(TREE).find("test")


def test_excluding_a_copy_settles_the_name():
    assert Catalog(TREE, exclude=["plugins/api"]).find("test").folder == "plugins/web/skills/test"


def test_an_unknown_name_gets_a_suggestion():
    with pytest.raises(SkillmendError, match="Did you mean ship"):
        Catalog(TREE).find("shipp")


def test_a_symlinked_mirror_counts_once(repo):
    repo.write("skills/ship/SKILL.md", "Go.\n")
    (repo.root / ".claude").mkdir()
    (repo.root / ".claude/skills").symlink_to("../skills")
    assert [skill.folder for skill in Catalog(FolderTree(repo.root)).skills] == ["skills/ship"]


def test_a_skill_owns_its_guidance_but_not_inner_skills_or_project_papers():
    files = dict.fromkeys(["references/a.md", "CHANGELOG.md", "inner/SKILL.md", "inner/b.md", "run.sh"], "x")
    assert skill_of("Go.\n", files=files).markdown_files == ["SKILL.md", "references/a.md"]


def test_a_skill_at_the_root_owns_only_what_it_points_to():
    tree = tree_of({"SKILL.md": "See guide.md.\n", "guide.md": "x", "docs/other.md": "x"})
    assert Catalog(tree).skills[0].markdown_files == ["SKILL.md", "guide.md"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("Go.".encode("utf-16"), "NUL bytes"),
        ("先测试".encode("gbk"), "not UTF-8"),
        (b"x" * 9_000_000, "limit"),
    ],
    ids=["utf-16", "gbk", "huge"],
)
def test_an_unreadable_skill_names_the_cause(data, cause):
    with pytest.raises(SkillmendError, match=cause):
        skill_of(data).document("SKILL.md")
