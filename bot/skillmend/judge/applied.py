"""Which of the repository's skills a run applied."""

import re

from skillmend.errors import SkillmendError
from skillmend.judge.case import Applied, Case
from skillmend.judge.sight import Sight
from skillmend.run.model import Run, SkillLoad
from skillmend.skill.catalog import Catalog, Skill
from skillmend.text import clip

_MAX_CHANGE_NOTES = 3
# A literal is found far faster than a pattern. Its end serves for either case of the name.
_MAIN_FILE = re.compile(r"\.md(?<=(?i:SKILL)\.md)")


def build_case(run: Run, catalog: Catalog) -> tuple[Case, list[str]]:
    """The run with the skills that it loaded or that its reporter names, and why others are left out."""
    named = {skill.folder: skill for skill in map(catalog.find, run.named_skills)}
    notes: list[str] = []
    loaded: dict[str, tuple[Skill, SkillLoad]] = {}
    for load in run.skills:
        if skill := _loaded_skill(run, load, catalog, named):
            loaded.setdefault(skill.folder, (skill, load))
        else:
            notes.append(f"The run loaded `{clip(load.name, 80)}`, which is not a skill of this repository.")

    never_loaded = {
        skill.folder: skill
        for name in run.failed_loads
        for skill in catalog.candidates(name)
        if skill.folder not in loaded
    }
    notes += [f"`{skill.name}` failed to load, so the agent never saw it." for skill in never_loaded.values()]

    skills = [
        Applied(skill, (skill.main, *map(skill.document, _files_mentioned(run, skill))), None)
        for folder, skill in named.items()
        if folder not in loaded and folder not in never_loaded
    ]
    for folder, (skill, load) in loaded.items():
        if folder not in named and _was_being_edited(run, load):
            notes.append(f"The run read `{skill.name}` to edit it, which is not applying it.")
        elif Sight(run, load, skill.main).is_another_skill:
            notes.append(f"The agent saw another skill named `{skill.name}`, with other rules than this one.")
        else:
            skills.append(_applied(skill, load))
            notes += _changes_since(run, skills[-1])
    if not skills:
        notes.append(
            "The run applied no skill of this repository, so it says nothing about one. "
            "If the agent had a skill in its prompt, name it (`--skill NAME`, or the issue form's field)."
        )
    return Case(run, tuple(skills)), notes


def _loaded_skill(run: Run, load: SkillLoad, catalog: Catalog, named: dict[str, Skill]) -> Skill | None:
    """Among skills of one name: the reporter's choice, else the one with the text, else the folder, seen."""
    candidates = catalog.candidates(load.name)
    if len(candidates) < 2:
        return next(iter(candidates), None)
    seen_folder = "/" + load.folder.replace("\\", "/").strip("/")

    def likeness(skill: Skill) -> tuple[bool, float, int]:
        in_folder = len(skill.folder) if seen_folder.endswith(f"/{skill.folder}") else 0
        return skill.folder in named, Sight(run, load, skill.main).share_seen, in_folder

    best, runner_up, *_ = sorted(candidates, key=likeness, reverse=True)
    if likeness(best) == likeness(runner_up):
        folders = ", ".join(skill.folder for skill in candidates)
        raise SkillmendError(
            f"The run loaded `{load.name}`, which could be any of: {folders}.",
            "Name the right one by its folder with `--skill`, or narrow the `skills` setting.",
        )
    return best


def _applied(skill: Skill, load: SkillLoad) -> Applied:
    # Listing a skill's folder costs a git call, and most runs read nothing but SKILL.md.
    others = skill.markdown_files[1:] if len(load.files) > 1 else []
    references = [file for file in others if file in load.files]
    return Applied(skill, (skill.main, *map(skill.document, references)), load)


def _files_mentioned(run: Run, skill: Skill) -> list[str]:
    """With no load to go by, a reference counts as read when the report or a call names it."""
    calls = [step for step in run.steps if step.role == "tool"]
    return [
        file
        for file in skill.markdown_files[1:]
        if file in run.report or any(step.mentions(re.compile(re.escape(file))) for step in calls)
    ]


def _was_being_edited(run: Run, load: SkillLoad) -> bool:
    # A path argument or a patch header, not a document that merely refers to the skill.
    target = re.compile(rf"(?:path\W+|File: )[^\"\n]*?\b{re.escape(load.name)}[/\\]+SKILL\.md", re.IGNORECASE)
    edits = (step for step in run.steps if step.writes and step.mentions(_MAIN_FILE))
    return load.evidence == "read" and any(step.mentions(target) for step in edits)


def _changes_since(run: Run, applied: Applied) -> list[str]:
    """Said up front, since a judge that reads a corrected rule finds nothing to report."""
    notes: list[str] = []
    for document in applied.documents:
        sight = Sight(run, applied.load, document)
        if not sight.is_partial:
            changed = sight.unseen[: _MAX_CHANGE_NOTES - len(notes)]
            notes += [sight.explain(rule, applied.skill.name) for rule in changed]
    return notes
