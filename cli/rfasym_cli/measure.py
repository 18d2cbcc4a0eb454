from typing import Any

import click

import rfasym
from rfasym_cli.options import map_options, option, runner_options
from rfasym_cli.output import prints_table


@click.command()
@click.argument("train")
@click.argument("test")
@option("label", required=True, metavar="COLUMN", help="The column to predict.")
@option("drop", multiple=True, metavar="COLUMNS", help="Columns that are not features.")
@option("features")
@option("n", help="Training rows, drawn at random.  [default: all]")
@option("p", help="Number of features.  [default: the columns, or as in noise]")
@option("alpha", help="Add U and T over the test set, in a ball of alpha times A.")
@click.option("--centre/--no-centre", default=True, help="On the test means.  [default: centre]")
@map_options
@option("decimal")
@option("reps", help="Draws of the rows and the map.  [default: 10, or 1 if nothing is random]")
@runner_options
@prints_table()
def measure(**arguments: Any) -> rfasym.Table:
    """Norm, test risk, noise sensitivity, U and T on your own data.

    TRAIN and TEST are CSV or TSV files with the same columns. The features are the columns as
    given, or a map of them. With --p as a range, --plot draws double descent.
    """
    return rfasym.measure(**arguments)
