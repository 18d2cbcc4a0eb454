"""`laws`: exact power laws, as numbers and as formulas."""

from typing import Any

import numpy as np
import sympy

from rfasym.activations.function import Spec
from rfasym.api.curve import PARAMETER_ORDER
from rfasym.api.law_cases import NUMBERS, QUANTITIES, LawCase
from rfasym.api.setting import Setting
from rfasym.api.table import Table
from rfasym.core.arguments import ball_arguments, only_one
from rfasym.core.errors import InputError, quoted
from rfasym.core.grid import Numbers
from rfasym.symbolic.display import equation

_MAX_POINTS = 1000


def laws(
    *,
    versus: str = "psi2",
    psi2: Numbers | None = None,
    tau2: Numbers = 0.0,
    signal: Numbers = 1.0,
    activation: Spec | None = None,
    mu1: Numbers | None = None,
    mu_star: Numbers | None = None,
    alpha: Numbers | None = None,
    ball: Numbers | None = None,
    ball_exponent: Numbers | None = None,
) -> Table:
    """A, R, T and U as limit + constant·ψ^exponent + next_constant·ψ^next_exponent.

    These are our series expansions of the derived equations; the paper fits the exponents. The
    last axis is `quantity`. Beyond ψ = `onset` the leading term is within 1% of value − limit.
    Arguments not listed here are `curve`'s.

    Args:
        versus: "psi2", in the kernel regime; or "psi1", at the given `psi2`.
        ball_exponent: The ball is ball·ψ₂^ball_exponent, as in Figure 3; `ball` defaults to 1.
    """
    if versus not in ("psi1", "psi2"):
        raise InputError(f"`versus` {quoted(versus)}: it must be psi1 or psi2")
    if (versus == "psi1") != (psi2 is not None):
        raise InputError(
            "`versus='psi1'` needs `psi2`, and `versus='psi2'` sweeps it; give both or neither"
        )
    only_one(alpha=alpha, ball_exponent=ball_exponent)
    if ball_exponent is not None and versus == "psi1":
        raise InputError(
            "`ball_exponent` is a power of ψ₂, which `versus='psi1'` fixes; use `ball`"
        )
    numbers = ({} if psi2 is None else {"psi2": psi2}) | {"tau2": tau2, "signal": signal}
    numbers |= ball_arguments(alpha, 1.0 if ball is None and ball_exponent is not None else ball)
    setting = Setting.of(
        numbers | {"ball_exponent": ball_exponent}, activation, mu1, mu_star, limit=_MAX_POINTS
    )
    constants, notes = setting.constants()
    inputs: dict[str, Any] = dict(setting.grid) | constants
    inputs |= {} if setting.activation is None else {"activation": setting.activation.name}
    order = [name for name in (*PARAMETER_ORDER, "ball_exponent") if name in inputs]
    columns: dict[str, Any] = {"versus": versus} | {
        name: np.expand_dims(inputs[name], -1) for name in order
    }
    parameters = tuple(columns)
    columns["quantity"] = np.array(QUANTITIES)
    rows = [
        case.row(quantity) for case in _cases(Table("laws", columns)) for quantity in QUANTITIES
    ]
    shape = (*setting.grid["tau2"].shape, len(QUANTITIES))
    columns |= dict(
        zip(NUMBERS, np.array([row for row, _ in rows]).T.reshape(-1, *shape), strict=True)
    )
    columns["status"] = np.array([code for _, code in rows]).reshape(shape)
    return Table(
        "laws",
        columns,
        parameters,
        [*notes, "these laws are our derivations; the paper fits their exponents"],
    )


def _cases(table: Table) -> list[LawCase]:
    names = [n for n in ("psi2", "tau2", "signal", "mu1", "mu_star", "alpha", "ball") if n in table]
    return [
        LawCase(
            {name: float(table[name].flat[row]) for name in names},
            float(table["ball_exponent"].flat[row]) if "ball_exponent" in table else 0.0,
        )
        for row in range(0, len(table), len(QUANTITIES))
    ]


def law_formulas(table: Table) -> dict[str, Any]:
    """The laws of a table from `laws` at one point, as sympy equations in μ₁, μ⋆, F₁, τ and α.

    Each quantity that has a law maps to its expansion. An algebraic constant v in the law of U
    has its defining equation under "U: v", and its value under "U: v value".
    """
    if table.command != "laws" or len(table) != len(QUANTITIES):
        raise InputError("formulas need the laws at one point; give single values, not ranges")
    (case,) = _cases(table)
    psi, formulas = sympy.Symbol(table["versus"].flat[0]), {}
    for row, quantity in enumerate(QUANTITIES):
        law = case.law(quantity)
        if isinstance(law, str):
            continue
        exponents = (table["exponent"].flat[row], table["next_exponent"].flat[row])
        terms = [
            constant * psi**exponent
            for exponent, constant in law.terms
            if float(exponent) in exponents
        ]
        formulas[quantity] = equation(quantity, *([law.limit] if law.limit != 0 else []), *terms)
        for symbol, value in sorted(case.roots(quantity, law).items(), key=str):
            formulas[f"{quantity}: {symbol}"] = equation(law.roots[symbol], 0)
            formulas[f"{quantity}: {symbol} value"] = equation(symbol, sympy.Float(value, 15))
    return formulas
