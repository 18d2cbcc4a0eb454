"""The derivation in the papers' notation."""

import sympy
from sympy.printing.latex import LatexPrinter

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
    "lam_x": r"\lambda_x",
    "h_w": "h'",
    "S_w": "S'",
    "A": r"\mathcal{A}",
    "R": r"\mathcal{R}",
    "T": r"\mathcal{T}",
    "U": r"\mathcal{U}",
    "R_hat": r"\hat{\mathcal{R}}",
    "ball": "A",
    "bound": r"\mathrm{bound}",
    "eigenvalue": r"\xi",
    "multiplicity": r"\nu",
    "energy": "v",
    "flat": "c",
    **{f"g_{q}": rf"\partial_{{{sympy.latex(q)}}} g_0" for q in s.Q_COMPONENTS},
}


BigO = sympy.Function("O")
_SIZES = (s.psi1, s.psi2, sympy.Symbol("n"))


class _Latex(LatexPrinter):  # type: ignore[misc]
    """Sums start with a positive term. An expansion's terms are a constant, then a power."""

    def _print_Add(self, expr: sympy.Add, order: str | None = None) -> str:
        if not isinstance(expr.args[-1], BigO):
            terms = sorted(expr.args, key=lambda term: term.could_extract_minus_sign())
            return str(super()._print_Add(sympy.Add(*terms, evaluate=False), order))
        return " ".join(self.signed_terms(expr)).removeprefix("+ ")

    def signed_terms(self, expansion: sympy.Add) -> list[str]:
        size = next(each for each in _SIZES if expansion.has(each))
        *terms, remainder = expansion.args
        order = rf"+ O\left({self._power(remainder.args[0], size) or 1}\right)"
        return [*(self._term(term, size) for term in terms), order]

    def _term(self, term: sympy.Expr, size: sympy.Symbol) -> str:
        constant, power = term.as_independent(size, as_Add=False)
        is_negative = constant.is_Mul and constant.could_extract_minus_sign()
        constant = -constant if is_negative else constant
        written = "" if constant == 1 and power != 1 else self._print(constant)
        if constant.is_Add:
            written = rf"\left({written}\right)"
        product = r" \, ".join(filter(None, [written, self._power(power, size)]))
        return f"{'-' if is_negative else '+'} {product}"

    def _power(self, power: sympy.Expr, size: sympy.Symbol) -> str:
        exponents = power.as_powers_dict()
        name, log = self._print(size), sympy.log(size)
        bases = {size: name, log: rf"\ln {name}" if exponents.get(log) == 1 else rf"(\ln {name})"}
        return " ".join(
            base if exponent == 1 else f"{base}^{{{self._exponent(exponent)}}}"
            for key, base in bases.items()
            if (exponent := exponents.get(key, 0)) != 0
        )

    def _exponent(self, exponent: sympy.Expr) -> str:
        return str(exponent if exponent.is_Rational else self._print(exponent))


def equation(left: str | sympy.Expr, *terms: sympy.Expr | int) -> sympy.Eq:
    """left = the sum of the terms, kept apart and in order."""
    subject = sympy.Symbol(left) if isinstance(left, str) else left.xreplace(_NOTATION)
    total = sympy.Add(*(sympy.S(term).xreplace(_NOTATION) for term in terms), evaluate=False)
    return sympy.Eq(subject, total, evaluate=False)


def _printer() -> _Latex:
    names = {sympy.Symbol(name): written for name, written in _LATEX_NAMES.items()}
    return _Latex({"symbol_names": names, "order": "none", "ln_notation": True})


def signed_terms(expansion: sympy.Add) -> list[str]:
    """In LaTeX, each term of a sum that ends in its remainder."""
    return _printer().signed_terms(expansion)


def as_text(formula: sympy.Basic, latex: bool) -> str:
    if latex:
        return str(_printer().doprint(formula))
    return " = ".join(map(str, formula.args if formula.is_Equality else [formula]))
