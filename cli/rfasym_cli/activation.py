from typing import Any

import rfasym
from rfasym_cli.command import TABLE, command
from rfasym_cli.output import Output


@command(outputs=TABLE, positional=["spec"])
def activation(output: Output, /, **arguments: Any) -> None:
    """An activation's coefficients mu0, mu1 and mu_star.

    SPEC is a name (relu, leaky_relu, elu, selu, sigmoid, tanh, softplus, rbf, gelu, silu, swish,
    mish, erf, sin, cos, abs, sign, step) or a formula in x such as 'x*sigmoid(1.7*x)'. Formulas
    may also use exp, log, sqrt, sinh, cosh, atan, erfc, Phi, max, min, e and pi.
    """
    output.table(rfasym.activation(**arguments))
