from typing import Any

import rfasym
from rfasym_cli.command import command
from rfasym_cli.output import Output


@command()
def simulate(output: Output, /, **arguments: Any) -> None:
    """U, T, A and R of the exact problem at a finite size.

    Means and standard errors over random instances: on the sphere with --d, or of Gaussian
    features with --spectrum, or with --decay, --target-decay and --size. The population risk is
    exact, and U and T are global maxima. Rows of one size share their draws.
    """
    output.table(rfasym.simulate(**arguments))
