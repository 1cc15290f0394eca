"""The files that `skillmend init` writes under `.github/`."""

import json
import re
from importlib import metadata, resources
from string import Template

BOT_WORKFLOW = ".github/workflows/skillmend.yml"
CHECK_WORKFLOW = ".github/workflows/skill-lint.yml"
ISSUE_FORM = ".github/ISSUE_TEMPLATE/skillmend.yml"
MODEL_KEY_SECRET = "SKILLMEND_MODEL_KEY"
ATTACHMENT_TOKEN_SECRET = "SKILLMEND_ATTACHMENT_TOKEN"

UNSET_ACTION = f"OWNER/skillmend@{'0' * 40}"
"""skillmend has no public home. Whoever owns this name, no commit has this id, so nothing can run."""

_ACTION = re.compile(r"[\w-]+/[\w.-]+(/[\w./-]+)?@[\w./-]+", re.ASCII)


def render(path: str, **values: str) -> str:
    template = resources.files(__name__).joinpath(path.removeprefix(".github/")).read_text("utf-8")
    return Template(template).safe_substitute(values)


def automation(action: str = UNSET_ACTION, branch: str = "main") -> dict[str, str]:
    """The two workflows and the issue form, by path."""
    # YAML would read a branch such as 1.0 as a number.
    name = branch if branch in ("main", "master") else json.dumps(branch)
    return {
        path: render(path, action=action, branch=name) for path in (BOT_WORKFLOW, CHECK_WORKFLOW, ISSUE_FORM)
    }


def is_action(reference: str) -> bool:
    return bool(_ACTION.fullmatch(reference))


def action_in(workflow: str) -> str | None:
    """The action that the gate's step uses, once one is set."""
    found = re.search(r"uses: (\S+).*\n +with:\n +job: gate", workflow)
    return found[1] if found and found[1] != UNSET_ACTION else None


def installed_action() -> str | None:
    """The commit on GitHub that this copy was installed from: code that the user has chosen already."""
    origin = json.loads(metadata.distribution("skillmend").read_text("direct_url.json") or "{}")
    found = re.fullmatch(
        r"(?:https|ssh)://(?:[^/@]+@)?github\.com/([\w-]+/[\w.-]+?)(?:\.git)?/?", origin.get("url", "")
    )
    return f"{found[1]}@{origin['vcs_info']['commit_id']}" if found and "vcs_info" in origin else None
