"""`laws`: exact power laws, as numbers and as formulas."""

from typing import Any

from rfasym.activations.function import Spec
from rfasym.api.curve import curve
from rfasym.api.table import Table, as_table
from rfasym.core.arguments import ball_arguments, only_one
from rfasym.core.errors import InputError, quoted
from rfasym.core.grid import Numbers
from rfasym.theory.laws import formulas_of, laws_record
from rfasym.theory.setting import Setting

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
        "laws",
        numbers | {"ball_exponent": ball_exponent},
        activation,
        mu1,
        mu_star,
        limit=_MAX_POINTS,
    )
    return as_table(laws_record(curve, versus, setting))


def law_formulas(table: Table) -> dict[str, Any]:
    """The laws of a table from `laws` at one point, as sympy equations in μ₁, μ⋆, F₁, τ and α.

    Each quantity that has a law maps to its expansion. An algebraic constant v in the law of U
    has its defining equation under "U: v", and its value under "U: v value".
    """
    return formulas_of(curve, table)
