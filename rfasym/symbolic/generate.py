"""Proves and writes theory/formulas.py: `python -m rfasym.symbolic.generate`."""

import subprocess
import sys
from pathlib import Path

from rfasym.codegen import python
from rfasym.codegen.kernel import Kernel
from rfasym.io.atomic import replacing
from rfasym.symbolic import (
    bound_kernels,
    curve,
    fit_kernels,
    limit_kernels,
    near_kernels,
    variational_kernels,
)

TARGET = Path(__file__).parents[1] / "theory" / "formulas.py"

_DOCSTRING = """Generated from rfasym/symbolic by `python -m rfasym.symbolic.generate`. Do not edit.

docs/proofs.md says what is proved of each formula, and defines the symbols.
"""


def kernels() -> list[Kernel]:
    modules = (fit_kernels, bound_kernels, near_kernels, limit_kernels, variational_kernels)
    return [make() for module in modules for make in module.KERNELS]


def source() -> str:
    """The module's text, before formatting. Raises ProofError if any formula is wrong."""
    curve.prove_parametrisation()
    proved = kernels()
    for kernel in proved:
        kernel.prove()
    return python.module(_DOCSTRING, proved)


def main() -> None:
    formatter = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(TARGET)]
    formatted = subprocess.run(formatter, input=source().encode(), capture_output=True, check=True)
    with replacing(TARGET) as file:
        file.write(formatted.stdout)


if __name__ == "__main__":
    main()
