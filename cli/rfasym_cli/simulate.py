from typing import Any

import click

import rfasym
from rfasym_cli.options import option, options, runner_options
from rfasym_cli.output import prints_table


@click.command()
@option("d", required=True, metavar="RANGE", help="Input dimension.")
@option("N", required=True, metavar="RANGE", help="Number of features.")
@option("n", required=True)
@options("tau2", "signal", "target", "activation")
@click.option("--centre/--no-centre", default=True, help="Subtract mu0.  [default: centre]")
@options("ridge", "max_train_error", "alpha", "ball")
@option("lam", help="Add the Lagrangians at this multiplier, with their norms and edges.")
@option("details", is_flag=True, help="Add train_error, variance and R_best.")
@option("compare", is_flag=True, help="Add the theory, and the gap in standard errors.")
@option("reps")
@runner_options
@prints_table()
def simulate(**arguments: Any) -> rfasym.Table:
    """U, T, A and R of the exact problem at finite d.

    Means and standard errors over random instances on the sphere. The population risk is exact,
    and U and T are global maxima. Rows of one size share their draws.
    """
    return rfasym.simulate(**arguments)
