from typing import Any

import rfasym
from rfasym_cli.command import command
from rfasym_cli.output import Output


@command()
def simulate(output: Output, /, **arguments: Any) -> None:
    """U, T, A and R of the exact problem at finite d.

    Means and standard errors over random instances on the sphere. The population risk is exact,
    and U and T are global maxima. Rows of one size share their draws.
    """
    output.table(rfasym.simulate(**arguments))
