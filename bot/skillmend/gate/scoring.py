"""Scoring the two sides of a change with whichever scorer is set up."""

from collections.abc import Callable
from typing import NamedTuple

from skillmend.config import Settings
from skillmend.errors import SkillmendError
from skillmend.gate.command import score_sides
from skillmend.gate.comparison import Comparison
from skillmend.gate.effect import BodyEdit, body_edits
from skillmend.gate.rubric import score_skill
from skillmend.git import Git
from skillmend.judge.model.backends import choose_model


class Scorer(NamedTuple):
    """The team's own command wins over a model."""

    command: str | None
    model: str | None
    model_command: str | None
    base_url: str | None

    @property
    def is_set_up(self) -> bool:
        return bool(self.command or self.model or self.model_command)


class Sides(NamedTuple):
    git: Git
    before: str
    after: str

    @property
    def paths(self) -> list[str]:
        return [change.path for change in self.git.changes(self.before, self.after)]

    def body_edits(self, settings: Settings) -> list[BodyEdit]:
        return body_edits(self.git.tree(self.before), self.git.tree(self.after), self.paths, settings)


def score(
    sides: Sides, edits: list[BodyEdit], scorer: Scorer, repeats: int, progress: Callable[[str], None]
) -> list[Comparison]:
    """A command scores the checkouts as a whole; a model scores each edited skill."""
    if scorer.command:
        commits = {"before": sides.before, "after": sides.after}
        scores = score_sides(sides.git, commits, scorer.command, repeats, progress)
        edited = {edit.after.path(file) for edit in edits for file in edit.files}
        # With a reminder or a new skill beside them, the score is not these skills' alone.
        is_theirs = edits and edited.issuperset(path for path in sides.paths if path.endswith(".md"))
        subject = ", ".join(edit.after.name for edit in edits) if is_theirs else "the whole change"
        return [Comparison(subject, "the gate command", scores["before"], scores["after"])]
    if not edits:
        raise SkillmendError(
            "No existing skill's body has changed, so a model has nothing to compare.",
            "Check --base, or score the change with a command.",
        )
    model = choose_model(scorer.model, scorer.model_command, scorer.base_url)
    return [score_skill(edit, model, repeats, progress) for edit in edits]
