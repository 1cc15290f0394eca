"""`skillmend evolve`: apply one feedback line."""

import click

from skillmend.cli.findings import Deeds, commit_findings, publish, show
from skillmend.cli.options import choose_one, json_option
from skillmend.evolve import evolve
from skillmend.findings import Findings
from skillmend.workspace import Workspace


@click.command("evolve")
@click.argument("skill")
@click.option("--feedback", required=True, metavar="LINE", help="The edit, in one of the forms above.")
@click.option("--file", metavar="F", help="The file of the skill to edit, such as references/api.md.")
@click.option("--section", default="", metavar="HEADING", help="Where `add:` puts its rule.")
@click.option("--skills", metavar="DIR", help="Where to look for SKILL by name.")
@click.option("--write", is_flag=True, help="Change the files.")
@click.option("--commit", is_flag=True, help="Change the files and commit them.")
@click.option("--publish", "to_github", is_flag=True, help="Open a pull request.")
@json_option
def command(
    skill: str,
    feedback: str,
    file: str | None,
    section: str,
    skills: str | None,
    write: bool,
    commit: bool,
    to_github: bool,
    as_json: bool,
) -> None:
    """Apply one feedback line to SKILL, a name or a path. Alone, it only shows the diff.

    \b
    Feedback lines (the Chinese forms work too):
      fix: rule N 'OLD' → NEW
      remind: rule N 'QUOTE' must not be skipped in SCENARIO. What happened: DEVIATION
      add: NEW
      optimize: rule N → NEW

    \b
    Example:
      skillmend evolve release --feedback "fix: rule 4 '--env' -> --target" --write
    """
    choose_one(write=write, commit=commit, publish=to_github)
    workspace, found = Workspace.with_skill(skill, skills)
    finding = evolve(workspace.catalog, found, feedback, workspace.settings, file=file, section=section)
    findings = Findings(findings=(finding,))
    deeds: Deeds = {}
    if finding.change and write:
        workspace.tree.write(finding.change.files)
        deeds = {finding.signal.id: {"written": ", ".join(finding.change.files)}}
    elif finding.change and commit:
        findings, deeds = commit_findings(workspace, findings)
    elif finding.change and to_github:
        findings, deeds = publish(workspace, findings)
    show(findings, deeds, as_json=as_json)
    if any(not one.change and not one.already_applied for one in findings.findings):
        raise SystemExit(1)
