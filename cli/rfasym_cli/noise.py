from typing import Any

import rfasym
from rfasym_cli.command import command
from rfasym_cli.output import Output


@command(omitted=["inputs"])
def noise(output: Output, /, **arguments: Any) -> None:
    """The noise error of ridgeless regression, and its lower bound.

    A Monte Carlo estimate of tau2 * E tr(Z+' Sigma Z+) beside the bound of Holzmueller (2021),
    and the exact value where a formula exists. Defaults are the paper's Appendix C.
    """
    output.table(rfasym.noise(**arguments))
