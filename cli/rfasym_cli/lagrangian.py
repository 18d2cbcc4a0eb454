from typing import Any

import rfasym
from rfasym_cli.command import command
from rfasym_cli.output import Output


@command()
def lagrangian(output: Output, /, **arguments: Any) -> None:
    """The two dual problems at a given multiplier.

    For U and for T: the Lagrangian, the maximiser's norm, the stationary point (m1, m2), the
    gradient of g0 in q, and the spectral edge, at or below which there is no maximiser.
    """
    output.table(rfasym.lagrangian(**arguments))
