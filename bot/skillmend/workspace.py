"""The repository, or plain folder, that a command works in."""

import os
from dataclasses import dataclass
from pathlib import Path

from skillmend.config import Settings, settings_of
from skillmend.errors import SkillmendError
from skillmend.git import Git
from skillmend.skill.catalog import Catalog, Skill
from skillmend.tree import SKILL_FILES, FolderTree


@dataclass(frozen=True)
class Workspace:
    root: Path
    git: Git | None
    tree: FolderTree
    settings: Settings
    catalog: Catalog

    @classmethod
    def open(cls, skills: str | Path | None = None, start: Path | None = None) -> "Workspace":
        """The root is the git repository around the skills, else the starting folder if they lie in it."""
        start = (start or Path.cwd()).resolve()
        folder = (start / (skills or "")).resolve()
        folder = folder.parent if folder.name in SKILL_FILES else folder
        if not folder.is_dir():
            raise SkillmendError(
                f"There is no folder {skills}.",
                "`--skills` takes the folder of the skills; a skill's name goes with `--skill`.",
            )
        git = Git.discover(folder)
        root = git.root if git else start if folder.is_relative_to(start) else folder
        # A folder that the user names is searched even if git ignores it.
        tree = git.work_tree() if git and not skills else FolderTree(root)
        settings = settings_of(tree)
        searched = folder if skills else (root / settings.skills).resolve()
        if not searched.is_relative_to(root):
            raise SkillmendError(
                "The `skills` setting points outside the repository.", "Give a folder inside it."
            )
        relative = "/".join(searched.relative_to(root).parts)
        return cls(root, git, tree, settings, Catalog(tree, relative, () if skills else settings.exclude))

    @classmethod
    def with_skill(cls, name_or_path: str, skills: str | Path | None = None) -> tuple["Workspace", Skill]:
        path = Path(name_or_path)
        files = [path] if path.name in SKILL_FILES else [path / file for file in SKILL_FILES]
        # Resolved, so that an edit through a mirror lands in the real file.
        real = next((file.resolve() for file in files if os.path.isfile(file)), None)  # noqa: PTH113 (never raises)
        if not real:
            workspace = cls.open(skills)
            return workspace, workspace.catalog.find(name_or_path)
        around = Git.discover(real.parent)
        nearby = Path.cwd() if real.is_relative_to(Path.cwd().resolve()) else real.parent.parent
        workspace = cls.open(start=around.root if around else nearby)
        return workspace, Skill(workspace.tree, "/".join(real.parent.relative_to(workspace.root).parts))
