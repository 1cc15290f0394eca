"""The one skill detector, shared by every format. A skill that was only listed is not loaded."""

import posixpath
import re
from typing import Literal

import msgspec

from skillmend.run.injected import SkillText, split_skill
from skillmend.run.reads import Read, covers_file, file_text, normal_path, reads_of
from skillmend.run.record import Entry, Load, Record
from skillmend.run.tools import kind_by_name, path_of
from skillmend.run.values import first, string, unquoted

MAIN = "SKILL.md"
_MARKDOWN = re.compile(rb"\.md\b")
_MAIN_FILE = re.compile(rb"(?i)skill\.md")
_FRONTMATTER_NAME = r"""(?m)^---\n(?:(?!---).*\n){0,20}?name: *["']?([^\s"']+)"""
_HOME_FOLDER = r"/(?:home|Users)/[^/]+\Z"
_UNKNOWN_SKILL = r"(?i)(?:error: )?(?:unknown skill|skill \S+ not found)"
# What some logs hold in place of a file's or skill's text.
_NOT_THE_TEXT = (
    r"Launching skill|Successfully loaded|Skill \S+ (?:loaded|activated|completed)|Read \d+ lines"
    r"|File unchanged since|\[Old tool result|(?:.*\n){0,20}… \+\d+ lines|\s*\Z"
)


class _Found(msgspec.Struct):
    step: int
    evidence: Literal["loaded", "read"] = "read"
    folder: str = ""
    files: dict[str, int] = {}
    reads: dict[str, list[tuple[Read, str]]] = {}

    def load(self, name: str) -> Load:
        texts = {
            file: "\n".join(dict.fromkeys(text for _, text in reads)) for file, reads in self.reads.items()
        }
        partial = [file for file, reads in self.reads.items() if not covers_file(reads)]
        return Load(name, self.step, self.folder, self.evidence, self.files, partial, texts)


def skill_name(spelling: str) -> str:
    """`plugin:name`, `/name`, `$name` and a path all name the skill by their last part."""
    return _last_part(spelling.strip()).rpartition(":")[2].lstrip("$")


def _last_part(location: str) -> str:
    """A home folder's name is a person's, and could no longer be redacted without its path."""
    folder = _folder_of(location)
    return "" if re.search(_HOME_FOLDER, folder) else posixpath.basename(folder)


def _folder_of(location: str) -> str:
    path = normal_path(location)
    return posixpath.dirname(path) if _is_main(path) else path


def _is_main(path: str) -> bool:
    return posixpath.basename(path).lower() == MAIN.lower()


def detect_skills(record: Record) -> tuple[list[Load], list[str]]:
    """The skills that reached the agent, in order, and the names of those that failed to load."""
    if record.loads is not None:
        return record.loads, record.failed_loads
    detector = _Detector(record)
    failed = dict.fromkeys(map(skill_name, [*record.failed_loads, *detector.failed]))
    loads = [found.load(name) for name, found in detector.found.items()]
    return sorted(loads, key=lambda load: load.step), [n for n in failed if n and n not in detector.found]


class _Detector:
    def __init__(self, record: Record) -> None:
        self.found: dict[str, _Found] = {}
        self.failed: list[str] = []
        self._writes: list[Entry] = []
        self._written_skills: set[str] = set()
        self._latest = ""
        for skill in record.preloaded:
            self._load(skill, 0)
        for entry in record.entries:
            if entry.tool:
                self._see_call(entry)
            for skill in entry.injected:
                self._load(skill, entry.number)
        self._drop_subject_matter()

    def _see_call(self, entry: Entry) -> None:
        if kind_by_name(entry.tool) == "skill":
            if entry.answered:
                self._see_skill_tool(entry)
            return
        raw = (
            entry.raw_input
            if isinstance(entry.raw_input, msgspec.Raw)
            else entry.input.encode(errors="replace")
        )
        if not _MARKDOWN.search(raw) or entry.refused:
            return
        if entry.kind == "write":
            self._writes.append(entry)
            if _is_main(path := normal_path(path_of(entry.arguments))):
                self._written_skills.add(skill_name(path))
        elif self.found or _MAIN_FILE.search(raw):
            for read in reads_of(entry) or _reads_by_frontmatter(entry):
                self._see_read(entry, read)

    def _see_skill_tool(self, entry: Entry) -> None:
        arguments = entry.arguments
        name = skill_name(
            string(first(arguments, "skill", "name", "skill_name", "skillName", "command") or arguments)
        )
        output = entry.output
        if entry.has_error or entry.refused or re.match(_UNKNOWN_SKILL, output):
            self.failed.append(name)
            return
        # Hermes answers with JSON; a runtime that only acknowledges the call injects the text later.
        text = string(unquoted(output), "content") or (output if output.count("\n") > 2 else None)
        if file := normal_path(string(arguments, "file_path")):
            if name in self.found and text:
                self._note(self.found[name], file, entry.number, Read(file), text)
        else:
            skill = split_skill(output)[0] or SkillText(name, body=text)
            self._load(skill._replace(name=name or skill.name), entry.number)
        entry.shows_skill = not re.match(_NOT_THE_TEXT, text or "")

    def _load(self, skill: SkillText, step: int) -> None:
        name = skill_name(skill.name or skill.location)
        latest = self.found.get(self._latest)
        # A skill's folder may be named otherwise than the skill that the call just asked for.
        if not skill.name and name not in self.found and latest and not latest.reads and latest.step == step:
            name = self._latest
        if not name:
            return
        self._latest = name
        found = self.found.setdefault(name, _Found(step, files={MAIN: step}))
        found.evidence = "loaded"
        found.folder = _folder_of(skill.location) or found.folder
        if skill.body:
            self._note(found, MAIN, step, Read(MAIN), skill.body)

    def _see_read(self, entry: Entry, read: Read) -> None:
        is_main = _is_main(read.path)
        owner = None if is_main else self._owner(read.path)
        if not (is_main or owner) or not entry.answered:
            return
        text = file_text(entry.output)
        declared = re.search(_FRONTMATTER_NAME, text)
        failed = entry.has_error or f"{posixpath.basename(read.path)}: No such file" in text
        # In a chain of commands, the failure may be another's.
        if (failed and (read.alone or not declared)) or (entry.kind == "shell" and not text.strip()):
            return
        if is_main:
            name = _last_part(read.path)
            # The path may be relative to the skill's own folder, or hold a variable.
            if not re.fullmatch(r"\w[\w. -]*", name):
                name = declared[1] if declared else ""
            if not name or name in self._written_skills:
                return
            owner = self.found.setdefault(name, _Found(entry.number, folder=_folder_of(read.path))), MAIN
        if owner:
            self._note(*owner, entry.number, read, text)
            entry.shows_skill = read.alone

    def _owner(self, path: str) -> tuple[_Found, str] | None:
        """The loaded skill that a file belongs to, and the file's path inside it."""
        for name, found in self.found.items():
            folder = posixpath.basename(found.folder) or name
            before, marker, file = f"/{path}".rpartition(f"/{folder}/")
            spelled, known = f"/{before.lstrip('/')}/{folder}", f"/{found.folder.lstrip('/')}"
            # Either path may be relative, and a skill is often installed in more than one place.
            if marker and (before.endswith("skills") or spelled.endswith(known) or known.endswith(spelled)):
                return found, file
        return None

    @staticmethod
    def _note(found: _Found, file: str, step: int, read: Read, text: str) -> None:
        found.files.setdefault(file, step)
        if not re.match(_NOT_THE_TEXT, text):
            found.reads.setdefault(file, []).append((read, text))

    def _drop_subject_matter(self) -> None:
        """An agent whose runtime loads its skills did not apply one that it only opened to write about."""
        if any(found.evidence == "loaded" for found in self.found.values()):
            documents = [entry for entry in self._writes if path_of(entry.arguments).endswith(".md")]
            self.found = {
                name: found
                for name, found in self.found.items()
                if found.evidence == "loaded"
                or not any(e.number > found.step and name in e.input for e in documents)
            }


def _reads_by_frontmatter(entry: Entry) -> list[Read]:
    """For any other tool or script: its input names a SKILL.md and its output holds that frontmatter."""
    if MAIN not in entry.input or kind_by_name(entry.tool) == "delegate":
        return []
    names = re.findall(_FRONTMATTER_NAME, file_text(entry.output))
    spelled = entry.input.replace("\\", "/")
    return [Read(f"{name}/{MAIN}", None, alone=False) for name in names[:50] if f"{name}/{MAIN}" in spelled]
