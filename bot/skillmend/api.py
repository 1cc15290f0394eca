"""The Python API: what `skillmend reflect`, `evolve` and `lint` work out. Nothing here writes a file.

Bad input raises `SkillmendError`.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

from skillmend import evolve as _evolve
from skillmend import pipeline
from skillmend.errors import SkillmendError
from skillmend.findings import Finding, Findings
from skillmend.git import Git
from skillmend.judge.choose import choose_judge
from skillmend.lint import Violation
from skillmend.lint.commits import lint_commits
from skillmend.run.load import read_runs
from skillmend.run.model import Outcome
from skillmend.signal import Declaration, Kind, Signal, declared_by_branch
from skillmend.workspace import Workspace

__all__ = [
    "Finding",
    "Findings",
    "Kind",
    "Signal",
    "SkillmendError",
    "Violation",
    "evolve",
    "lint",
    "reflect",
]


def reflect(
    runs: Iterable[str | Path],
    *,
    skills: str | Path | None = None,
    applied: Sequence[str] = (),
    outcome: Outcome | None = None,
    report: str = "",
    model: str | None = None,
) -> Findings:
    """Classify the runs in logs, archives or folders. `applied` names skills that a log does not show."""
    workspace = Workspace.open(skills)
    settings = workspace.settings
    paths = [Path(runs)] if isinstance(runs, str | Path) else [Path(run) for run in runs]
    read = read_runs(paths, report=report, outcome=outcome, skills=applied, redact=settings.redact)
    return pipeline.reflect(read, workspace.catalog, choose_judge(model or settings.model), settings)


def evolve(skill: str | Path, feedback: str, *, file: str | None = None, section: str = "") -> Finding:
    """Work out the change that one feedback line asks of a skill, given by name or path."""
    workspace, found = Workspace.with_skill(str(skill))
    return _evolve.evolve(workspace.catalog, found, feedback, workspace.settings, file=file, section=section)


def lint(
    base: str | None = None, head: str = "HEAD", *, kind: Kind | None = None, repository: str | Path = "."
) -> list[Violation]:
    """Check the commits of `head` against `base`, which defaults to the main branch."""
    git = Git.around(Path(repository))
    declared = [Declaration(kind, None, "`kind`"), *declared_by_branch(git.branch(head))]
    return lint_commits(git, git.resolve(base or git.default_base()), git.resolve(head), declared).violations
