from typing import Any

import click

from rfasym_cli.options import given, option
from rfasym_cli.output import emit


@click.command()
@click.argument("name", required=False, metavar="NAME|all")
@click.option("-o", "--output", metavar="DIR", help="[default: figures]")
@option("list", is_flag=True, help="Name the figures.")
@option("full", is_flag=True, help="The papers' repetitions: hours. Run it again to resume.")
@option("reps", help="Use this many repetitions everywhere.")
@option("seed")
@option("jobs", help="Local worker processes.  [default: the cores, up to 8]")
@option("scheduler")
def reproduce(**arguments: Any) -> None:
    """Draw the papers' figures, as PNG and PDF with their numbers as CSV."""
    if arguments["name"] is None and not arguments["list"]:
        raise click.UsageError("name a figure, or all; --list names them")
    import rfasym_validation

    emit(rfasym_validation.reproduce(**given(arguments)), None, None)
