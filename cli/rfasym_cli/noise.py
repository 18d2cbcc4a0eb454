from typing import Any

import click

import rfasym
from rfasym_cli.options import map_options, option, runner_options
from rfasym_cli.output import prints_table


@click.command()
@option("features", required=True)
@option("n")
@option("p", help="Number of features.  [default: 30, or what the map implies]")
@option("tau2", help="Variance of the label noise.  [default: 1]")
@option("d", type=int, help="Input dimension.  [default: 10; ntk 4; polynomial 3]")
@map_options
@option("whiten", is_flag=True, help="Whiten the features, as in Figure C.2.")
@option("check_rank", is_flag=True, help="Test (FRK) and (COV), and give the effective p.")
@option("reps", help="Repetitions; 0 gives the formulas alone.  [default: 1000]")
@runner_options
@prints_table()
def noise(**arguments: Any) -> rfasym.Table:
    """The noise error of ridgeless regression, and its lower bound.

    A Monte Carlo estimate of tau2 * E tr(Z+' Sigma Z+) beside the bound of Holzmueller (2021),
    and the exact value where a formula exists. Defaults are the paper's Appendix C.
    """
    return rfasym.noise(**arguments)
