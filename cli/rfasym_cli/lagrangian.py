from typing import Any

import click

import rfasym
from rfasym_cli.options import option, options
from rfasym_cli.output import prints_table


@click.command()
@option("lam", required=True)
@option("psi2", required=True)
@options("psi1", "tau2", "signal", "activation", "mu1", "mu_star", "digits")
@prints_table()
def lagrangian(**arguments: Any) -> rfasym.Table:
    """The two dual problems at a given multiplier.

    For U and for T: the Lagrangian, the maximiser's norm, the stationary point (m1, m2), the
    gradient of g0 in q, and the spectral edge, at or below which there is no maximiser.
    """
    return rfasym.lagrangian(**arguments)
