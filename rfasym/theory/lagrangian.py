"""Ū and T̄ at a given λ, with the stationary point and the gradient of g₀ there."""

from collections.abc import Callable
from functools import partial

from rfasym.core.arrays import Array
from rfasym.theory import formulas
from rfasym.theory.bounds import interpolator_edge, uniform_edge
from rfasym.theory.branches import Branch, Interpolating, Uniform
from rfasym.theory.fit import ridge_fit
from rfasym.theory.model import Cases, Model, Values, withhold
from rfasym.theory.roots import find_balance

GRADIENT = ("g_s1", "g_s2", "g_t1", "g_t2", "g_p")
COLUMNS = ("lagrangian", "norm", "m1", "m2", *GRADIENT)


def _at_lam(
    make: Callable[..., Branch], model: Model, lam: Array, edge: Array, end: Array, *anchor: Array
) -> Values:
    math, branch = model.math, make(model, *anchor)

    def balance(y: Array, index: Array) -> Array:
        part = make(model.take(index), *(column[index] for column in anchor))
        ratio: Array = lam[index] / part.point(y)["lam"]
        return ratio

    y = find_balance(balance, [model.everything], 1 / lam, math, limit=end)
    point = branch.point(y)
    edge_pull, norm_pull = branch.pulls(y, *branch.constants)
    gradient = formulas.curve_gradient(point["m1"], point["m2"], point["inv_D"], model.mu1_sq)
    values = {"lagrangian": point["value"], "m1": point["m1"], "m2": point["m2"]}
    values["norm"] = norm_pull / (1 - edge_pull) + (anchor[1] if anchor else 0)
    values |= dict(zip(GRADIENT, gradient, strict=True))
    # The norm diverges at the edge, so rounding λ moves it in proportion to λ/(λ − edge).
    doubtful = (lam - edge) * math.accuracy < 16 * math.rounding * lam
    return withhold(values, doubtful | ((1 - edge_pull) * math.accuracy < 8 * math.rounding), math)


def uniform_lagrangian(model: Model, lam: Array) -> Values:
    edge = uniform_edge(model)
    cases = Cases(model, *COLUMNS)
    cases.set(lam <= edge["edge"], "below_edge")
    cases.solve(True, partial(_at_lam, Uniform), lam, edge["edge"], edge["y"])
    return cases.values | {"edge": edge["edge"]}


def interpolator_lagrangian(model: Model, lam: Array) -> Values:
    edge, least = interpolator_edge(model), ridge_fit(model, model.math.full(model.size, 0))
    cases = Cases(model, *COLUMNS)
    cases.set(model.psi1 <= model.psi2, "no_interpolator")
    cases.set(least["norm"] != least["norm"], "needs_digits")
    cases.set(lam <= edge["edge"], "below_edge")
    arguments = (lam, edge["edge"], edge["y"], least["w"], least["norm"])
    cases.solve(True, partial(_at_lam, Interpolating), *arguments)
    return cases.values | {"edge": edge["edge"]}
