"""Options that several commands take."""

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
task_option = click.option(
    "--task", metavar="ID", help="The task in Lingzhou's runtime.db. Default: the last failed."
)


def choose_one(**options: object) -> None:
    given = [f"--{name.replace('_', '-')}" for name, value in options.items() if value]
    if len(given) > 1:
        raise click.UsageError(f"{' and '.join(given)} do not go together. Choose one.")
