"""Near-interpolators on any spectrum: the curve at any η, with η eliminated.

On the ball's surface the extreme point's risk and training error are explicit in w:
√(training error) = √risk − gap. So the search over η needs no loop of its own. The worst risk has
η > 0, and the least risk η < 0.
"""

import sympy

from rfasym.codegen.kernel import Kernel
from rfasym.codegen.proof import Step
from rfasym.symbolic import curve
from rfasym.symbolic.records import ANY_SPECTRUM, SIZES, SUMS
from rfasym.symbolic.symbols import B, K, Q, S, bias2, h, h_w, inv_psi1, psi2, t, tau2, u, w, x

_ANY_ETA: list[Step] = [(x, -h / u), (t, curve.T_OF_WU)]


def _on_surface(k: Kernel) -> tuple[sympy.Symbol, sympy.Symbol]:
    """The ball, and the norm that the extreme point at this w would have with η = 0."""
    k.takes(w)
    ball = k.given("ball", curve.NORM)
    k.takes(SUMS, SIZES)
    return ball, k.let("taken", w**2 * (B + inv_psi1 * ball * Q))


def near_point() -> Kernel:
    k = Kernel(
        "near_point",
        "The extreme point's risk less τ², and (√risk − √error)².",
        [*ANY_SPECTRUM, *_ANY_ETA],
    )
    ball, taken = _on_surface(k)
    room = k.let("room", (ball - taken) / h_w)
    excess = k.returns("excess", bias2 + inv_psi1 * ball * h_w + Q * room)
    gap_sq = k.returns("gap_sq", room * K**2 / psi2)
    k.claim(excess + tau2, curve.RISK)
    k.claim(excess + tau2, curve.TRAIN_ERROR * (1 + x / t) ** 2)
    k.claim(gap_sq, curve.TRAIN_ERROR * (x / t) ** 2)
    return k


def near_end() -> Kernel:
    k = Kernel(
        "near_end",
        "A balance that is 1 at η = 0, where the training error no longer binds.",
        [*ANY_SPECTRUM, (u, sympy.S.One)],
    )
    ball, taken = _on_surface(k)
    k.claim(k.returns("balance", taken / ball), sympy.S.One)
    return k


def free_excess() -> Kernel:
    k = Kernel("free_excess", "Risk less τ² at η = 0.", [*ANY_SPECTRUM, (u, sympy.S.One)])
    ball = k.given("ball", curve.NORM)
    k.takes(SUMS, SIZES)
    k.claim(k.returns("excess", bias2 + inv_psi1 * ball * h_w), curve.RISK - tau2)
    return k


def _slack(name: str, summary: str) -> tuple[Kernel, sympy.Symbol]:
    """λ = 0, at h = ψ₁. Claims are scaled by the training error, whose root is not rational."""
    error_root, residual = sympy.symbols("error_root residual")
    chart = [
        (inv_psi1, 1 / h),
        *_ANY_ETA,
        (residual, sympy.factor(curve.TRAIN_ERROR.subs(inv_psi1, 1 / h) / S)),
        (S, error_root**2 / residual),
    ]
    k = Kernel(name, summary, chart)
    k.takes(error_root)
    return k, error_root


def slack_worst_risk() -> Kernel:
    k, error_root = _slack("slack_worst_risk", "For h < ψ₂, where only the training error binds.")
    surplus = k.given("surplus", error_root**2 - S * (1 - h / psi2))
    share, rest = k.given("share", h / psi2), k.given("rest", 1 - h / psi2)
    reach = k.root("reach", share * surplus, error_root * (rest * (1 + x / t) - 1))
    k.claim(k.returns("risk", ((error_root + reach) / rest) ** 2), curve.RISK)
    return k


def slack_least_risk() -> Kernel:
    k, error_root = _slack("slack_least_risk", "Where only the training error binds, below S.")
    share = k.given("share", psi2 / h)
    surplus = k.given("scaled_surplus", share * error_root**2 + (1 - share) * S)
    k.takes(S)
    reach = k.root("reach", surplus, error_root * share * (1 - (1 - h / psi2) * (1 + x / t)))
    risk_root = k.let("risk_root", (share * error_root**2 + S) / (share * error_root + reach))
    k.claim(k.returns("risk", risk_root**2), curve.RISK)
    return k


KERNELS = (near_point, near_end, free_excess, slack_worst_risk, slack_least_risk)
