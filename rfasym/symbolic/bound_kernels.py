"""The formulas for 𝒰 and 𝒯, rewritten as sums of positive terms.

Each bound is V + λA at the point where V′ + Aλ′ = 0. Both are brought to the form

    edge_pull + norm_pull/A = 1,

where λ′ is a positive multiple of edge_pull − 1. Both pulls rise with the coordinate, so the
root is unique and lies before the spectral edge: the wrong branch can't be reached.
"""

from typing import NamedTuple

import sympy

from rfasym.codegen.kernel import Kernel
from rfasym.codegen.proof import Step
from rfasym.symbolic import curve
from rfasym.symbolic.fit_kernels import in_w
from rfasym.symbolic.symbols import (
    D,
    F,
    K,
    S,
    h,
    inv_psi1,
    mu1_sq,
    mu_star_sq,
    psi2,
    t,
    tau2,
    w,
    x,
)

_UNIFORM_CHART: list[Step] = [
    *curve.FUNCTIONS_OF_W,
    (psi2, sympy.solve(curve.H.subs(t, psi2) - h, psi2)[0]),
    (t, psi2),
]

# 𝒯's curve starts at w0, the minimum-norm interpolator, where h = ψ₂.
w0 = sympy.Symbol("w0")
_INTERPOLATOR_CHART: list[Step] = [
    *curve.FUNCTIONS_OF_W,
    (psi2, in_w(h).subs(w, w0)),
    (t, sympy.S.Zero),
    (x, psi2 - h),
]
MIN_NORM = in_w(curve.FIT_NORM.subs(h, psi2)).subs(w, w0)
MIN_NORM_RISK = in_w(curve.FIT_RISK.subs(h, psi2)).subs(w, w0)


class _UniformTerms(NamedTuple):
    v: sympy.Symbol
    E: sympy.Symbol
    K: sympy.Symbol
    g: sympy.Symbol
    x: sympy.Symbol
    m2: sympy.Symbol


def _uniform(name: str, summary: str) -> tuple[Kernel, _UniformTerms]:
    """𝒰's coordinate is v = −w/D, from 0 to ∞."""
    k = Kernel(name, summary, _UNIFORM_CHART)
    v = k.given("v", -w / D)
    k.takes(mu1_sq, mu_star_sq, inv_psi1, psi2, F, tau2)
    E = k.let("E", 1 + mu1_sq * v)
    kay = k.let("K", mu1_sq * E + mu_star_sq)
    g = k.let("g", v * kay / E)
    half = k.let("half", g / 2)
    ex = k.let("x", half + k.root("root", half**2 + g * psi2, x + h / 2))
    return k, _UniformTerms(v, E, kay, g, ex, k.let("m2", psi2 / (ex + psi2)))


def uniform_pulls() -> Kernel:
    k, (v, E, kay, g, _, m2) = _uniform("uniform_pulls", "𝒜_U is norm_pull/(1 − edge_pull).")
    y = k.let("y", mu1_sq * v)
    rho = k.let("rho", mu1_sq * y * E / kay)
    rho_m2 = k.let("rho_m2", rho * m2)
    both = k.let("both", m2 + rho_m2)
    edge = k.returns("edge_pull", rho_m2 + inv_psi1 * g * (both + rho + rho_m2))
    norm = k.returns("norm_pull", v * (both * (F + tau2 / E) + F * y * (1 + m2)))
    positive = K**2 / (x**2 * (mu1_sq * E**2 + mu_star_sq))
    k.claim(positive * (edge - 1), curve.LAM_X)
    k.claim(positive * norm, curve.V_X)
    return k


def uniform_point() -> Kernel:
    k, (_, E, kay, g, ex, m2) = _uniform("uniform_point", "The stationary point, λ, Ū and Ū − τ².")
    k.outputs.append(m2)
    k.claim(m2, curve.M2)
    k.claim(k.returns("m1", -ex / kay), curve.M1)
    k.claim(k.returns("inv_D", E), 1 / D)
    k.claim(k.returns("lam", (1 + inv_psi1 * g) * kay / ex), curve.LAM)
    u = k.let("u", g / ex)
    signal_part = k.let("signal_part", u * F * E)
    k.claim(k.returns("value", signal_part + u * tau2), curve.V)
    k.claim(k.returns("excess", signal_part - m2 * tau2), curve.V - tau2)
    return k


def uniform_start() -> Kernel:
    k = Kernel("uniform_start", "The slopes of the two pulls at v = 0.", [])
    k.takes(mu1_sq, mu_star_sq, inv_psi1, F, tau2)
    total = k.let("total", mu1_sq + mu_star_sq)
    # Both pulls vanish at v = 0, so m₂ enters their slopes only by its value there.
    pulls, v = uniform_pulls().expressions(m2=sympy.S.One), sympy.Symbol("v")
    for name, slope in (("edge", mu1_sq**2 / total + inv_psi1 * total), ("norm", F + tau2)):
        k.claim(k.returns(f"{name}_slope", slope), pulls[f"{name}_pull"].diff(v).subs(v, 0))
    return k


class _Anchor(NamedTuple):
    E0: sympy.Symbol
    learnt: sympy.Symbol
    slope0: sympy.Symbol
    spare: sympy.Symbol
    norm0: sympy.Symbol


def _anchor(k: Kernel) -> _Anchor:
    k.takes(w0)
    spare, norm0 = k.given("spare", 1 - inv_psi1 * psi2), k.given("norm0", MIN_NORM)
    k.takes(mu1_sq, mu_star_sq, inv_psi1, psi2, F, tau2)
    E0 = k.let("E0", 1 / (1 + mu1_sq * w0))
    learnt = k.let("learnt", mu1_sq * w0 * E0)
    return _Anchor(E0, learnt, k.let("h_w0", mu1_sq * E0**2 + mu_star_sq), spare, norm0)


def _offset(k: Kernel) -> tuple[sympy.Symbol, sympy.Symbol]:
    """𝒯's coordinate is z = (w0 − w)/D, from 0 to ∞; the best interpolator has z < 0."""
    return k.given("z", (w0 - w) / D), k.given("ratio", (1 + mu1_sq * w0) / D)


def interpolator_constants() -> Kernel:
    k = Kernel("interpolator_constants", "What `interpolator_pulls` needs.", [], is_helper=True)
    E0, learnt, slope0, spare, norm0 = _anchor(k)
    K0 = k.let("K0", mu1_sq * E0 + mu_star_sq)
    scale = k.let("scale", mu1_sq * slope0 / (spare * K0))
    k.returns("linear0", mu1_sq * E0**2)
    cross = k.let("cross", mu1_sq * mu_star_sq)
    k.returns("edge_bent", cross**2 * mu1_sq * learnt * E0 / K0)
    straight = k.returns("edge_straight", scale * inv_psi1 * mu1_sq)
    k.returns("norm_bent", scale * (F * E0 * mu_star_sq**2 + learnt * cross * tau2))
    k.returns("norm_straight", straight * norm0)
    k.returns("norm_signal", scale * F)
    return k


def interpolator_pulls() -> Kernel:
    k = Kernel("interpolator_pulls", "𝒜_T − 𝒜 is norm_pull/(1 − edge_pull).", _INTERPOLATOR_CHART)
    z, ratio = _offset(k)
    k.takes(mu_star_sq)
    linear0, edge_bent, edge_straight, norm_bent, norm_straight, norm_signal = k.given_by(
        interpolator_constants()
    )
    linear = k.let("linear", linear0 * ratio)
    chord = k.let("chord", linear + mu_star_sq)
    z_sq = k.let("z_sq", z**2)
    bend = k.let("bend", z_sq / chord**2)
    edge = k.returns("edge_pull", edge_bent * bend + edge_straight * z_sq)
    bent = k.let("bent", norm_bent + norm_signal * linear * (chord + mu_star_sq))
    norm = k.returns("norm_pull", bent * bend + norm_straight * z_sq)
    D0 = 1 + mu1_sq * w0
    positive = (
        (1 - inv_psi1 * psi2)
        * (mu1_sq + mu_star_sq * D0)
        * D0
        / ((mu1_sq + mu_star_sq * D0**2) * z_sq * (mu1_sq + mu_star_sq * D**2))
    )
    k.claim(positive * (edge - 1), curve.LAM_X)
    k.claim(positive * norm, curve.V_X + MIN_NORM * curve.LAM_X)
    return k


def interpolator_point() -> Kernel:
    k = Kernel(
        "interpolator_point",
        "The stationary point, λ, T̄, and the gain T̄ + λ𝒜 − ℛ.",
        _INTERPOLATOR_CHART,
    )
    z, ratio = _offset(k)
    E0, learnt, slope0, spare, norm0 = _anchor(k)
    E = k.let("E", E0 * ratio)
    kay = k.let("K", mu1_sq * E + mu_star_sq)
    chord = k.let("chord", mu1_sq * E0 * E + mu_star_sq)
    ex = k.let("x", z * chord / E)
    k.claim(k.returns("m2", psi2 / ex), curve.M2)
    k.claim(k.returns("m1", -ex / kay), curve.M1)
    k.claim(k.returns("inv_D", E), 1 / D)
    k.claim(k.returns("lam", kay * (spare / ex + inv_psi1)), curve.LAM)
    k.claim(k.returns("value", (z - w0) * kay * (F * E + tau2) / (ratio * ex)), curve.V)
    signal = k.let("signal", mu1_sq * E * slope0 + mu_star_sq * (mu1_sq * E0 + mu_star_sq))
    mixed = k.let("mixed", F * E0 * signal + learnt * mu1_sq * mu_star_sq * tau2)
    gain = mu1_sq * E0 * z * (mu1_sq * inv_psi1 * norm0 + mixed / (chord * slope0))
    k.claim(k.returns("gain", gain), curve.V + MIN_NORM * curve.LAM - MIN_NORM_RISK)
    return k


def best_excess() -> Kernel:
    k = Kernel("best_excess", "Risk less τ² of the interpolator at z < 0.", _INTERPOLATOR_CHART)
    E = k.given("E", 1 / D)
    norm = k.given("norm", -curve.V_X / curve.LAM_X)
    k.takes(mu1_sq, mu_star_sq, inv_psi1, psi2, F, tau2)
    share = k.let("share", mu1_sq * E / (mu1_sq * E + mu_star_sq))
    feedback = k.let("feedback", psi2 * share**2)
    direct = k.let("direct", F * E**2 + inv_psi1 * norm * (mu1_sq * E**2 + mu_star_sq))
    excess = k.returns("excess", (direct + feedback * tau2) / (1 - feedback))
    k.claim(excess, curve.V + curve.LAM * norm - tau2)
    return k


def slack_best_excess() -> Kernel:
    k = Kernel(
        "slack_best_excess",
        "The least risk of any interpolator, less τ²: V at λ = 0, where h = ψ₁.",
        [*_INTERPOLATOR_CHART, (inv_psi1, 1 / h)],
    )
    E, spare = k.given("E", 1 / D), k.given("spare", 1 - inv_psi1 * psi2)
    k.takes(inv_psi1, psi2, F, tau2)
    k.claim(k.returns("excess", (F * E + tau2 * inv_psi1 * psi2) / spare), curve.V - tau2)
    k.claim(curve.LAM, sympy.S.Zero)
    k.claim(curve.V, S / spare)
    return k


def far_end() -> Kernel:
    """Claimed against the limits v → ∞ of 𝒰's formulas, in both cases where they are finite."""
    k = Kernel("far_end", "The limit of λ, where μ₁ = 0 or ψ₁ = ∞, as x → ∞.", [])
    k.takes(mu1_sq, mu_star_sq, inv_psi1)
    limit = k.returns("lam", mu1_sq + inv_psi1 * mu_star_sq)
    # x/g tends to 1, so λ has the limit of this rational function.
    point, v = uniform_point(), sympy.Symbol("v")
    rational = point.expressions(x=point.expressions()["g"])["lam"]
    for vanishing in (mu1_sq, inv_psi1):
        at_infinity = sympy.cancel(rational.subs(vanishing, 0).subs(v, 1 / v)).subs(v, 0)
        k.claim(limit - vanishing * k.steps[0][1].diff(vanishing), at_infinity)
    return k
