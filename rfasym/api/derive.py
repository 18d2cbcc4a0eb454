"""`derive`: the equations behind the numbers."""

from typing import Any

from rfasym.symbolic.derivation import derivation


def derive() -> dict[str, Any]:
    """g₀ and what follows from it, as sympy equations by name, in the order of the derivation.

    `bracket` and `lagrangian` are (22) and Remark 1 of Yang, Bai and Mei (2021). The curve and
    the ridge limit are our derivations; the curve is proved anew on each call.
    """
    return derivation()
