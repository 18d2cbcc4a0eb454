from typing import Any

import rfasym
from rfasym_cli.command import command
from rfasym_cli.output import Output


@command(outputs=["latex"])
def derive(output: Output, /, **arguments: Any) -> None:
    """The equations, derived symbolically from g0."""
    notes = [
        "g₀ is the bracket at its stationary point; t = ψ₂ gives 𝒰 and t = 0 gives 𝒯",
        "the bracket and the Lagrangian are the paper's (22) and Remark 1; the rest is derived",
    ]
    output.formulas(rfasym.derive(**arguments), notes)
