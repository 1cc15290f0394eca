"""Writes a repository's workflows, issue form and settings, and overwrites nobody's work unasked."""

import json
import posixpath
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from skillmend import templates
from skillmend.config import SETTINGS_PATH, read_settings
from skillmend.errors import SkillmendError
from skillmend.git import Git
from skillmend.judge.model.sdks import PROVIDERS
from skillmend.readiness import Check
from skillmend.tree import FolderTree


def write_settings(root: Path, skills: str, model: str | None) -> Check:
    """An existing file is never replaced: it holds more than `init` knows."""
    provider, _, name = (model or "").partition("/")
    if model not in (None, "builtin") and not (provider in PROVIDERS and name):
        raise SkillmendError(
            f"The workflows cannot call a model named {model!r}.",
            f"Write it as PROVIDER/MODEL, where PROVIDER is one of: {', '.join(PROVIDERS)}.",
        )
    source = FolderTree(root).read(SETTINGS_PATH)
    stored = read_settings(source)
    current = {"skills": posixpath.normpath(stored.skills), "model": stored.model or "builtin"}
    chosen = {"skills": skills or ".", "model": model or current["model"]}
    lines = {key: f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in chosen.items()}
    if source is None:
        return _write(root, SETTINGS_PATH, templates.render(SETTINGS_PATH, **lines))
    if changes := " and ".join(f"`{lines[key]}`" for key in chosen if chosen[key] != current[key]):
        return Check(SETTINGS_PATH, "missing", f"Kept {SETTINGS_PATH} as it is.", f"Set {changes} in it.")
    return Check(SETTINGS_PATH, "ok", f"Kept {SETTINGS_PATH}.")


def write_automation(
    root: Path, action: str | None, branch: str, may_replace: Callable[[str], bool]
) -> Iterator[Check]:
    before = {path: _read(root, path) for path in templates.automation()}
    previous = templates.action_in(before[templates.CHECK_WORKFLOW] or "")
    unedited = templates.automation(previous or templates.UNSET_ACTION, branch)
    action = action or previous or templates.installed_action() or templates.UNSET_ACTION
    for path, text in templates.automation(action, branch).items():
        if before[path] == text:
            yield Check(path, "ok", f"Kept {path}.")
        elif before[path] in (None, unedited[path]) or may_replace(path):
            yield _write(root, path, text)
        else:
            message = f"Kept {path}, which differs from what would be written."
            yield Check(path, "warning", message, "To replace it, add --force.")


def likely_default_branch(git: Git | None) -> str:
    if git is None:
        return "main"
    with suppress(SkillmendError):
        return git.branch(git.default_base())
    return git.text("branch", "--show-current") or "main"


def _read(root: Path, path: str) -> str | None:
    data = FolderTree(root).read(path)
    return None if data is None else data.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def _write(root: Path, path: str, text: str) -> Check:
    try:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())
    except OSError as error:
        raise SkillmendError(f"Cannot write {path}: {error.strerror}.", "Check that folder.") from error
    return Check(path, "ok", f"Wrote {path}.")
