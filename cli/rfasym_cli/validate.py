from typing import Any

import click

import rfasym
from rfasym_cli.options import option, options
from rfasym_cli.output import prints_table


def _exit_on_failure(table: rfasym.Table) -> None:
    if (table.verdict == "fail").any():
        raise click.exceptions.Exit(1)


@click.command()
@option("quick", is_flag=True, help="Under a minute, in place of several.")
@option("psi1", metavar="NUMBER", help="Features per dimension.  [default: 2.5]")
@option("psi2", metavar="NUMBER", help="Samples per dimension.  [default: 1.5]")
@options("tau2", "signal", "ridge", "alpha", "ball", metavar="NUMBER")
@options("activation", "seed")
@option("jobs", help="Local worker processes.  [default: the cores, up to 8]")
@option("scheduler")
@prints_table(plots=False, then=_exit_on_failure)
def validate(**arguments: Any) -> rfasym.Table:
    """Check the theory against simulation and published results.

    Prints each check with its verdict, and exits 1 if one fails. Given any of the model's flags,
    it checks that setting alone.
    """
    import rfasym_validation

    return rfasym_validation.validate(**arguments)
