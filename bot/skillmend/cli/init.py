"""`skillmend init`: write a repository's set-up, or check it."""

import sys
from collections.abc import Iterator

import click

from skillmend import readiness, scaffold, templates
from skillmend.cli.options import json_option
from skillmend.cli.output import inert, print_json, styled
from skillmend.config import SETTINGS_PATH
from skillmend.errors import SkillmendError
from skillmend.readiness import Check
from skillmend.text import plural
from skillmend.workspace import Workspace

_COLOURS = {"ok": "green", "warning": "yellow", "missing": "red", "unknown": "yellow"}
_NEXT = """
Left to do, besides the above:
  1. Commit and push .github/.
  2. Under Settings > Actions > General, allow GitHub Actions to create pull requests.
  3. Under Settings > Rules, make `skill-lint` a required check.
  4. Run `skillmend init --check`."""


@click.command("init")
@click.option("--check", is_flag=True, help="Write nothing, and say what the set-up lacks.")
@click.option("--action", metavar="OWNER/REPO@REF", help="Where the workflows find the action.")
@click.option("--skills", metavar="DIR", help="The folder that holds the skills. Default: anywhere.")
@click.option("--model", metavar="PROVIDER/MODEL", help="The model that judges runs, or `builtin`.")
@click.option("--force", is_flag=True, help="Replace workflows and an issue form that were edited.")
@json_option
def command(
    check: bool, action: str | None, skills: str | None, model: str | None, force: bool, as_json: bool
) -> None:
    """Write the workflows, issue form and settings, and create the labels.

    With --check, the exit status is 1 when something is missing, else 2 when something is unknown.

    \b
    Examples:
      skillmend init --action acme/skillmend@v0.1.0
      skillmend init --skills skills --model anthropic/claude-sonnet-5-6
      skillmend init --check
    """
    if check and (action or skills or model or force):
        raise click.UsageError("--check writes nothing, so it takes no option but --json.")
    if action and not templates.is_action(action):
        raise SkillmendError(f"{action!r} does not name an action.", "Write it as OWNER/REPO@COMMIT.")
    workspace = Workspace.open(skills)
    if skills and workspace.root != Workspace.open().root:
        raise SkillmendError(
            f"{skills} is not in this repository.", "Run `skillmend init` where the skills are."
        )
    may_ask = _is_terminal() and not as_json
    checks = []
    for one in _check(workspace) if check else _set_up(workspace, action, model, force, may_ask):
        checks.append(one)
        if not as_json:
            _print(one)
    if as_json:
        print_json({"checks": checks})
    elif not check:
        click.echo(_NEXT)
    statuses = {one.status for one in checks}
    if check and statuses & {"missing", "unknown"}:
        sys.exit(1 if "missing" in statuses else 2)


def _is_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _check(workspace: Workspace) -> Iterator[Check]:
    from skillmend.github.client import connect
    from skillmend.github.setup import Inspection

    yield from readiness.check_files(workspace.tree, workspace.catalog)
    inputs = readiness.bot_inputs(workspace.tree)
    try:
        yield from Inspection(connect(), inputs, workspace.settings.model).checks()
    except SkillmendError as error:
        yield Check("github", "unknown", f"The set-up on GitHub was not checked. {error.cause}", error.remedy)


def _set_up(
    workspace: Workspace, action: str | None, model: str | None, force: bool, may_ask: bool
) -> Iterator[Check]:
    if not workspace.git:
        yield Check(
            "git", "warning", "This folder is not a git repository.", "The workflows run only from one."
        )
    yield readiness.check_skills(workspace.catalog)
    if may_ask and not model and workspace.tree.read(SETTINGS_PATH) is None:
        model = _ask_for_model()
    yield scaffold.write_settings(workspace.root, workspace.catalog.folder, model)
    labels, branch = _prepare_github()
    yield from scaffold.write_automation(
        workspace.root,
        action,
        branch or scaffold.likely_default_branch(workspace.git),
        lambda path: force or (may_ask and click.confirm(f"Replace {path}?")),
    )
    yield labels
    for one in (readiness.check_workflows(workspace.tree), readiness.check_code_owner(workspace.tree)):
        if one.status != "ok":
            yield one
    if model not in (None, "builtin"):
        remedy = f"Run `gh secret set {templates.MODEL_KEY_SECRET}`, unless you have."
        yield Check("model-key", "unknown", f"The workflows need a key for {model}.", remedy)


def _ask_for_model() -> str:
    click.echo(
        "\nThe built-in judge needs no key and decides only mechanical cases.\n"
        "A model decides the others too, and is sent each run, redacted."
    )
    judge: str = click.prompt(
        "Judge", type=click.Choice(["builtin", "anthropic", "openai"]), default="builtin"
    )
    if judge == "builtin":
        return judge
    name: str = click.prompt(f"Model id, as {judge}'s API lists it")
    return f"{judge}/{name.strip().removeprefix(f'{judge}/')}"


def _prepare_github() -> tuple[Check, str | None]:
    """What became of the labels, and the default branch if GitHub could be asked."""
    from skillmend.github.client import connect
    from skillmend.github.setup import create_labels

    branch = None
    try:
        client = connect()
        branch = client.default_branch
        created = create_labels(client)
    except SkillmendError as error:
        remedy = f"{error.remedy} Then run `skillmend init` again."
        return Check("labels", "missing", f"The labels were not created. {error.cause}", remedy), branch
    return Check("labels", "ok", f"Created {plural(len(created), 'label')} in {client.name}."), branch


def _print(check: Check) -> None:
    click.echo(f"{styled(check.status.ljust(8), _COLOURS[check.status])} {inert(check.message)}")
    if check.remedy:
        click.echo(f"{'':8} {inert(check.remedy)}")
