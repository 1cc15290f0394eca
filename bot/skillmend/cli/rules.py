"""`skillmend rules`: a skill as the judges and feedback lines see it."""

import click

from skillmend.cli.options import json_option
from skillmend.cli.output import inert, print_json, styled
from skillmend.skill.appendix import quoted_rule
from skillmend.skill.catalog import Skill
from skillmend.skill.document import Document
from skillmend.workspace import Workspace


@click.command("rules")
@click.argument("skill")
@click.option("--skills", metavar="DIR", help="Where to look for SKILL by name.")
@json_option
def command(skill: str, skills: str | None, as_json: bool) -> None:
    """List the numbered rules and the reminders of SKILL, a name or a path.

    \b
    Examples:
      skillmend rules release
      skillmend rules skills/release/SKILL.md --json
    """
    _, found = Workspace.with_skill(skill, skills)
    documents = list(found.documents())
    if as_json:
        print_json(_as_json(found, documents))
        return
    for document in documents:
        click.echo("\n".join([styled(found.path(document.file), bold=True), *_listing(document), ""]))
    for reminder in found.main.reminders:
        rule = quoted_rule(found, reminder)
        subject = f"rule {rule.number} of {rule.file}" if rule else "no current rule"
        click.echo(
            f"{styled(f'Reminder of {subject}:', 'yellow')} {inert(reminder.render().removeprefix('- '))}"
        )


def _listing(document: Document) -> list[str]:
    headings = [
        (heading.line, styled(f"{'#' * heading.level} {heading.text}", "cyan"))
        for heading in document.headings
        if heading.line - 1 not in document.appendix_lines
    ]
    rules = [
        (rule.lines[0], styled(f"{rule.number:>4}  ", dim=True) + inert(rule.text).replace("\n", "\n      "))
        for rule in document.rules
    ]
    return [text for _, text in sorted(headings + rules)]


def _as_json(skill: Skill, documents: list[Document]) -> dict[str, object]:
    fields = ("number", "file", "lines", "text", "kind", "headings")
    return {
        "skill": skill.name,
        "folder": skill.folder,
        "rules": [{name: getattr(rule, name) for name in fields} for one in documents for rule in one.rules],
        "reminders": [
            {**reminder._asdict(), "rule": rule.number if (rule := quoted_rule(skill, reminder)) else None}
            for reminder in skill.main.reminders
        ],
    }
