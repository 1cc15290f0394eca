"""The action's set-up: a private environment with the locked dependencies and this copy of skillmend.

It runs before anything is installed, so it uses the standard library alone.
"""

import os
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import venv
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

SOURCE = Path(__file__).resolve().parent
LOCKS = SOURCE.parent / "requirements"
SDKS = {
    "anthropic": "anthropic",
    "bedrock": "anthropic",
    "vertex": "anthropic",
    "openai": "openai",
    "azure": "openai",
}


def choose_lock(env: Mapping[str, str]) -> Path:
    """A model's SDK is installed only for a job that will call that model."""
    if env.get("SKILLMEND_MODEL_COMMAND"):
        model = ""
    elif env.get("SKILLMEND_JOB") == "gate":
        model = _setting(env, "gate-model") or env.get("SKILLMEND_MODEL", "")
    elif env.get("SKILLMEND_RUNS") or env.get("GITHUB_EVENT_NAME") == "issues":
        model = env.get("SKILLMEND_MODEL") or _setting(env, "model")
    else:
        model = ""
    provider = model.strip().partition("/")[0]
    return LOCKS / f"{SDKS.get(provider, 'action')}.txt"


def _setting(env: Mapping[str, str], name: str) -> str:
    """From the repository around the skills, which may be a second checkout."""
    skills = Path(env["GITHUB_WORKSPACE"], env.get("SKILLMEND_SKILLS", "")).resolve()
    checkouts = (folder for folder in (skills, *skills.parents) if (folder / ".git").exists())
    try:
        text = Path(next(checkouts, env["GITHUB_WORKSPACE"]), ".github/skillmend.toml").read_text("utf-8-sig")
        return str(tomllib.loads(text).get(name, ""))
    except (OSError, ValueError):
        return ""  # skillmend itself says what is wrong with the file.


def install(lock: Path, home: str) -> Path:
    """Fill the folder with the environment, and return its interpreter."""
    # Borrowing the runner's pip saves seconds.
    has_pip = find_spec("pip") is not None
    venv.create(home, symlinks=os.name != "nt", with_pip=not has_pip)
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    python = Path(paths["scripts"], "python")
    pip = [sys.executable if has_pip else str(python), "-I", "-m", "pip", "install"]
    exactly_the_lock = ["--require-hashes", "--no-deps", "--only-binary=:all:", "--requirement", str(lock)]
    quickly = ["--no-compile", "--no-cache-dir", "--disable-pip-version-check", "--quiet"]
    privately = ["--target", paths["purelib"], "--no-user", "--root-user-action=ignore"]
    if subprocess.run([*pip, *exactly_the_lock, *quickly, *privately], cwd=home).returncode:
        sys.exit(
            "::error::pip could not install skillmend's dependencies. "
            "Check that the runner reaches a package index, and run the job again."
        )
    Path(paths["purelib"], "skillmend.pth").write_text(f"{SOURCE}\n", "locale")
    return python


def main() -> None:
    python = install(
        choose_lock(os.environ), tempfile.mkdtemp(prefix="skillmend-", dir=os.environ["RUNNER_TEMP"])
    )
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as outputs:
        outputs.write(f"python={python}\n")


if __name__ == "__main__":
    main()
