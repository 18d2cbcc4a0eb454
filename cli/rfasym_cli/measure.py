from typing import Any

import rfasym
from rfasym_cli.command import command
from rfasym_cli.output import Output


@command(positional=["train", "test"], required=["label"])
def measure(output: Output, /, **arguments: Any) -> None:
    """Norm, test risk, noise sensitivity, U and T on your own data.

    TRAIN and TEST are CSV or TSV files with the same columns. The features are the columns as
    given, or a map of them. With --p as a range, --plot draws double descent.
    """
    output.table(rfasym.measure(**arguments))
