from typing import Any

import click

from rfasym_cli.command import TABLE, command
from rfasym_cli.output import Output


@command(outputs=TABLE, package="rfasym_validation")
def validate(output: Output, /, **arguments: Any) -> None:
    """Check the theory against simulation and published results.

    Prints each check with its verdict, and exits 1 if one fails. Given any of the model's flags,
    it checks that setting alone.
    """
    import rfasym_validation

    table = rfasym_validation.validate(**arguments)
    output.table(table)
    if (table.verdict == "fail").any():
        raise click.exceptions.Exit(1)
