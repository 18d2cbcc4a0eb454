"""Near-interpolators: the curve at any η, with η eliminated.

On the ball's surface the maximiser's risk and training error are explicit in w:
√(training error) = √risk − gap. So the minimisation over η needs no loop of its own.
"""

import sympy

from rfasym.codegen.kernel import Kernel
from rfasym.codegen.proof import Step
from rfasym.symbolic import curve
from rfasym.symbolic.symbols import (
    D,
    F,
    S,
    h,
    inv_psi1,
    mu1_sq,
    mu_star_sq,
    psi2,
    t,
    tau2,
    u,
    w,
    x,
)

_CHART: list[Step] = [*curve.FUNCTIONS_OF_W, (x, -h / u), (t, curve.T_OF_WU)]


def near_point() -> Kernel:
    k = Kernel("near_point", "The maximiser's risk less τ², and (√risk − √error)².", _CHART)
    v, E, ball = k.given("v", -w / D), k.given("E", 1 / D), k.given("ball", curve.NORM)
    k.takes(mu1_sq, mu_star_sq, inv_psi1, psi2, F)
    linear = k.let("linear", mu1_sq * E**2)
    slope = k.let("h_w", linear + mu_star_sq)
    room = k.let("room", (ball - mu1_sq * v**2 * (F + inv_psi1 * mu1_sq * ball)) / slope)
    excess = k.returns("excess", F * E**2 + inv_psi1 * ball * slope + mu1_sq * linear * room)
    gap_sq = k.returns("gap_sq", room * (mu1_sq * E + mu_star_sq) ** 2 / psi2)
    k.claim(excess + tau2, curve.RISK)
    k.claim(excess + tau2, curve.TRAIN_ERROR * (1 + x / t) ** 2)
    k.claim(gap_sq, curve.TRAIN_ERROR * (x / t) ** 2)
    return k


def near_end() -> Kernel:
    k = Kernel(
        "near_end",
        "1/v² at η = 0, where the training error no longer binds.",
        [*curve.FUNCTIONS_OF_W, (u, sympy.S.One)],
    )
    ball = k.given("ball", curve.NORM)
    k.takes(mu1_sq, inv_psi1, F)
    k.claim(k.returns("inv_v_sq", mu1_sq * (F / ball + inv_psi1 * mu1_sq)), (D / w) ** 2)
    return k


def slack_near_risk() -> Kernel:
    """The claim is scaled by the training error, whose root is not rational in the chart."""
    error_root = sympy.Symbol("error_root")
    residual = sympy.Symbol("residual")
    k = Kernel(
        "slack_near_risk",
        "The worst risk when ψ₁ < ψ₂ and only the training error binds: λ = 0, h = ψ₁.",
        [
            (inv_psi1, 1 / h),
            (x, -h / u),
            (t, curve.T_OF_WU),
            (residual, sympy.factor(curve.TRAIN_ERROR.subs(inv_psi1, 1 / h) / S)),
            (S, error_root**2 / residual),
        ],
    )
    k.takes(error_root)
    least = k.given("least_error", S * (1 - h / psi2))
    share, spare = k.given("share", h / psi2), k.given("spare", 1 - h / psi2)
    reach = k.root("reach", share * (error_root**2 - least), error_root * (spare * (1 + x / t) - 1))
    k.claim(k.returns("risk", ((error_root + reach) / spare) ** 2), curve.RISK)
    return k
