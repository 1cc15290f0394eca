"""`skillmend action`: maps a GitHub Actions event to its job."""

import os
from typing import Any

import click

from skillmend.cli.event import read_event
from skillmend.cli.output import annotate, inert, progress
from skillmend.errors import SkillmendError
from skillmend.github.triggers import Check, Ignored, action_input, read_trigger


@click.command()
def command() -> None:
    """Handle a GitHub Actions event. This is what action.yml runs.

    Reads GITHUB_EVENT_NAME, GITHUB_EVENT_PATH, GITHUB_REPOSITORY, GITHUB_API_URL and GITHUB_TOKEN,
    and the action's inputs as SKILLMEND_* variables.

    \b
    Examples:
      GITHUB_EVENT_NAME=issues GITHUB_EVENT_PATH=event.json skillmend action
      SKILLMEND_RUNS=runs/ skillmend action
    """
    try:
        status = _handle(os.environ.get("GITHUB_EVENT_NAME", ""), read_event())
    except SkillmendError as error:
        # As an annotation it is shown once, in the log and on the run's page.
        annotate("error", str(error), title="skillmend", err=True)
        status = 2
    raise SystemExit(status)


def _handle(name: str, event: dict[str, Any]) -> int:
    trigger = read_trigger(name, event)
    if isinstance(trigger, Check):
        return _check(name, event)
    if isinstance(trigger, Ignored):
        return _ignore(trigger)
    from skillmend.cli.action_results import show_done
    from skillmend.github.jobs import Jobs

    done = Jobs(event, progress).run(trigger)
    if isinstance(done, Ignored):
        return _ignore(done)
    show_done(done)
    return int(done.refused)


def _ignore(ignored: Ignored) -> int:
    from skillmend.cli.action_results import write_outputs

    click.echo(inert(f"Nothing to do: {ignored.why}."))
    write_outputs(signals=[], pull_requests=[])
    return 0


def _check(name: str, event: dict[str, Any]) -> int:
    if action_input("JOB") == "gate":
        from skillmend.cli.gate import gate_event

        return gate_event(event)
    from skillmend.cli.lint import lint_event

    return lint_event(name, event)
