"""Carries out a planned step. Each can stop at any request, and the next run takes it up from there."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from skillmend.errors import SkillmendError
from skillmend.gate import is_large
from skillmend.github import pull_body
from skillmend.github.branches import build, inspect
from skillmend.github.client import Refused
from skillmend.github.git_data import create_ref, delete_ref, move_ref, read_ref
from skillmend.github.issues import keep_comment
from skillmend.github.ledger import Outcome
from skillmend.github.markdown import with_sections
from skillmend.github.plan import Step
from skillmend.github.pulls import WITHDRAWN, Pull, Pulls
from skillmend.github.survey import Target, Task
from skillmend.tree import Change


class Executor:
    def __init__(self, target: Target, pulls: Pulls, on_open: Callable[[Step, Outcome], None]) -> None:
        self.warnings: list[str] = []
        """What the token was not allowed to do, where the pull request is worth having without it."""
        self._client = target.client
        self._settings = target.settings
        self._tip = target.tip
        self._pulls = pulls
        self._on_open = on_open

    def run(self, task: Task) -> Outcome | None:
        """What has become of the signal's pull request."""
        step, pull, change = task.step, task.pull, task.step.finding.change
        if step.action == "create" and change:
            return self._create(step, change, pull)
        if step.action == "skip" or not pull:
            return step.record.pull
        if step.action == "withdraw":
            return self._withdraw(step, pull)
        if step.action == "rebuild" and change:
            self._rebuild(step, change, pull)
        elif task.built and change and task.built.makes(change):
            self._finish(step, change, pull, is_new=False)
        else:
            self._pulls.describe(pull, with_sections(pull.body, pull_body.sightings(step)))
        return pull.outcome

    def _create(self, step: Step, change: Change, earlier: Pull | None) -> Outcome:
        signal, ref = step.finding.signal, f"heads/{step.record.signal.branch}"
        made = build(self._client, self._tip, signal, change)
        head = made if create_ref(self._client, ref, made) else self._take_over(step, change, made, earlier)
        text = self._body(step, change)
        try:
            pull = self._pulls.create(signal, text, draft=bool(self._unscored(step, change)))
        except Refused:
            with suppress(Refused):
                delete_ref(self._client, ref)
            raise
        pull = pull or self._pulls.latest(signal)
        if not pull or not pull.is_open:
            raise SkillmendError(
                f"Someone else has opened a pull request from the branch {signal.branch}.",
                "Close that one; skillmend then opens its own.",
            )
        self._finish(step, change, pull._replace(head=head), is_new=head == made)
        return pull.outcome

    def _take_over(self, step: Step, change: Change, made: str, earlier: Pull | None) -> str:
        """The branch is there: from a run that crashed or is under way, or from a closed pull request."""
        signal = step.record.signal
        ref = f"heads/{signal.branch}"
        head = read_ref(self._client, ref)
        # A closed pull request keeps its commits, whatever becomes of its branch.
        if head and not (earlier and earlier.head == head):
            built = inspect(self._client, head, signal.id)
            if not built:
                raise SkillmendError(
                    f"The branch {signal.branch} holds commits that skillmend did not make.",
                    "Open a pull request from it, or delete it.",
                )
            if built.makes(change) and built.has_base_of(change):
                return head
        move_ref(self._client, ref, made, force=True)
        return made

    def _rebuild(self, step: Step, change: Change, pull: Pull) -> None:
        made = build(self._client, self._tip, step.finding.signal, change)
        if self._is_untouched(pull) and move_ref(self._client, f"heads/{pull.branch}", made, force=True):
            self._finish(step, change, pull._replace(head=made), is_new=True)

    def _withdraw(self, step: Step, pull: Pull) -> Outcome | None:
        if not self._pulls.is_still_open(pull) or not self._is_untouched(pull):
            return pull.outcome
        keep_comment(self._client, pull.number, pull_body.withdrawal(step.finding))
        # Marked before it is closed, so that it is never taken for one that a person rejected.
        self._pulls.describe(pull, f"{_unmarked(pull)}\n{WITHDRAWN}")
        with suppress(Refused):  # A ruleset may forbid it, and a branch left behind does no harm.
            delete_ref(self._client, f"heads/{pull.branch}")
        self._pulls.close(pull)
        return step.record.pull

    def _finish(self, step: Step, change: Change, pull: Pull, *, is_new: bool) -> None:
        if is_new or not self._pulls.has_status(pull.head):
            with self._optional():
                self._pulls.pass_lint(pull.head)
        if not pull.is_labelled:
            # The label comes after, so a run that dies in between leaves a sign that this is still to do.
            self._on_open(step, pull.outcome)
            with self._optional():
                self._pulls.label(pull)
        body = with_sections(_unmarked(pull), self._body(step, change))
        self._pulls.describe(pull, body, step.record.signal)

    @contextmanager
    def _optional(self) -> Iterator[None]:
        try:
            yield
        except Refused as refusal:
            self.warnings.append(str(refusal))

    def _is_untouched(self, pull: Pull) -> bool:
        """REST has no conditional force-push, so this is asked as late as it can be."""
        return read_ref(self._client, f"heads/{pull.branch}") == pull.head

    def _body(self, step: Step, change: Change) -> str:
        return pull_body.describe(step, change, self._unscored(step, change))

    def _unscored(self, step: Step, change: Change) -> str | None:
        """Why the edit needs a score that nothing is set up to give."""
        has_scorer = self._settings.gate_command or self._settings.gate_model
        return None if has_scorer else is_large(step.finding.signal, change)


def _unmarked(pull: Pull) -> str:
    return pull.body.replace(f"\n{WITHDRAWN}", "")
