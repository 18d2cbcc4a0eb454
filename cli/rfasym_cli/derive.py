import click

import rfasym
from rfasym_cli.messages import note
from rfasym_cli.options import option
from rfasym_cli.output import print_formulas


@click.command()
@option("latex")
def derive(latex: bool) -> None:
    """The equations, derived symbolically from g0."""
    print_formulas(rfasym.derive(), latex)
    note("g₀ is the bracket at its stationary point; t = ψ₂ gives 𝒰 and t = 0 gives 𝒯")
    note("the bracket and the Lagrangian are the paper's (22) and Remark 1; the rest is derived")
