"""g₀ of Yang, Bai and Mei (2021), and the Lagrangian that their Remark 1 builds from it."""

from collections.abc import Mapping

import sympy

from rfasym.symbolic.symbols import (
    Q_COMPONENTS,
    F,
    eigenvalue,
    energy,
    flat,
    lam,
    m1,
    m2,
    mu1_sq,
    mu_star_sq,
    multiplicity,
    p,
    psi1,
    psi2,
    s1,
    s2,
    t,
    t1,
    t2,
    tau2,
    xi,
)

COUPLING = (s2 * m1 + 1) * (t2 * m2 + 1) - mu1_sq * (1 + p) ** 2 * m1 * m2

# The bracket of (22), with the spectral argument. g₀ is its value at the stationary point.
BRACKET = (
    sympy.log(COUPLING)
    - mu_star_sq * m1 * m2
    + s1 * m1
    + t1 * m2
    - psi1 * sympy.log(m1 / psi1)
    - psi2 * sympy.log(m2 / psi2)
    - psi1
    - psi2
    - xi * (m1 + m2)
)

STATIONARITY = (BRACKET.diff(m1), BRACKET.diff(m2))

# At a stationary point the total derivative of g₀ in q is the bracket's partial one.
GRADIENT = {component: BRACKET.diff(component) for component in Q_COMPONENTS}

# t = ψ₂ gives Ū and t = 0 gives T̄. Assumptions 4 and 5 misprint s₂ as μ⋆²; Remark 1 has it right.
REMARK_1_POINT = {s1: mu_star_sq - lam * psi1, s2: mu1_sq, t1: t, t2: 0, p: 0, xi: 0}


def remark_1(slopes: Mapping[sympy.Symbol, sympy.Expr]) -> sympy.Expr:
    return F * (1 - mu1_sq * slopes[s2] - slopes[p] - slopes[t2]) + tau2 * (1 - slopes[t1])


LAGRANGIAN = remark_1(GRADIENT).subs(REMARK_1_POINT)

# Any spectrum. Its bracket is FLAT_TERM plus one EIGENSPACE_TERM for each eigenspace, which has its
# own s₂, t₂ and p. Its Lagrangian is a sum in the same way.
_RENAMED = {mu1_sq: eigenvalue, mu_star_sq: flat}
FLAT_TERM = (BRACKET - sympy.log(COUPLING)).subs(_RENAMED)
EIGENSPACE_TERM = multiplicity * sympy.log(COUPLING.subs(_RENAMED))
SPECTRUM_POINT = {name: sympy.S(value).subs(_RENAMED) for name, value in REMARK_1_POINT.items()}
_TRACES = eigenvalue * EIGENSPACE_TERM.diff(s2) + EIGENSPACE_TERM.diff(p) + EIGENSPACE_TERM.diff(t2)
FLAT_LAGRANGIAN = tau2 * (1 - FLAT_TERM.diff(t1))
EIGENSPACE_LAGRANGIAN = energy * (1 - _TRACES / multiplicity)
