"""Generated from rfasym/symbolic by `python -m rfasym.symbolic.generate`. Do not edit.

Each formula is proved equal to the derivation from g₀. They use arithmetic and `sqrt` alone, so
they serve float64 and mpmath alike.
"""

from collections.abc import Callable
from typing import Any


def invert_h(
    h: Any, mu1_sq: Any, mu_star_sq: Any, sqrt: Callable[[Any], Any]
) -> tuple[Any, Any, Any, Any, Any]:
    """w from h, as two fractions; the first is free of cancellation where `linear` > 0."""
    linear = mu1_sq * (1 - h) + mu_star_sq
    bottom_if_negative = 2 * mu1_sq * mu_star_sq
    top_if_positive = 2 * h
    root = sqrt(bottom_if_negative * top_if_positive + linear**2)
    bottom_if_positive = linear + root
    top_if_negative = -linear + root
    return linear, bottom_if_negative, top_if_positive, bottom_if_positive, top_if_negative


def ridge_path(
    odds: Any, h_max: Any, spare1: Any, spare2: Any, inv_psi1: Any
) -> tuple[Any, Any, Any]:
    """h and its distances from ψ₁ and ψ₂, from h/(h_max − h)."""
    rest = h_max / (odds + 1)
    h = odds * rest
    gap1 = inv_psi1 * rest + spare1
    gap2 = rest + spare2
    return h, gap1, gap2


def ridge_at(w: Any, h: Any, gap1: Any, gap2: Any, psi2: Any) -> Any:
    """The ridge whose fit lies at this point."""
    return gap1 * gap2 / (psi2 * w)


def fit(
    w: Any,
    h: Any,
    gap1: Any,
    gap2: Any,
    mu1_sq: Any,
    mu_star_sq: Any,
    inv_psi1: Any,
    psi2: Any,
    F: Any,
    tau2: Any,
) -> tuple[Any, Any, Any, Any, Any]:
    """𝒜, ℛ − τ² and its parts, and the training error."""
    E = 1 / (mu1_sq * w + 1)
    linear_part = E**2 * mu1_sq
    h_w = linear_part + mu_star_sq
    k = h_w * w
    scale = 1 / (gap1 * gap2 + k * (gap1 + gap2 * inv_psi1))
    norm = scale * w**2 * (F * gap2 * linear_part + h_w * (E * F + tau2))
    bias = E * psi2 * scale * (E * gap1 + inv_psi1 * k)
    learnt = E * mu1_sq * w
    variance = scale * (gap1 * learnt**2 + h * inv_psi1 * k)
    excess = F * bias + tau2 * variance
    unfitted = gap2 / psi2
    train_error = unfitted**2 * (excess + tau2)
    return norm, bias, variance, excess, train_error


def risk_balance(
    w: Any,
    h: Any,
    gap1: Any,
    gap2: Any,
    excess: Any,
    mu1_sq: Any,
    mu_star_sq: Any,
    inv_psi1: Any,
    psi2: Any,
    F: Any,
    tau2: Any,
) -> Any:
    """Above 1 where less ridge would raise ℛ."""
    D = mu1_sq * w + 1
    h_w = mu_star_sq + mu1_sq / D**2
    crowding = D**3 * h_w**2 * inv_psi1 + gap1 * mu1_sq**2
    width = inv_psi1 * mu1_sq * (F * mu_star_sq * psi2 + excess * gap2 * mu1_sq)
    rise = w * (crowding * (excess + tau2) + width)
    fall = mu1_sq * (F * psi2 + h * inv_psi1 * mu1_sq * tau2 * w)
    return rise / fall


def uniform_start(
    mu1_sq: Any, mu_star_sq: Any, inv_psi1: Any, F: Any, tau2: Any
) -> tuple[Any, Any]:
    """The slopes of the two pulls at v = 0."""
    total = mu1_sq + mu_star_sq
    edge_slope = inv_psi1 * total + mu1_sq**2 / total
    norm_slope = F + tau2
    return edge_slope, norm_slope


def uniform_pulls(
    v: Any,
    mu1_sq: Any,
    mu_star_sq: Any,
    inv_psi1: Any,
    psi2: Any,
    F: Any,
    tau2: Any,
    sqrt: Callable[[Any], Any],
) -> tuple[Any, Any]:
    """𝒜_U is norm_pull/(1 − edge_pull)."""
    E = mu1_sq * v + 1
    K = E * mu1_sq + mu_star_sq
    g = K * v / E
    half = g / 2
    root = sqrt(g * psi2 + half**2)
    x = half + root
    m2 = psi2 / (psi2 + x)
    y = mu1_sq * v
    rho = E * mu1_sq * y / K
    rho_m2 = m2 * rho
    both = m2 + rho_m2
    edge_pull = g * inv_psi1 * (both + rho + rho_m2) + rho_m2
    norm_pull = v * (F * y * (m2 + 1) + both * (F + tau2 / E))
    return edge_pull, norm_pull


def uniform_point(
    v: Any,
    mu1_sq: Any,
    mu_star_sq: Any,
    inv_psi1: Any,
    psi2: Any,
    F: Any,
    tau2: Any,
    sqrt: Callable[[Any], Any],
) -> tuple[Any, Any, Any, Any, Any, Any]:
    """The stationary point, λ, Ū and Ū − τ²."""
    E = mu1_sq * v + 1
    K = E * mu1_sq + mu_star_sq
    g = K * v / E
    half = g / 2
    root = sqrt(g * psi2 + half**2)
    x = half + root
    m2 = psi2 / (psi2 + x)
    m1 = -x / K
    inv_D = E
    lam = K * (g * inv_psi1 + 1) / x
    u = g / x
    signal_part = E * F * u
    value = signal_part + tau2 * u
    excess = -m2 * tau2 + signal_part
    return m2, m1, inv_D, lam, value, excess


def interpolator_constants(
    w0: Any,
    spare: Any,
    norm0: Any,
    mu1_sq: Any,
    mu_star_sq: Any,
    inv_psi1: Any,
    psi2: Any,
    F: Any,
    tau2: Any,
) -> tuple[Any, Any, Any, Any, Any, Any]:
    """What `interpolator_pulls` needs."""
    E0 = 1 / (mu1_sq * w0 + 1)
    learnt = E0 * mu1_sq * w0
    h_w0 = E0**2 * mu1_sq + mu_star_sq
    K0 = E0 * mu1_sq + mu_star_sq
    scale = h_w0 * mu1_sq / (K0 * spare)
    linear0 = E0**2 * mu1_sq
    cross = mu1_sq * mu_star_sq
    edge_bent = E0 * cross**2 * learnt * mu1_sq / K0
    edge_straight = inv_psi1 * mu1_sq * scale
    norm_bent = scale * (E0 * F * mu_star_sq**2 + cross * learnt * tau2)
    norm_straight = edge_straight * norm0
    norm_signal = F * scale
    return linear0, edge_bent, edge_straight, norm_bent, norm_straight, norm_signal


def interpolator_pulls(
    z: Any,
    ratio: Any,
    mu_star_sq: Any,
    linear0: Any,
    edge_bent: Any,
    edge_straight: Any,
    norm_bent: Any,
    norm_straight: Any,
    norm_signal: Any,
) -> tuple[Any, Any]:
    """𝒜_T − 𝒜 is norm_pull/(1 − edge_pull)."""
    linear = linear0 * ratio
    chord = linear + mu_star_sq
    z_sq = z**2
    bend = z_sq / chord**2
    edge_pull = bend * edge_bent + edge_straight * z_sq
    bent = linear * norm_signal * (chord + mu_star_sq) + norm_bent
    norm_pull = bend * bent + norm_straight * z_sq
    return edge_pull, norm_pull


def interpolator_point(
    z: Any,
    ratio: Any,
    w0: Any,
    spare: Any,
    norm0: Any,
    mu1_sq: Any,
    mu_star_sq: Any,
    inv_psi1: Any,
    psi2: Any,
    F: Any,
    tau2: Any,
) -> tuple[Any, Any, Any, Any, Any, Any]:
    """The stationary point, λ, T̄, and the gain T̄ + λ𝒜 − ℛ."""
    E0 = 1 / (mu1_sq * w0 + 1)
    learnt = E0 * mu1_sq * w0
    h_w0 = E0**2 * mu1_sq + mu_star_sq
    E = E0 * ratio
    K = E * mu1_sq + mu_star_sq
    chord = E * E0 * mu1_sq + mu_star_sq
    x = chord * z / E
    m2 = psi2 / x
    m1 = -x / K
    inv_D = E
    lam = K * (inv_psi1 + spare / x)
    value = K * (-w0 + z) * (E * F + tau2) / (ratio * x)
    signal = E * h_w0 * mu1_sq + mu_star_sq * (E0 * mu1_sq + mu_star_sq)
    mixed = E0 * F * signal + learnt * mu1_sq * mu_star_sq * tau2
    gain = E0 * mu1_sq * z * (inv_psi1 * mu1_sq * norm0 + mixed / (chord * h_w0))
    return m2, m1, inv_D, lam, value, gain


def best_excess(
    E: Any, norm: Any, mu1_sq: Any, mu_star_sq: Any, inv_psi1: Any, psi2: Any, F: Any, tau2: Any
) -> Any:
    """Risk less τ² of the interpolator at z < 0."""
    share = E * mu1_sq / (E * mu1_sq + mu_star_sq)
    feedback = psi2 * share**2
    direct = E**2 * F + inv_psi1 * norm * (E**2 * mu1_sq + mu_star_sq)
    return (direct + feedback * tau2) / (1 - feedback)


def slack_best_excess(E: Any, spare: Any, inv_psi1: Any, psi2: Any, F: Any, tau2: Any) -> Any:
    """The least risk of any interpolator, less τ²: V at λ = 0, where h = ψ₁."""
    return (E * F + inv_psi1 * psi2 * tau2) / spare


def far_end(mu1_sq: Any, mu_star_sq: Any, inv_psi1: Any) -> Any:
    """The limit of λ, where μ₁ = 0 or ψ₁ = ∞, as x → ∞."""
    return inv_psi1 * mu_star_sq + mu1_sq


def near_point(
    v: Any, E: Any, ball: Any, mu1_sq: Any, mu_star_sq: Any, inv_psi1: Any, psi2: Any, F: Any
) -> tuple[Any, Any]:
    """The maximiser's risk less τ², and (√risk − √error)²."""
    linear = E**2 * mu1_sq
    h_w = linear + mu_star_sq
    room = (ball - mu1_sq * v**2 * (F + ball * inv_psi1 * mu1_sq)) / h_w
    excess = E**2 * F + ball * h_w * inv_psi1 + linear * mu1_sq * room
    gap_sq = room * (E * mu1_sq + mu_star_sq) ** 2 / psi2
    return excess, gap_sq


def near_end(ball: Any, mu1_sq: Any, inv_psi1: Any, F: Any) -> Any:
    """1/v² at η = 0, where the training error no longer binds."""
    return mu1_sq * (F / ball + inv_psi1 * mu1_sq)


def slack_near_risk(
    error_root: Any, least_error: Any, share: Any, spare: Any, sqrt: Callable[[Any], Any]
) -> Any:
    """The worst risk when ψ₁ < ψ₂ and only the training error binds: λ = 0, h = ψ₁."""
    reach = sqrt(share * (error_root**2 - least_error))
    return (error_root + reach) ** 2 / spare**2


def stationarity(
    m1: Any,
    m2: Any,
    xi: Any,
    s1: Any,
    s2: Any,
    t1: Any,
    t2: Any,
    p: Any,
    mu1_sq: Any,
    mu_star_sq: Any,
    psi1: Any,
    psi2: Any,
) -> tuple[Any, Any, Any, Any, Any]:
    """The bracket's gradient and Hessian in (m₁,m₂)."""
    c0 = m2 * t2 + 1
    c1 = mu1_sq * (p + 1) ** 2
    c2 = c1 * m2
    c3 = -c0 * s2 + c2
    c4 = -c3
    c5 = m1 * s2 + 1
    c6 = c0 * c5 - c2 * m1
    c7 = 1 / c6
    c8 = c1 * m1 - c5 * t2
    c9 = -c8
    c10 = c6 ** (-2)
    c11 = c10 * c4
    f1 = c4 * c7 - m2 * mu_star_sq + s1 - xi - psi1 / m1
    f2 = c7 * c9 - m1 * mu_star_sq + t1 - xi - psi2 / m2
    f11 = c11 * c3 + psi1 / m1**2
    f12 = c11 * c8 + c7 * (-c1 + s2 * t2) - mu_star_sq
    f22 = c10 * c8 * c9 + psi2 / m2**2
    return f1, f2, f11, f12, f22


def bracket_parts(
    m1: Any,
    m2: Any,
    xi: Any,
    s1: Any,
    s2: Any,
    t1: Any,
    t2: Any,
    p: Any,
    mu1_sq: Any,
    mu_star_sq: Any,
    psi1: Any,
    psi2: Any,
) -> tuple[Any, Any, Any, Any, Any, Any, Any]:
    """The first logarithm's argument, the bracket less its logarithms, and ∇g₀ in q."""
    c0 = m1 * m2
    c1 = c0 * mu1_sq
    c2 = m1 * s2 + 1
    c3 = m2 * t2 + 1
    c4 = -c1 * (p + 1) ** 2 + c2 * c3
    c5 = 1 / c4
    coupling = c4
    rest = -c0 * mu_star_sq + m1 * s1 + m2 * t1 - psi1 - psi2 - xi * (m1 + m2)
    g_s1 = m1
    g_s2 = c3 * c5 * m1
    g_t1 = m2
    g_t2 = c2 * c5 * m2
    g_p = -c1 * c5 * (2 * p + 2)
    return coupling, rest, g_s1, g_s2, g_t1, g_t2, g_p


def curve_gradient(m1: Any, m2: Any, inv_D: Any, mu1_sq: Any) -> tuple[Any, Any, Any, Any, Any]:
    """∇g₀ in q at Remark 1's point."""
    g_s1 = m1
    g_s2 = inv_D * m1
    g_t1 = m2
    g_t2 = inv_D * m2 * (m1 * mu1_sq + 1)
    g_p = -2 * inv_D * m1 * m2 * mu1_sq
    return g_s1, g_s2, g_t1, g_t2, g_p
