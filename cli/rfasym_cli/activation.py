from typing import Any

import click

import rfasym
from rfasym_cli.options import option
from rfasym_cli.output import prints_table


@click.command()
@click.argument("spec")
@option("digits")
@prints_table(plots=False)
def activation(**arguments: Any) -> rfasym.Table:
    """An activation's coefficients mu0, mu1 and mu_star.

    SPEC is a name (relu, leaky_relu, elu, selu, sigmoid, tanh, softplus, rbf, gelu, silu, swish,
    mish, erf, sin, cos, abs, sign, step) or a formula in x such as 'x*sigmoid(1.7*x)'. Formulas
    may also use exp, log, sqrt, sinh, cosh, atan, erfc, Phi, max, min, e and pi.
    """
    return rfasym.activation(**arguments)
