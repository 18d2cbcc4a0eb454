from typing import Any

import click

import rfasym
from rfasym_cli.options import given, option
from rfasym_cli.output import emit


@click.command()
@click.option("-o", "--output", required=True, metavar="FILE", help="The map, as JSON.")
@option("n", required=True, type=int, metavar="INTEGER", help="Number of samples to optimise for.")
@option("p", type=int, metavar="INTEGER", help="Number of features.  [default: 30]")
@option("d", type=int, help="Input dimension.  [default: p]")
@option("widths", help="Hidden layers.  [default: 256,256]")
@option("activation", help="A name or a formula in x.  [default: tanh]")
@option("steps", type=int, help="AMSGrad steps.  [default: 1000]")
@option("batch", type=int, help="Training sets in each step.  [default: 1024]")
@option("seed")
def train(**arguments: Any) -> None:
    """Optimise a network feature map against label noise.

    As in Figure 1 of Holzmueller (2021). Prints the loss at each step, and saves a file for
    'rfasym noise --features FILE'. Needs the train extra.
    """
    emit(rfasym.train(**given(arguments)), None, None)
