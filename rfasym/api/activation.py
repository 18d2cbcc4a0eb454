"""`activation`: an activation's Hermite coefficients."""

from __future__ import annotations

from rfasym.activations.function import Spec, resolve
from rfasym.activations.hermite import nonlinear_coefficients
from rfasym.activations.notes import activation_notes
from rfasym.api.table import Table
from rfasym.core.arguments import whole
from rfasym.io.text import rounded

# Covers the digits that μ⋆² = E σ² − μ₀² − μ₁² loses for the most nearly linear σ accepted.
_GUARD_DIGITS = 32


def activation(spec: Spec, *, digits: int | None = None) -> Table:
    """`mu0`, `mu1` and `mu_star` of Assumption 2, and an estimate of their absolute `error`.

    `spec` is a name such as "relu", a formula such as "x*sigmoid(1.7*x)", or a callable.
    """
    function = resolve(spec)
    found = nonlinear_coefficients(function)
    columns = found._asdict()
    if digits is not None:
        from rfasym.activations.precise import precise_coefficients

        digits = whole("digits", digits)
        found = precise_coefficients(function, digits + _GUARD_DIGITS)
        columns = found._replace(error=max(map(abs, found)) * 5 / 10**digits)._asdict()
        columns = {name: rounded(value, digits) for name, value in columns.items()}
    columns = {"activation": function.name, **columns}
    return Table("activation", columns, ("activation",), activation_notes(function, found), digits)
