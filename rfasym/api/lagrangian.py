"""`lagrangian`: the dual problems at a given λ."""

import math

from rfasym.activations.function import Spec
from rfasym.api.curve import PARAMETER_ORDER
from rfasym.api.setting import Setting
from rfasym.api.table import Table
from rfasym.core.grid import Numbers
from rfasym.theory.quantities import lagrangian_columns


def lagrangian(
    lam: Numbers,
    *,
    psi2: Numbers,
    psi1: Numbers = math.inf,
    tau2: Numbers = 0.0,
    signal: Numbers = 1.0,
    activation: Spec | None = None,
    mu1: Numbers | None = None,
    mu_star: Numbers | None = None,
    digits: int | None = None,
) -> Table:
    """Ū and T̄ of Remark 1 at the multiplier `lam`. The other arguments are `curve`'s.

    For each problem, with the suffix `_U` or `_T`: `lagrangian`, the maximiser's `norm`, the
    stationary point `m1`, `m2`, the gradient of g₀ in q (`g_s1` … `g_p`) and the spectral `edge`.
    At or below its edge a problem has no maximiser, and the status is `below_edge`.
    """
    numbers = {"psi1": psi1, "psi2": psi2, "tau2": tau2, "signal": signal, "lam": lam}
    setting = Setting.of(numbers, activation, mu1, mu_star, digits=digits)
    return setting.table("lagrangian", lagrangian_columns, PARAMETER_ORDER, [])
