from typing import Any

import rfasym
from rfasym_cli.command import command
from rfasym_cli.output import Output


@command()
def stationary(output: Output, /, **arguments: Any) -> None:
    """The general variational problem (22), at any q.

    The stationary point (m1, m2), g0 and its gradient in q, continued from xi = i*inf.
    """
    output.table(rfasym.stationary(**arguments))
