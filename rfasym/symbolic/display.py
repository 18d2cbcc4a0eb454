"""The derivation in the papers' notation."""

import sympy

from rfasym.symbolic import symbols as s

_NOTATION = {
    s.mu1_sq: sympy.Symbol("mu1") ** 2,
    s.mu_star_sq: sympy.Symbol("mu_star") ** 2,
    s.inv_psi1: 1 / s.psi1,
    s.F: sympy.Symbol("F1") ** 2,
    s.tau2: sympy.Symbol("tau") ** 2,
}
_LATEX_NAMES = {
    "mu_star": r"\mu_\star",
    "lam": r"\lambda",
    "lam_x": r"\lambda'",
    "V_x": "V'",
    "h_w": "h'",
    "S_w": "S'",
    "A": r"\mathcal{A}",
    "R": r"\mathcal{R}",
    "T": r"\mathcal{T}",
    "U": r"\mathcal{U}",
    "R_hat": r"\hat{\mathcal{R}}",
    "ball": "A",
    **{f"g_{q}": rf"\partial_{{{sympy.latex(q)}}} g_0" for q in s.Q_COMPONENTS},
}


def equation(left: str | sympy.Expr, *terms: sympy.Expr | int) -> sympy.Eq:
    """left = the sum of the terms, kept apart and in order."""
    subject = sympy.Symbol(left) if isinstance(left, str) else left.xreplace(_NOTATION)
    total = sympy.Add(*(sympy.S(term).xreplace(_NOTATION) for term in terms), evaluate=False)
    return sympy.Eq(subject, total, evaluate=False)


def as_text(formula: sympy.Eq, latex: bool) -> str:
    if latex:
        names = {sympy.Symbol(name): written for name, written in _LATEX_NAMES.items()}
        return str(sympy.latex(formula, symbol_names=names, order="none"))
    return f"{formula.lhs} = {formula.rhs}"
