"""The hashed requirements files agree with pyproject.toml. `make lock` mends a failure here."""

import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
RUNTIME = PYPROJECT["project"]["dependencies"]
EXTRAS = PYPROJECT["project"]["optional-dependencies"]
GROUPS = PYPROJECT["dependency-groups"]
WANTED = {
    "action": RUNTIME,
    **{extra: RUNTIME + requirements for extra, requirements in EXTRAS.items()},
    "dev": [*RUNTIME, *(one for extra in EXTRAS.values() for one in extra), *GROUPS["dev"]],
    "tools": GROUPS["tools"],
}


def entries(lock):
    return (ROOT / f"requirements/{lock}.txt").read_text("utf-8").replace("\\\n", "").splitlines()


def pins(lock):
    return {tuple(entry.split()[0].split("==")) for entry in entries(lock)}


@pytest.mark.parametrize("lock", WANTED)
def test_a_lock_satisfies_what_the_project_asks_for(lock):
    for wanted in map(Requirement, WANTED[lock]):
        versions = [version for name, version in pins(lock) if name == canonicalize_name(wanted.name)]
        assert versions, f"{wanted} is not locked"
        assert all(version in wanted.specifier for version in versions), f"{wanted} is locked at {versions}"


@pytest.mark.parametrize("lock", WANTED)
def test_a_lock_holds_only_hashed_pins(lock):
    for entry in entries(lock):
        assert re.fullmatch(r"[\w-]+==[\w.]+( ; [^/]+?)?( +--hash=sha256:[0-9a-f]{64})+", entry)


@pytest.mark.parametrize("lock", ["action", *EXTRAS])
def test_the_action_installs_the_versions_that_are_tested(lock):
    assert pins(lock) <= pins("dev")


def test_each_model_sdk_is_in_its_own_lock_alone():
    for lock in ["action", *EXTRAS]:
        assert {name for name, _ in pins(lock)} & set(EXTRAS) == {lock} - {"action"}
