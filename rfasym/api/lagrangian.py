"""`lagrangian`: the dual problems at a given λ."""

from __future__ import annotations

import math

from rfasym.activations.function import Spec
from rfasym.api.table import Table, as_table
from rfasym.core.arguments import require
from rfasym.core.grid import Numbers
from rfasym.theory.lagrangian import lagrangian_columns
from rfasym.theory.setting import Setting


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
    require(lam=lam, signal=signal)
    setting = Setting.of("lagrangian", numbers, activation, mu1, mu_star, digits=digits)
    return as_table(setting.record(lagrangian_columns))
