"""Power laws as ψ₁ → ∞ at a fixed ψ₂: Taylor series in 1/ψ₁ of the derived equations."""

from functools import cache

import sympy

from rfasym.symbolic import curve
from rfasym.symbolic.curve import in_w
from rfasym.symbolic.law import Law
from rfasym.symbolic.symbols import alpha, ball, h, inv_psi1, psi2, t, w, w0, x

_EXPONENTS = (sympy.Integer(-1), sympy.Integer(-2))


def _taylor(expression: sympy.Expr) -> list[sympy.Expr]:
    return [expression.diff(inv_psi1, k).subs(inv_psi1, 0) / sympy.factorial(k) for k in range(3)]


def _at_min_norm(expression: sympy.Expr) -> sympy.Expr:
    return in_w(expression).subs(w, w0)


def _bound(t_value: sympy.Expr, balls: sympy.Expr) -> Law:
    """The minimum over w of L₀ + L₁/ψ₁ + L₂/ψ₁² is, to that order, as below at L₀′ = 0."""
    solutions = sympy.solve(curve.H.subs(t, t_value) - h, x)
    (positive,) = (root for root in solutions if root.subs({h: -1, psi2: 1}) > 0)
    objective = (curve.V + curve.LAM * balls).subs(t, t_value)
    L0, L1, L2 = (
        in_w(sympy.factor(term).subs(x, positive)) if k else in_w(term.subs(x, positive))
        for k, term in enumerate(_taylor(objective))
    )
    second = L2 - sympy.Derivative(L1, w) ** 2 / (2 * sympy.Derivative(L0, w, 2))
    roots = {w0: _at_min_norm(h) - psi2, w: sympy.Derivative(L0, w)}
    return Law(L0, list(zip(_EXPONENTS, (L1, second), strict=True)), roots)


@cache
def against_width(fixed_ball: bool) -> dict[str, Law]:
    """For the ball α𝒜(ψ₁), or a fixed one."""
    laws = {}
    norm, risk = (sympy.factor(f.subs(h, psi2)) for f in (curve.FIT_NORM, curve.FIT_RISK))
    for name, formula in (("A", norm), ("R", risk)):
        limit, *constants = (_at_min_norm(sympy.factor(term)) for term in _taylor(formula))
        terms = list(zip(_EXPONENTS, constants, strict=True))
        laws[name] = Law(limit, terms, {w0: _at_min_norm(h) - psi2})
    balls = ball if fixed_ball else alpha * _at_min_norm(norm)
    return laws | {"T": _bound(sympy.S.Zero, balls), "U": _bound(psi2, balls)}
