"""Times every command and the action, as ratios to baselines of the same run.

usage: python -m bench [commands] [scale] [logs] [action]
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple

from bench import logs
from bench.repositories import EXAMPLES, repository
from bench.timing import Process, compare, python, skillmend
from tests.github.fake import FakeGitHub
from tests.support import Repo

LARGEST_REAL_SKILL = 300_000
RUN = EXAMPLES / "runs" / "defect.jsonl"
IMPORTS = "import click, markdown_it, unidiff"
COLLECT = "import json, sys; rows = [json.loads(line) for line in open(sys.argv[1], 'rb')]"


class Row(NamedTuple):
    name: str
    subject: Process
    baseline_name: str
    baseline: Process
    target: float | None = None
    repeats: int = 11


def lint(folder: Path, kind: str = "lapse") -> Process:
    return skillmend("lint", "--base", "main", "--head", kind, "--type", kind, folder=folder)


def command_rows(home: Path) -> Iterator[Row]:
    small, large = repository(home / "10", 10), repository(home / "1000", 1000)
    imports = python("-c", IMPORTS, folder=home)
    fix = "fix: rule 2 '--prod' -> --production"
    (home / "lapse.patch").write_text(Repo(small).git("diff", "main", "lapse") + "\n")
    api = f"from skillmend import api; api.reflect([{str(RUN)!r}], outcome='failure')"
    yield Row("--help", skillmend("--help", folder=small), "imports", imports)
    yield Row("lint, a lapse", lint(small), "imports", imports, 1.8)
    yield Row("lint, a defect", lint(small, "defect"), "imports", imports, 1.8)
    patch = skillmend("lint", "--diff", home / "lapse.patch", "--type", "lapse", folder=small)
    yield Row("lint --diff", patch, "imports", imports, 1.8)
    for size, folder in (("10", small), ("1,000", large)):
        commands = {
            "rules": ("rules", "release"),
            "evolve": ("evolve", "release", "--feedback", fix),
            "reflect": ("reflect", RUN, "--outcome", "failure"),
            "log": ("log",),
        }
        for name, arguments in commands.items():
            target = 4 if name == "reflect" else None
            yield Row(
                f"{name}, {size} skills", skillmend(*arguments, folder=folder), "imports", imports, target
            )
    yield Row("api.reflect, 1,000 skills", python("-c", api, folder=large), "imports", imports, 4)
    yield Row("inspect", skillmend("inspect", RUN, folder=small), "imports", imports)
    yield Row("report --dry-run", skillmend("report", RUN, "--dry-run", folder=small), "imports", imports)
    yield Row("init, 1,000 skills", skillmend("init", "--force", folder=large), "imports", imports)
    Repo(small).git("switch", "--quiet", "defect")
    scorer = "grep -c production skills/release/SKILL.md || true"
    yield Row(
        "gate, a trivial scorer", skillmend("gate", "--command", scorer, folder=small), "imports", imports
    )


def scale_rows(home: Path) -> Iterator[Row]:
    few, many = repository(home / "few", 10), repository(home / "many", 5000)
    yield Row("lint, 5,000 skills", lint(many), "10 skills", lint(few), 1.2)
    long, longer = (repository(home / f"long-{times}", 10, times * LARGEST_REAL_SKILL) for times in (1, 10))
    for kind in ("lapse", "defect"):
        yield Row(
            f"lint, a {kind} in a 3 MB skill", lint(longer, kind), "300 kB skill", lint(long, kind), 10, 3
        )
    batch = home / "batch"
    batch.mkdir()
    for number in range(200):
        log = (EXAMPLES / "runs" / f"{('defect', 'lapse', 'flaky')[number % 3]}.jsonl").read_text()
        (batch / f"{number}.jsonl").write_text(log.replace("3.2", f"3.{number}"))
    one, all_ = (skillmend("reflect", path, "--outcome", "failure", folder=few) for path in (RUN, batch))
    yield Row("reflect, 200 runs", all_, "1 run", one, repeats=3)


def log_rows(home: Path) -> Iterator[Row]:
    skills = Repo(home / "logs")
    skills.commit("Add the skill", {"skills/release/SKILL.md": logs.SKILL})
    for agent, write in (("Claude Code", logs.claude_log), ("Codex", logs.codex_log)):
        large, larger = home / "50.jsonl", home / "500.jsonl"
        write(large, 50_000_000)
        write(larger, 500_000_000)
        collect = python("-c", COLLECT, large, folder=home)
        for name, target in (("inspect", 0.6), ("reflect", 1.5)):
            on_large, on_larger = (skillmend(name, log, folder=skills.root) for log in (large, larger))
            yield Row(f"{name}, 50 MB {agent} log", on_large, "json.loads", collect, target, 7)
            yield Row(f"{name}, 500 MB {agent} log", on_larger, "50 MB", on_large, 10, 1)


def action_rows(home: Path) -> Iterator[Row]:
    imports = python("-c", IMPORTS, folder=home)
    checkout = repository(home / "pull", 1000)
    revisions = {
        side: {"sha": Repo(checkout).git("rev-parse", ref)}
        for side, ref in (("base", "main"), ("head", "lapse"))
    }

    def event(name: str, payload: object) -> dict[str, str]:
        (home / "event.json").write_text(json.dumps(payload))
        return {"GITHUB_EVENT_NAME": name, "GITHUB_EVENT_PATH": str(home / "event.json")}

    pull = {"action": "opened", "pull_request": {**revisions, "labels": [{"name": "skillmend:lapse"}]}}
    check = skillmend("action", folder=checkout, env=lambda: event("pull_request", pull))
    yield Row("action, the check", check, "imports", imports)

    (home / "github").mkdir()
    with FakeGitHub(home / "github") as github:
        numbers = count()

        def labelled_issue() -> dict[str, str]:
            """In a repository of its own, so that each run opens its pull request."""
            repo = github.add_repo(f"acme/skills-{next(numbers)}")
            repo.commit(
                {"skills/publish-docs/SKILL.md": (EXAMPLES / "skills/publish-docs/SKILL.md").read_text()}
            )
            issue = repo.open_issue(f"````json\n{RUN.read_text()}\n````")
            payload = repo.event("labeled", "maria", issue=issue, label={"name": "skillmend:failed"})
            clone = repo.clone(home / f"clone-{next(numbers)}")
            return {**github.env(repo), **event("issues", payload), "SKILLMEND_SKILLS": str(clone)}

        issue = skillmend("action", folder=home, env=labelled_issue)
        yield Row("action, an issue to a pull request", issue, "imports", imports, repeats=3)

    places = {"GITHUB_WORKSPACE": str(home), "RUNNER_TEMP": str(home), "GITHUB_OUTPUT": str(home / "output")}
    install = python(EXAMPLES.parent / "bot" / "install.py", folder=home, env=lambda: places)
    yield Row("action, cold set-up", install, "imports", imports, repeats=3)


GROUPS = {"commands": command_rows, "scale": scale_rows, "logs": log_rows, "action": action_rows}


def main(groups: list[str]) -> None:
    if unknown := set(groups) - set(GROUPS):
        sys.exit(f"There is no group {', '.join(unknown)}.\n{__doc__}")
    print("| What | Seconds | Peak MB | Baseline | Ratio | Target |\n|---|--:|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch)
        for row in (row for group in groups or GROUPS for row in GROUPS[group](home)):
            cost, baseline = compare(row.subject, row.baseline, row.repeats, home / "bytecode")
            ratio = cost.seconds / baseline.seconds
            target = f"{row.target:g}{', missed' * (ratio > row.target)}" if row.target else ""
            print(
                f"| {row.name} | {cost.seconds:.2f} | {round(cost.megabytes) or ''} | {row.baseline_name} "
                f"| {ratio:.2f} | {target} |",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:])
