from typing import Any

import click

import rfasym
from rfasym_cli.messages import note
from rfasym_cli.options import option, options
from rfasym_cli.output import print_formulas, prints_table


@click.command()
@option("versus", metavar="psi2|psi1", help="psi1 needs --psi2.  [default: psi2, kernel regime]")
@options("psi2", "tau2", "signal", "activation", "mu1", "mu_star", "alpha", "ball")
@option("ball_exponent", metavar="RANGE", help="The ball is ball * psi2^this, as in Figure 3.")
@option("latex")
@prints_table(plots=False)
def laws(latex: bool, **arguments: Any) -> rfasym.Table | None:
    """Exact power laws, by series expansion.

    Each of A, R, T and U as limit + constant * psi^exponent, with the next term, and the onset:
    the psi beyond which the leading term is within 1%.
    """
    table = rfasym.laws(**arguments)
    if not latex:
        return table
    print_formulas(rfasym.law_formulas(table), latex)
    for text in table.notes:
        note(text)
    return None
