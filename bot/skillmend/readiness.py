"""What a checkout shows about whether skillmend is set up."""

import re
from collections.abc import Iterator
from typing import Literal

import msgspec

from skillmend.config import SETTINGS_PATH
from skillmend.errors import SkillmendError
from skillmend.skill.catalog import Catalog
from skillmend.templates import BOT_WORKFLOW, CHECK_WORKFLOW, ISSUE_FORM, UNSET_ACTION
from skillmend.text import collapse, plural
from skillmend.tree import Tree

# In the order in which GitHub looks for one.
_CODEOWNERS = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Check(msgspec.Struct, frozen=True):
    name: str
    status: Literal["ok", "warning", "missing", "unknown"]
    """A warning is something that a team can do without; unknown is what could not be looked up."""
    message: str
    remedy: str = ""


class _Step(msgspec.Struct):
    uses: str = ""
    inputs: dict[str, str] = msgspec.field(default={}, name="with")


class _Job(msgspec.Struct):
    steps: list[_Step] = []


class _Workflow(msgspec.Struct):
    jobs: dict[str, _Job] = {}


def bot_inputs(tree: Tree) -> dict[str, str]:
    """What the bot's workflow passes to the action, whose name it is free to choose."""
    import yaml

    try:
        workflow = msgspec.convert(yaml.load(tree.read(BOT_WORKFLOW) or "{}", yaml.BaseLoader), _Workflow)
    except (yaml.YAMLError, msgspec.ValidationError) as error:
        raise SkillmendError(
            f"{BOT_WORKFLOW} is not a valid workflow: {collapse(str(error))}.",
            "Correct it, or replace it with `skillmend init --force`.",
        ) from error
    steps = (step for job in workflow.jobs.values() for step in job.steps)
    return {
        name: value
        for step in steps
        if not step.uses.startswith("actions/")
        for name, value in step.inputs.items()
    }


def check_files(tree: Tree, catalog: Catalog) -> Iterator[Check]:
    yield check_skills(catalog)
    yield check_workflows(tree)
    if tree.read(ISSUE_FORM) is None:
        yield Check("issue-form", "warning", f"There is no {ISSUE_FORM}.", "Run `skillmend init`.")
    yield check_code_owner(tree)


def check_skills(catalog: Catalog) -> Check:
    if not catalog.skills:
        remedy = "Add one, or correct the setting `skills`. For skills in another repository, run this there."
        return Check("skills", "missing", "No SKILL.md was found.", remedy)
    names = ", ".join(skill.name for skill in catalog.skills[:5]) + (", …" if catalog.skills[5:] else "")
    return Check("skills", "ok", f"Found {plural(len(catalog.skills), 'skill')}: {names}.")


def check_workflows(tree: Tree) -> Check:
    for path in (BOT_WORKFLOW, CHECK_WORKFLOW):
        workflow = tree.read(path)
        if workflow is None:
            return Check("workflows", "missing", f"There is no {path}.", "Run `skillmend init`.")
        if UNSET_ACTION.encode() in workflow:
            return Check(
                "workflows",
                "missing",
                "The workflows cannot run yet: they do not say where the action is.",
                "Push skillmend to a repository of yours, and run `skillmend init --action OWNER/REPO@SHA`.",
            )
    return Check("workflows", "ok", "Both workflows are there.")


def check_code_owner(tree: Tree) -> Check:
    owners = next((found for found in map(tree.read, _CODEOWNERS) if found is not None), b"")
    rules = [line.partition("#")[0].split() for line in owners.decode("utf-8-sig", "replace").splitlines()]
    for path in (BOT_WORKFLOW, CHECK_WORKFLOW, SETTINGS_PATH):
        # The last rule that matches decides, and one with no owner releases the path.
        last = next((rule for rule in reversed(rules) if rule and _covers(rule[0], path)), [])
        if len(last) < 2:
            return Check(
                "code-owner",
                "missing",
                f"{path} has no code owner, so a pull request can switch its own check off.",
                "Add `/.github/ @YOUR-TEAM` to CODEOWNERS, and require a code owner's review.",
            )
    return Check("code-owner", "ok", "The workflows and settings have a code owner.")


def _covers(pattern: str, path: str) -> bool:
    """As in .gitignore, except that `folder/*` does not reach into subfolders."""
    parts = re.split(r"(\*\*/?|[*?])", pattern.strip("/"))
    body = "".join(_WILDCARDS.get(part) or re.escape(part) for part in parts)
    start = "" if "/" in pattern.rstrip("/") else "(?:.*/)?"
    end = "" if pattern.endswith("/*") else "/.*" if pattern.endswith("/") else "(?:/.*)?"
    return bool(re.fullmatch(start + body + end, path))
