"""The derivation in the papers' notation."""

import sympy

from rfasym.symbolic import curve, variational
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


def derivation() -> dict[str, sympy.Eq]:
    curve.prove_parametrisation()
    named = {
        "bracket": ("Xi", variational.BRACKET),
        "stationarity_m1": (variational.STATIONARITY[0], 0),
        "stationarity_m2": (variational.STATIONARITY[1], 0),
        **{f"g_{q}": (f"g_{q}", slope) for q, slope in variational.GRADIENT.items()},
        "s1": (s.s1, variational.REMARK_1_POINT[s.s1]),
        "lagrangian": ("V", sympy.factor(variational.LAGRANGIAN)),
        **{symbol.name: (symbol, value) for symbol, value in curve.FUNCTIONS_OF_W},
        "curve": (s.h, curve.H),
        "m1": (s.m1, curve.M1),
        "m2": (s.m2, curve.M2),
        "lam": (s.lam, curve.LAM),
        "V": ("V", curve.V),
        "lam_x": ("lam_x", curve.LAM_X),
        "V_x": ("V_x", curve.V_X),
        "ball": (s.ball, -sympy.Symbol("V_x") / sympy.Symbol("lam_x")),
        "bound": ("bound", sympy.Symbol("V") + s.lam * s.ball),
        "ridge": ("kappa", curve.RIDGE),
        "A": ("A", curve.FIT_NORM),
        "R": ("R", curve.FIT_RISK),
        "train_error": ("R_hat", curve.FIT_TRAIN_ERROR),
    }
    return {name: equation(*sides) for name, sides in named.items()}
