from typing import Any

import rfasym
from rfasym_cli.command import command
from rfasym_cli.output import Output


@command(positional=["data"], required=["data"])
def fit(output: Output, /, **arguments: Any) -> None:
    """Fit a power law to a table, and warn if it misleads.

    y = floor + constant * x^exponent, by least squares on log y. FILE is CSV or TSV as people save
    it, up to 512 MiB and 10 million rows; - is standard input.
    """
    output.table(rfasym.fit(**arguments))
