from typing import Any

import rfasym
from rfasym_cli.command import command
from rfasym_cli.output import Output


@command()
def curve(output: Output, /, **arguments: Any) -> None:
    """The bounds U and T, and the fit's norm A and risk R.

    U is the uniform convergence bound over a norm ball, and T the worst risk of an interpolator
    in it, as d grows (Yang, Bai and Mei, 2021). Every risk includes tau2; the excess columns do
    not. Where a value does not exist, the status column says why.

    A RANGE is 3, inf, 1,2,5, 1..100 (100 points), 1..100:25 or 1..1e6:log61.
    """
    output.table(rfasym.curve(**arguments))
