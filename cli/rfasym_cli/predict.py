from typing import Any

import rfasym
from rfasym_cli.command import command
from rfasym_cli.output import Output


@command()
def predict(output: Output, /, **arguments: Any) -> None:
    """U, T, A and R for any kernel spectrum.

    Give a file with --spectrum, or a power law with --decay and --target-decay. The features are
    taken to be Gaussian, and the norm is |a|^2. Where a value does not exist, the status column
    says why.

    Ranges of n and N are rounded, as in 10..1e5:log50; listed values may be real.
    """
    output.table(rfasym.predict(**arguments))
