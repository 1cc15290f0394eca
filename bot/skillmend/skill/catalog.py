"""Finding the skills in a tree, and the files that belong to each."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property

from skillmend.errors import SkillmendError
from skillmend.skill.blocks import frontmatter_length, split_lines
from skillmend.skill.document import Document, parse
from skillmend.tree import SKILL_FILES, Tree, is_under

MAX_FILE_BYTES = 8 * 1024 * 1024
_PROJECT_PAPERS = r"(?i)(?:^|/)(?:readme|changelog|licen[sc]e|contributing|notice|skill-)[^/]*$"
_NAMING_KEYS = r"(?m)^(?:name|aliases)[ \t]*:.*(?:\n[ \t-].*)*"
_LISTED_IN_ERRORS = 20


class UnreadableFile(SkillmendError):
    def __init__(self, path: str, problem: str, remedy: str) -> None:
        super().__init__(f"{path} {problem}.", remedy)
        self.path = path


class Skill:
    """The folder of a SKILL.md. Files are read and parsed on first use."""

    def __init__(self, tree: Tree, folder: str) -> None:
        self.tree = tree
        self.folder = folder
        self._documents: dict[str, Document] = {}

    def path(self, file: str) -> str:
        return f"{self.folder}/{file}" if self.folder else file

    def read(self, file: str) -> bytes | None:
        leaves_folder = file.startswith("/") or ".." in file.replace("\\", "/").split("/")
        return None if leaves_folder else self.tree.read(self.path(file))

    def document(self, file: str) -> Document:
        if file not in self._documents:
            self._documents[file] = parse(_decode(self.path(file), self.read(file)), file)
        return self._documents[file]

    def version(self, file: str) -> Document:
        """The file on one side of a change: an empty document where it does not exist."""
        return parse("", file) if self.read(file) is None else self.document(file)

    @cached_property
    def main_file(self) -> str:
        return next((file for file in SKILL_FILES if self.read(file) is not None), SKILL_FILES[0])

    @property
    def exists(self) -> bool:
        return self.read(self.main_file) is not None

    @property
    def main(self) -> Document:
        return self.document(self.main_file)

    @cached_property
    def markdown_files(self) -> list[str]:
        """SKILL.md, then the Markdown that an agent may be sent to. Skills inside this one keep theirs."""
        files = [path.removeprefix(self.path("")) for path in self.tree.files(self.folder)]
        inner = [posixpath.dirname(file) for file in files if "/" in file and _is_skill_file(file)]
        return [
            self.main_file,
            *(
                file
                for file in files
                if file.endswith(".md")
                and not _is_skill_file(file)
                and not any(is_under(file, folder) for folder in inner)
                and self._is_guidance(file)
            ),
        ]

    def documents(self) -> Iterator[Document]:
        """SKILL.md first. The folder is listed only if the caller reads on."""
        yield self.main
        yield from map(self.document, self.markdown_files[1:])

    @property
    def name(self) -> str:
        return next(iter(self._declared("name")), posixpath.basename(self.folder) or "skill")

    @property
    def aliases(self) -> list[str]:
        return [alias.strip() for entry in self._declared("aliases") for alias in re.split("[,，]", entry)]

    def _is_guidance(self, file: str) -> bool:
        if file.startswith("references/") or file in self.main.source:
            return True
        # A skill at the root shares its folder with a whole project.
        return bool(self.folder) and not re.search(_PROJECT_PAPERS, file)

    def _declared(self, key: str) -> list[str]:
        value = self._naming.get(key)
        return [
            entry
            for entry in (value if isinstance(value, list) else [value])
            if isinstance(entry, str) and entry
        ]

    @cached_property
    def _naming(self) -> dict[str, object]:
        """Only the keys that name the skill are parsed: agents put up with bad YAML in the others."""
        import yaml

        lines = split_lines((self.read(self.main_file) or b"").decode(errors="replace"))
        keys = re.findall(_NAMING_KEYS, "".join(lines[: frontmatter_length(lines)][1:-1]))
        try:
            naming = yaml.load("\n".join(keys), yaml.BaseLoader)
        except yaml.YAMLError:
            return {}
        return naming if isinstance(naming, dict) else {}


class Catalog:
    def __init__(self, tree: Tree, folder: str = "", exclude: Sequence[str] = ()) -> None:
        self.tree = tree
        self.folder = folder
        self._exclude = exclude
        self._named: dict[str, list[Skill]] = {}

    @cached_property
    def skills(self) -> list[Skill]:
        folders = dict.fromkeys(path.rpartition("/")[0] for path in self._markdown if _is_skill_file(path))
        return [Skill(self.tree, folder) for folder in folders if not is_excluded(folder, self._exclude)]

    @cached_property
    def _markdown(self) -> list[str]:
        return [path for path in self.tree.files(self.folder) if path.endswith(".md")]

    def markdown_paths(self) -> Iterator[str]:
        """Those of all the Markdown inside skills."""
        folders = {skill.folder for skill in self.skills}
        return (path for path in self._markdown if not folders.isdisjoint(_folders_above(path)))

    def candidates(self, name: str) -> list[Skill]:
        """The skills that answer to a folder path, name or alias, with or without a `plugin:` prefix."""
        if name not in self._named:
            self._named[name] = self._search(name)
        return self._named[name]

    def get(self, name: str) -> Skill | None:
        found = self.candidates(name)
        if len(found) > 1:
            raise SkillmendError(
                f"The name {name!r} fits {len(found)} skills: {_listed([skill.folder for skill in found])}.",
                "Give the folder's path, or leave the copies out with the `exclude` setting.",
            )
        return found[0] if found else None

    def find(self, name: str) -> Skill:
        if skill := self.get(name):
            return skill
        import difflib

        names = [posixpath.basename(skill.folder) or skill.name for skill in self.skills]
        if not names:
            remedy = (
                f"There is no SKILL.md under {self.folder or 'this folder'}; point `--skills` at the skills."
            )
        elif close := difflib.get_close_matches(name, names, n=3):
            remedy = f"Did you mean {' or '.join(close)}?"
        else:
            remedy = f"The skills are: {_listed(names)}."
        raise SkillmendError(f"No skill is named {name!r}.", remedy)

    def _search(self, name: str) -> list[Skill]:
        path = posixpath.normpath(name.replace("\\", "/"))
        path = posixpath.dirname(path) if _is_skill_file(path) else path
        if "/" in path and (by_path := [skill for skill in self.skills if skill.folder == path]):
            return by_path
        qualified = posixpath.basename(path).lstrip("$").lower()
        plugin, _, bare = qualified.rpartition(":")
        if not bare:
            return []
        # A byte search spares nearly every skill the YAML parser.
        likely = [skill for skill in self.skills if _is_folder(skill, bare) or _mentions_early(skill, bare)]
        named = [
            skill for skill in likely if _is_folder(skill, bare) or skill.name.lower() in (bare, qualified)
        ]
        found = named or [skill for skill in likely if bare in map(str.lower, skill.aliases)]
        return [skill for skill in found if plugin in skill.folder.lower().split("/") and plugin] or found


def skill_around(path: str, tree: Tree) -> Skill | None:
    """The innermost skill whose folder holds the path."""
    skills = (Skill(tree, folder) for folder in _folders_above(path))
    return next((skill for skill in skills if skill.exists), None)


def _folders_above(path: str) -> Iterator[str]:
    while path:
        path = path.rpartition("/")[0]
        yield path


def is_excluded(folder: str, patterns: Sequence[str]) -> bool:
    return any(
        fnmatchcase(f"{folder}/", f"{pattern.rstrip('/*')}/*") or fnmatchcase(folder, pattern)
        for pattern in patterns
    )


def _is_skill_file(path: str) -> bool:
    return path.rpartition("/")[2] in SKILL_FILES


def _is_folder(skill: Skill, name: str) -> bool:
    return skill.folder.rpartition("/")[2].lower() == name


def _mentions_early(skill: Skill, name: str) -> bool:
    frontmatter = (skill.read(skill.main_file) or b"").partition(b"\n---")[0].decode(errors="replace").lower()
    return name in frontmatter and any(name in entry for entry in re.findall(_NAMING_KEYS, frontmatter))


def _listed(names: list[str]) -> str:
    rest = len(names) - _LISTED_IN_ERRORS
    return ", ".join(names[:_LISTED_IN_ERRORS]) + (f" and {rest} more" if rest > 0 else "")


def _decode(path: str, data: bytes | None) -> str:
    if data is None:
        raise UnreadableFile(path, "does not exist", "Check the path.")
    if len(data) > MAX_FILE_BYTES:
        raise UnreadableFile(
            path, f"is over the limit of {MAX_FILE_BYTES >> 20} MiB", "Split it into smaller files."
        )
    if b"\0" in data:
        raise UnreadableFile(path, "holds NUL bytes, as UTF-16 and binary files do", "Save it as UTF-8 text.")
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnreadableFile(path, f"is not UTF-8 (line {line})", "Save it as UTF-8 text.") from error
