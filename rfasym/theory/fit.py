"""The ridge fit: its norm 𝒜, risk ℛ and training error. Ridge 0 is the minimum-norm fit."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rfasym.core.arrays import Array
from rfasym.theory import formulas
from rfasym.theory.model import Cases, Model, Values, withhold
from rfasym.theory.roots import find_balance

_COLUMNS = ("norm", "bias", "variance", "excess", "train_error", "w")


class PathPoint(NamedTuple):
    """A point of the ridge path, with gap1 = 1 − h/ψ₁ and gap2 = ψ₂ − h."""

    w: Array
    h: Array
    gap1: Array
    gap2: Array


def path_end(model: Model) -> PathPoint:
    """Ridge 0, where h = min(ψ₁, ψ₂)."""
    h = np.minimum(model.psi1, model.psi2)
    return PathPoint(model.w_at(h), h, model.spare(h), model.psi2 - h)


def _fit_at(model: Model, point: PathPoint) -> Values:
    results = formulas.fit(*point, *model.parameters)
    return dict(zip(_COLUMNS, results, strict=False)) | {"w": point.w}


def _search_path(model: Model, balance: Callable[..., Array], *arguments: Array) -> PathPoint:
    """Where balance(model, point, *arguments) rises through 1 as the ridge falls from ∞."""
    end = path_end(model)

    def point_at(odds: Array, index: Array) -> tuple[Model, PathPoint]:
        part = model.take(index)
        h, gap1, gap2 = formulas.ridge_path(
            odds, end.h[index], end.gap1[index], end.gap2[index], part.inv_psi1
        )
        return part, PathPoint(part.w_at(h), h, gap1, gap2)

    def at(odds: Array, index: Array) -> Array:
        return balance(*point_at(odds, index), *(column[index] for column in arguments))

    odds = find_balance(at, [model.everything], model.math.full(model.size, 1), model.math)
    return point_at(odds, model.everything)[1]


def _least_squares(model: Model) -> Values:
    values = _fit_at(model, path_end(model))
    # Rounding ψ₁ and ψ₂ on the way in moves 𝒜 and ℛ by this much near the threshold.
    closeness = abs(model.psi1 - model.psi2) / model.psi2
    return withhold(values, closeness * model.math.accuracy < 2 * model.math.rounding, model.math)


def _threshold(model: Model) -> Values:
    cases = Cases(model, *_COLUMNS)
    shared = {"bias": np.inf, "variance": np.inf, "train_error": 0, "w": model.w_at(model.psi2)}
    cases.set((model.F == 0) & (model.tau2 == 0), None, norm=0, excess=0, **shared)
    cases.set(True, "threshold", norm=np.inf, excess=np.inf, **shared)
    return cases.values


def _with_ridge(model: Model, ridge: Array) -> Values:
    def balance(part: Model, point: PathPoint, wanted: Array) -> Array:
        ratio: Array = wanted / formulas.ridge_at(*point, part.psi2)
        return ratio

    return _fit_at(model, _search_path(model, balance, ridge))


def ridge_fit(model: Model, ridge: Array) -> Values:
    cases = Cases(model, *_COLUMNS)
    cases.solve((ridge == 0) & (model.psi1 != model.psi2), _least_squares)
    cases.solve(ridge == 0, _threshold)
    if cases.open.any():
        cases.set(ridge != ridge)
        no_fit = {"norm": 0, "bias": 1, "variance": 0, "w": 0, "train_error": model.F + model.tau2}
        cases.set(ridge == np.inf, None, excess=model.F, **no_fit)
        cases.solve(True, _with_ridge, ridge)
    return cases.values


def fit_of_norm(model: Model, norm: Array) -> Values:
    """The ridge fit whose 𝒜 is `norm`, which must be less than that of ridge 0."""

    def balance(part: Model, point: PathPoint, wanted: Array) -> Array:
        ratio: Array = _fit_at(part, point)["norm"] / wanted
        return ratio

    return _fit_at(model, _search_path(model, balance, norm))


def _risk_balance(model: Model, point: PathPoint) -> Array:
    excess = _fit_at(model, point)["excess"]
    balance: Array = formulas.risk_balance(*point, excess, *model.parameters)
    return balance


def _balance_at_end(model: Model) -> Values:
    return {"balance": _risk_balance(model, path_end(model))}


def _interior_optimum(model: Model) -> Values:
    point = _search_path(model, _risk_balance)
    return {"ridge": formulas.ridge_at(*point, model.psi2)}


def optimal_ridge(model: Model) -> Values:
    """The ridge that minimises ℛ: 0 if ℛ still falls there, and ∞ if there is nothing to learn."""
    hopeless = (model.F == 0) | (model.mu1_sq == 0)
    end = Cases(model, "balance")
    end.set(hopeless | (model.psi1 == model.psi2), balance=np.inf)
    end.solve(True, _balance_at_end)
    balance = end.values["balance"]
    cases = Cases(model, "ridge")
    cases.set((model.F == 0) & (model.tau2 == 0), ridge=0)
    cases.set(hopeless, ridge=np.inf)
    cases.set(balance <= 1, ridge=0)
    cases.solve(True, _interior_optimum)
    # The optimum leaves 0 in proportion to balance − 1, and so loses the digits that this does.
    doubtful = abs(balance - 1) * model.math.accuracy < 8 * model.math.rounding
    return withhold(cases.values, doubtful, model.math)
