"""Showing the linter's verdict: in a terminal, as JSON, and to GitHub Actions."""

import html
from os.path import commonprefix

import click

from skillmend.cli.output import annotate, append_summary, inert, styled
from skillmend.lint import Violation
from skillmend.lint.commits import Outcome
from skillmend.redact import redact
from skillmend.text import clip, plural

_EXCERPT_WIDTH = 160
_MESSAGE_WIDTH = 600
_IN_SUMMARY = 50


def as_json_object(outcome: Outcome) -> dict[str, object]:
    return {
        "type": outcome.kind and outcome.kind.value,
        "violations": [{**_shown(one)._asdict(), "remedy": one.remedy} for one in outcome.violations],
    }


def print_outcome(outcome: Outcome) -> None:
    for violation in map(_shown, outcome.violations):
        click.echo(f"{styled(f'error[{violation.name}]', 'red', bold=True)}: {inert(violation.message)}")
        if violation.file:
            click.echo(f"  --> {inert(_place(violation))}")
        if violation.was:
            click.echo(styled("  was | ", dim=True) + inert(violation.was))
        if violation.excerpt:
            click.echo(styled(f"{violation.line:>5} | ", dim=True) + inert(violation.excerpt))
        click.echo(f"  {styled('help', 'cyan')}: {violation.remedy}\n")
    click.echo(styled(_verdict(outcome), "red" if outcome.violations else "green"))


def tell_actions(outcome: Outcome, *, to_stderr: bool) -> None:
    violations = [_shown(violation) for violation in outcome.violations]
    for one in violations:
        annotate(
            "error",
            f"{one.message} {one.remedy}",
            file=one.file,
            line=one.line,
            title=one.name,
            err=to_stderr,
        )
    details = [
        f"{one.name}: {one.message}\n  {_place(one)}  {one.excerpt or one.was}\n  {one.remedy}"
        for one in violations[:_IN_SUMMARY]
    ]
    # One line of HTML, because Markdown would resume after a blank line.
    listing = html.escape(inert("\n\n".join(details))).replace("\n", "&#10;")
    append_summary(
        f"### skill-lint\n\n{_verdict(outcome)}" + (f"\n\n<pre>{listing}</pre>" if details else "")
    )


def _shown(violation: Violation) -> Violation:
    lines = ["" if violation.name == "secret-added" else redact(violation.excerpt), redact(violation.was)]
    # Two long lines are shown from just before they part.
    alike = len(commonprefix(lines))  # noqa: RUF071 (these are not paths)
    if alike > _EXCERPT_WIDTH // 2:
        lines = [f"…{line[alike - _EXCERPT_WIDTH // 4 :]}" for line in lines]
    excerpt, was = (clip(line, _EXCERPT_WIDTH) for line in lines)
    return violation._replace(
        message=clip(redact(violation.message), _MESSAGE_WIDTH), excerpt=excerpt, was=was
    )


def _place(violation: Violation) -> str:
    return f"{violation.file}:{violation.line}" if violation.file else ""


def _verdict(outcome: Outcome) -> str:
    kind = f"type: {outcome.kind.value}" if outcome.kind else "no signal type declared"
    checked = f"{plural(outcome.changed_files, 'changed file')}, {kind}"
    if outcome.violations:
        return f"Failed with {plural(len(outcome.violations), 'violation')} ({checked})."
    return f"Passed ({checked})."
