from typing import Any

import click

import rfasym
from rfasym_cli.options import option
from rfasym_cli.output import prints_table


@click.command()
@click.argument("data", metavar="FILE")
@option("x", required=True, metavar="COLUMN")
@option("y", required=True, multiple=True, metavar="COLUMN", help="May be repeated.")
@option("by", multiple=True, metavar="COLUMNS", help="One fit for each group: --by a,b.")
@option("window", metavar="A..B", help="Use only x from A to B.")
@option("floor", metavar="VALUE|fit", help="[default: 0]")
@option("decimal")
@prints_table(needs_sweep=False)
def fit(**arguments: Any) -> rfasym.Table:
    """Fit a power law to a table, and warn if it misleads.

    y = floor + constant * x^exponent, by least squares on log y. FILE is CSV or TSV as people save
    it, up to 512 MiB and 10 million rows; - is standard input.
    """
    return rfasym.fit(**arguments)
