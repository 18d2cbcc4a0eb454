"""Proves and writes theory/formulas.py: `python -m rfasym.symbolic.generate`."""

import subprocess
import sys
from pathlib import Path

import sympy

from rfasym.codegen.kernel import Kernel
from rfasym.io.atomic import replacing
from rfasym.symbolic import bound_kernels, curve, fit_kernels, near_kernels, variational_kernels

TARGET = Path(__file__).parents[1] / "theory" / "formulas.py"

_HEADER = '''"""Generated from rfasym/symbolic by `python -m rfasym.symbolic.generate`. Do not edit.

Each formula is proved equal to the derivation from g₀. They use arithmetic and `sqrt` alone, so
they serve float64 and mpmath alike.
"""

from collections.abc import Callable
from typing import Any
'''


def kernels() -> list[Kernel]:
    return [
        fit_kernels.invert_h(),
        fit_kernels.ridge_path(),
        fit_kernels.ridge_at(),
        fit_kernels.fit(),
        fit_kernels.risk_balance(),
        bound_kernels.uniform_start(),
        bound_kernels.uniform_pulls(),
        bound_kernels.uniform_point(),
        bound_kernels.interpolator_constants(),
        bound_kernels.interpolator_pulls(),
        bound_kernels.interpolator_point(),
        bound_kernels.best_excess(),
        bound_kernels.slack_best_excess(),
        bound_kernels.far_end(),
        near_kernels.near_point(),
        near_kernels.near_end(),
        near_kernels.slack_near_risk(),
        variational_kernels.stationarity(),
        variational_kernels.bracket_parts(),
        variational_kernels.curve_gradient(),
    ]


def _function(kernel: Kernel) -> str:
    symbols = kernel.inputs + [symbol for symbol, _ in kernel.steps]
    plain = {symbol: sympy.Symbol(symbol.name) for symbol in symbols}
    assert len(set(plain.values())) == len(symbols), f"{kernel.name} uses a name twice"
    body = []
    for symbol, expression in kernel.steps:
        assert expression.free_symbols <= set(symbols[: symbols.index(symbol)]), expression
        body.append(f"{symbol.name} = {sympy.sstr(expression.xreplace(plain))}")
    arguments = [f"{symbol.name}: Any" for symbol in kernel.inputs]
    if any("sqrt(" in line for line in body):
        arguments.append("sqrt: Callable[[Any], Any]")
    if len(kernel.outputs) == 1:
        returned = "Any"
        body[-1] = "return " + body[-1].partition(" = ")[2]
    else:
        returned = f"tuple[{', '.join(['Any'] * len(kernel.outputs))}]"
        body.append("return " + ", ".join(symbol.name for symbol in kernel.outputs))
    lines = [f"def {kernel.name}({', '.join(arguments)}) -> {returned}:", f'"""{kernel.summary}"""']
    return "\n    ".join(lines + body)


def source() -> str:
    """The module's text, before formatting. Raises ProofError if any formula is wrong."""
    curve.prove_parametrisation()
    functions = []
    for kernel in kernels():
        kernel.prove()
        functions.append(_function(kernel))
    return "\n\n".join([_HEADER, *functions]) + "\n"


def main() -> None:
    formatter = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(TARGET)]
    formatted = subprocess.run(formatter, input=source().encode(), capture_output=True, check=True)
    with replacing(TARGET) as file:
        file.write(formatted.stdout)


if __name__ == "__main__":
    main()
