from typing import Any

import click

import rfasym
from rfasym_cli.options import option, options
from rfasym_cli.output import prints_table


@click.command()
@option("q", required=True, metavar="S1,S2,T1,T2,P", help="The block matrix's parameters.")
@option("xi", metavar="Z", help="Such as 0.5+0.1i,2i, or a real range.  [default: 0]")
@option("psi1", required=True, help="Features per dimension, N/d; finite.")
@option("psi2", required=True)
@options("activation", "mu1", "mu_star")
@prints_table()
def stationary(**arguments: Any) -> rfasym.Table:
    """The general variational problem (22), at any q.

    The stationary point (m1, m2), g0 and its gradient in q, continued from xi = i*inf.
    """
    return rfasym.stationary(**arguments)
