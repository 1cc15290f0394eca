"""The `skillmend` command. Each subcommand lives in the module of its name and is imported on use."""

import importlib
import io
import sys
from typing import Any

import click

from skillmend.errors import SkillmendError

COMMANDS = {
    "reflect": "Classify runs and show the edits that they support.",
    "inspect": "Show what skillmend reads in a run.",
    "rules": "List a skill's numbered rules and reminders.",
    "evolve": "Apply one feedback line to a skill.",
    "lint": "Check that a change to a skill stays within its type.",
    "report": "Redact a run and file it as an issue.",
    "gate": "Score a body edit before and after.",
    "log": "Show what became of each signal.",
    "init": "Set a repository up, or check its set-up.",
    "action": "Handle a GitHub Actions event.",
}
# click would exit with 1, which means that a check failed.
_INTERRUPTED = 130


class BadInput(click.ClickException):
    exit_code = 2


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        command.short_help = COMMANDS[cmd_name]
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            # Skills and runs hold any script, whatever the locale can encode.
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except SkillmendError as error:
            raise BadInput(str(error)) from error
        except KeyboardInterrupt:
            raise SystemExit(_INTERRUPTED) from None


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="skillmend")
def main() -> None:
    """Turn failed agent runs into small, checked edits to SKILL.md files.

    \b
    Examples:
      skillmend init
      skillmend reflect run.jsonl --outcome failure
      skillmend lint --base main

    Exit status: 0 done or passed; 1 violations, a refused edit or a failed gate; 2 bad input or set-up.
    """
