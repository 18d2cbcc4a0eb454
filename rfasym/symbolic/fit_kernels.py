"""The ridge fit's formulas, rewritten so that no step subtracts nearly equal numbers."""

import sympy

from rfasym.codegen.kernel import Kernel
from rfasym.symbolic import curve
from rfasym.symbolic.symbols import (
    D,
    F,
    h,
    inv_psi1,
    mu1_sq,
    mu_star_sq,
    psi2,
    tau2,
    w,
)


def in_w(expression: sympy.Expr) -> sympy.Expr:
    """Write out D, K, h, S and their derivatives."""
    return expression.subs(reversed(curve.FUNCTIONS_OF_W))


def invert_h() -> Kernel:
    k = Kernel(
        "invert_h",
        "w from h, as two fractions; the first is free of cancellation where `linear` > 0.",
        curve.FUNCTIONS_OF_W,
    )
    k.takes(h, mu1_sq, mu_star_sq)
    linear = k.returns("linear", mu1_sq * (1 - h) + mu_star_sq)
    bottom = k.returns("bottom_if_negative", 2 * mu1_sq * mu_star_sq)
    top = k.returns("top_if_positive", 2 * h)
    root = k.root("root", linear**2 + top * bottom, mu1_sq / D + mu_star_sq * D)
    k.claim(top / k.returns("bottom_if_positive", root + linear), w)
    k.claim(k.returns("top_if_negative", root - linear) / bottom, w)
    k.claim(bottom * w**2 + 2 * linear * w, top)
    return k


def ridge_path() -> Kernel:
    top = sympy.Symbol("h_max")
    k = Kernel("ridge_path", "h and its distances from ψ₁ and ψ₂, from h/(h_max − h).", [])
    odds = k.given("odds", h / (top - h))
    k.takes(top)
    spare1, spare2 = k.given("spare1", 1 - inv_psi1 * top), k.given("spare2", psi2 - top)
    k.takes(inv_psi1)
    rest = k.let("rest", top / (1 + odds))
    k.claim(k.returns("h", rest * odds), h)
    k.claim(k.returns("gap1", spare1 + inv_psi1 * rest), 1 - inv_psi1 * h)
    k.claim(k.returns("gap2", spare2 + rest), psi2 - h)
    return k


def _on_ridge_path(name: str, summary: str) -> tuple[Kernel, sympy.Symbol, sympy.Symbol]:
    k = Kernel(name, summary, curve.FUNCTIONS_OF_W)
    k.takes(w, h)
    return k, k.given("gap1", 1 - inv_psi1 * h), k.given("gap2", psi2 - h)


def ridge_at() -> Kernel:
    k, gap1, gap2 = _on_ridge_path("ridge_at", "The ridge whose fit lies at this point.")
    k.takes(psi2)
    k.claim(k.returns("ridge", gap1 * gap2 / (psi2 * w)), curve.RIDGE)
    return k


def fit() -> Kernel:
    k, gap1, gap2 = _on_ridge_path("fit", "𝒜, ℛ − τ² and its parts, and the training error.")
    k.takes(mu1_sq, mu_star_sq, inv_psi1, psi2, F, tau2)
    E = k.let("E", 1 / (1 + mu1_sq * w))
    linear_part = k.let("linear_part", mu1_sq * E**2)
    slope = k.let("h_w", linear_part + mu_star_sq)
    wh = k.let("k", w * slope)
    scale = k.let("scale", 1 / (gap1 * gap2 + wh * (gap1 + inv_psi1 * gap2)))
    norm = scale * w**2 * (slope * (F * E + tau2) + F * linear_part * gap2)
    k.claim(k.returns("norm", norm), curve.FIT_NORM)
    bias = k.returns("bias", scale * psi2 * E * (gap1 * E + inv_psi1 * wh))
    learnt = k.let("learnt", mu1_sq * w * E)
    variance = k.returns("variance", scale * (gap1 * learnt**2 + inv_psi1 * wh * h))
    excess = k.returns("excess", F * bias + tau2 * variance)
    k.claim(bias, in_w(curve.FIT_RISK).diff(F))
    k.claim(variance, in_w(curve.FIT_RISK).diff(tau2) - 1)
    k.claim(excess, curve.FIT_RISK - tau2)
    unfitted = k.let("unfitted", gap2 / psi2)
    k.claim(k.returns("train_error", (excess + tau2) * unfitted**2), curve.FIT_TRAIN_ERROR)
    return k


def risk_balance() -> Kernel:
    k, gap1, gap2 = _on_ridge_path("risk_balance", "Above 1 where less ridge would raise ℛ.")
    excess = k.given("excess", curve.FIT_RISK - tau2)
    k.takes(mu1_sq, mu_star_sq, inv_psi1, psi2, F, tau2)
    denominator = k.let("D", 1 + mu1_sq * w)
    slope = k.let("h_w", mu1_sq / denominator**2 + mu_star_sq)
    crowding = k.let(
        "crowding", mu1_sq**2 * gap1 + inv_psi1 * (slope * denominator) ** 2 * denominator
    )
    width = k.let("width", inv_psi1 * mu1_sq * (mu1_sq * gap2 * excess + F * mu_star_sq * psi2))
    rise = k.let("rise", w * (width + crowding * (excess + tau2)))
    fall = k.let("fall", mu1_sq * (F * psi2 + inv_psi1 * mu1_sq * w * tau2 * h))
    balance = k.returns("balance", rise / fall)
    delta = gap1 * gap2 + w * slope * (gap1 + inv_psi1 * gap2)
    k.claim(2 * fall * (balance - 1) / (delta * D**3), in_w(curve.FIT_RISK).diff(w))
    return k
