"""Makes the figures in test_reference.py, for ReLU, without any of the product's formulas.

    python tests/theory/make_reference.py bounds PSI1 PSI2 TAU2 SIGNAL ALPHA    # A, R, T, U, R_best
    python tests/theory/make_reference.py near PSI1 PSI2 TAU2 BALL MAX_TRAIN_ERROR    # T

It knows only λ and V along the curve in x of docs/mathematics.md. Derivatives are numerical, and
each bound is a plain search of V + λA. It does not cover ψ₁ = ψ₂, or an empty set of fits.
"""

import sys

import mpmath

mp = mpmath.mp.clone()
mp.dps = 200
MU1_SQ, MU_STAR_SQ = mp.mpf(1) / 4, mp.mpf(1) / 4 - 1 / (2 * mp.pi)
# These stand in for 0 and ∞ at the ends of the curve.
TINY, HUGE = mp.mpf("1e-40"), mp.mpf("1e40")


def curve(psi1, psi2, tau2, signal):
    """(x, t) ↦ (λ, V)."""

    def point(x, t):
        u = 1 - psi2 / (x + t)
        h, r = -u * x, MU_STAR_SQ / MU1_SQ
        D = (mp.sqrt((1 - h - r) ** 2 + 4 * r) - (1 - h - r)) / (2 * r)
        return (1 - h / psi1) * (MU1_SQ / D + MU_STAR_SQ) / x, u * (signal / D + tau2)

    return point


def least(f, low, high, steps):
    """The minimum of a function that falls and then rises, by golden section."""
    ratio = (mp.sqrt(5) - 1) / 2
    left, right = high - ratio * (high - low), low + ratio * (high - low)
    at_left, at_right = f(left), f(right)
    for _ in range(steps):
        if at_left < at_right:
            high, right, at_right = right, left, at_left
            left = high - ratio * (high - low)
            at_left = f(left)
        else:
            low, left, at_left = left, right, at_right
            right = low + ratio * (high - low)
            at_right = f(right)
    return min(at_left, at_right)


def dual(point, x, t, ball):
    lam, value = point(x, t)
    return value + lam * ball


def worst(point, t, ball, start=TINY, steps=200):
    """The minimum of V + λA, as far along the curve as λ falls and stays above 0."""

    def is_on_branch(x):
        return 0 < point(x * (1 + TINY), t)[0] < point(x, t)[0]

    end = start
    while end < HUGE and is_on_branch(2 * end):
        end *= 2
    step = end
    for _ in range(steps // 2):
        step /= 2
        if is_on_branch(end + step):
            end += step
    return least(lambda y: dual(point, mp.exp(y), t, ball), mp.log(start), mp.log(end), steps)


def ridgeless_fit(point, psi1, psi2):
    """The maximiser's norm and risk where η is huge and λ/η is tiny, from dV = −A·dλ − e·dη."""
    x, h = TINY**2, min(psi1, psi2) * (1 - TINY)
    t = psi2 * x / (h + x) - x

    def slopes(f):
        return mp.diff(lambda y: f(y, t), x), mp.diff(lambda y: f(x, y), t)

    lam_x, lam_t = slopes(lambda *at: point(*at)[0])
    value_x, value_t = slopes(lambda *at: point(*at)[1])
    norm = -value_x / lam_x
    error = (value_t + norm * lam_t) / (psi2 / t**2)
    return norm, dual(point, x, t, norm) + psi2 / t * error


def bounds(psi1, psi2, tau2, signal, alpha):
    point = curve(psi1, psi2, tau2, signal)
    norm, risk = ridgeless_fit(point, psi1, psi2)
    ball = alpha * norm
    if psi1 < psi2 or alpha < 1:
        return norm, risk, mp.nan, worst(point, psi2, ball), mp.nan
    ends = mp.log(TINY), mp.log(min(psi1 - psi2, HUGE))
    best = -least(lambda y: -dual(point, -mp.exp(y), 0, ball), *ends, 200)
    return norm, risk, worst(point, 0, ball), worst(point, psi2, ball), mp.chop(best, 1e-30)


def near(psi1, psi2, tau2, ball, error):
    point = curve(psi1, psi2, tau2, 1)

    def bound(eta):
        return worst(point, psi2 / eta, ball, start=mp.mpf("1e-6"), steps=80) + eta * error

    return (least(bound, 0, 100, 70),)


def figures(kind, *inputs):
    make, digits = {"bounds": (bounds, 25), "near": (near, 11)}[kind]
    return [mp.nstr(value, digits) for value in make(*map(mp.mpf, inputs))]


if __name__ == "__main__":
    print(*figures(*sys.argv[1:]))
