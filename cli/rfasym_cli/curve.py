from typing import Any

import click

import rfasym
from rfasym_cli.options import option, options
from rfasym_cli.output import prints_table


@click.command()
@option("psi2", required=True)
@options("psi1", "tau2", "signal", "target", "activation", "mu1", "mu_star")
@option("ridge", help="The fit's penalty on psi1*|a|^2, or 'optimal'.  [default: 0]")
@options("max_train_error", "alpha", "ball")
@option("details", is_flag=True, help="Add multipliers, edges, bias, variance and R_best.")
@option("digits")
@prints_table()
def curve(**arguments: Any) -> rfasym.Table:
    """The bounds U and T, and the fit's norm A and risk R.

    U is the uniform convergence bound over a norm ball, and T the worst risk of an interpolator
    in it, as d grows (Yang, Bai and Mei, 2021). Every risk includes tau2; the excess columns do
    not. Where a value does not exist, the status column says why.

    A RANGE is 3, inf, 1,2,5, 1..100 (100 points), 1..100:25 or 1..1e6:log61.
    """
    return rfasym.curve(**arguments)
