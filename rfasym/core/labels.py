"""Columns in the papers' symbols. Plots and LaTeX both read the mathematics between dollars."""

from rfasym.core.columns import described
from rfasym.core.parameters import PARAMETERS, declared

# An axis has room to say what its symbol means.
_ON_AN_AXIS = {
    "psi1": r"$\psi_1 = N/d$",
    "psi2": r"$\psi_2 = n/d$",
    "d": "dimension $d$",
    "N": "features $N$",
    "n": "samples $n$",
    "p": "features $p$",
    "tau2": r"label noise $\tau^2$",
    "ridge": r"ridge $\kappa$",
    "ball": "ball $A$",
    "max_train_error": "training error allowed",
    "A": r"squared norm $\mathcal{A}$",
}


def symbol_of(name: str, command: str) -> str | None:
    """None where the name is not rfasym's, or has no label of its own."""
    column = described(name, command)
    argument = declared(name, command) if name in PARAMETERS else None
    return (column and column.label) or (argument and argument.label) or None


def axis_title(name: str, command: str) -> str | None:
    return _ON_AN_AXIS.get(name) or symbol_of(name, command)
