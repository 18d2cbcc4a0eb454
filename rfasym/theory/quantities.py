"""The columns of `curve` and `lagrangian` for one batch of points."""

from dataclasses import dataclass

import numpy as np

from rfasym.core import status
from rfasym.core.arrays import Array
from rfasym.theory import bounds, lagrangian
from rfasym.theory.arithmetic import Arithmetic
from rfasym.theory.best import best_interpolator
from rfasym.theory.fit import optimal_ridge, ridge_fit
from rfasym.theory.model import Cases, Model, Values
from rfasym.theory.near import near_interpolator_bound

# 𝒯 − ℛ rises like the root of the room, so one rounding of 𝒜 moves 𝒯 by well over the accuracy.
_SAME_BOUND = 5000


def model_of(points: Values, math: Arithmetic) -> Model:
    """The target's nonlinear part, if any, acts as more noise (the paper's heuristic)."""
    return Model(
        mu1_sq=points["mu1"] ** 2,
        mu_star_sq=points["mu_star"] ** 2,
        inv_psi1=1 / points["psi1"],
        psi2=points["psi2"],
        F=points["signal"],
        tau2=points["tau2"] + points["nonlinear"] if "nonlinear" in points else points["tau2"],
        psi1=points["psi1"],
        math=math,
    )


@dataclass(frozen=True)
class CurveColumns:
    """Without a `ridge` in the points it is optimised; without `max_train_error`, the fit's."""

    details: bool

    def __call__(self, points: Values, math: Arithmetic) -> Values:
        model = model_of(points, math)
        chosen = {"ridge": points["ridge"]} if "ridge" in points else optimal_ridge(model)
        ridge = chosen["ridge"]
        fit = ridge_fit(model, ridge)
        least = fit if (ridge == 0).all() else ridge_fit(model, math.full(model.size, 0))
        ball, room, blur = _ball_and_room(model, points, ridge, fit, least)
        error = points.get("max_train_error", fit["train_error"])
        uniform = bounds.uniform_bound(model, ball, self.details)
        exact = bounds.interpolator_bound(model, room, blur, least, self.details)
        worst = exact
        if (error != 0).any():
            at_fit = "max_train_error" not in points
            near = _within_error(model, ball, error, fit, least, at_fit, ridge)
            worst = {name: np.where(error == 0, exact[name], near[name]) for name in near}
        unexplained = points.get("nonlinear", 0)
        columns = {
            "ridge": ridge,
            "max_train_error": error,
            "ball": ball,
            "A": fit["norm"],
            "R": fit["excess"] + model.tau2,
            "T": worst["excess"] + model.tau2,
            "U": uniform["bound"],
            "R_excess": fit["excess"] + unexplained,
            "T_excess": worst["excess"] + unexplained,
            "U_excess": uniform["excess"] + unexplained,
        }
        codes = chosen.get("status", 0) | fit["status"] | uniform["status"] | worst["status"]
        if self.details:
            best = best_interpolator(model, room, least)
            columns |= _details(model, points["tau2"], error, fit, uniform, exact)
            columns["R_best"] = best["excess"] + model.tau2
            codes = codes | best["status"] | (error > 0) * status.code("exact_only")
        new_columns = {name: column for name, column in columns.items() if name not in points}
        return new_columns | {"status": codes}


def _ball_and_room(
    model: Model, points: Values, ridge: Array, fit: Values, least: Values
) -> tuple[Array, Array, Array]:
    """The ball, how far it exceeds the least norm of an interpolator, and that figure's error."""
    rounding = least["norm"] * model.math.rounding
    if "ball" in points:
        ball, blur = points["ball"], 4 * rounding
        return ball, _unless_in_doubt(model, ball - least["norm"], blur, least), blur
    alpha = points["alpha"]
    ball, room = np.where(alpha == 0, alpha, alpha * fit["norm"]), (alpha - 1) * least["norm"]
    if fit is least:
        return ball, room, rounding
    # A ridge too small to change 𝒜 in this precision still leaves no interpolator at α = 1.
    shrunk = np.where(alpha <= 1, -least["norm"], ball - least["norm"])
    blur = np.where(ridge == 0, rounding, 32 * rounding)
    return ball, np.where(ridge == 0, room, _unless_in_doubt(model, shrunk, blur, least)), blur


def _unless_in_doubt(model: Model, room: Array, blur: Array, least: Values) -> Array:
    """NaN where rounding hides the room's sign.

    A ball that is exactly the computed 𝒜 is taken to mean α = 1, provided that 𝒯 would hardly
    notice the difference.
    """
    doubtful = (abs(room) < blur) & (model.psi1 > model.psi2)
    if not doubtful.any():
        return room
    wider = bounds.interpolator_bound(
        model, np.where(doubtful, blur, 0 * blur), 0 * blur, least, False
    )
    harmless = wider["excess"] <= least["excess"] * (1 + _SAME_BOUND * model.math.accuracy)
    return np.asarray(
        np.where(doubtful & ~(harmless & (room == 0)), model.math.number(np.nan), room)
    )


def _within_error(
    model: Model,
    ball: Array,
    error: Array,
    fit: Values,
    least: Values,
    at_fit: bool,
    ridge: Array,
) -> Values:
    """T where the training error may be above 0."""
    cases = Cases(model, "excess")
    cases.set(error == 0)
    cases.set(error != error, "needs_digits")
    if at_fit:
        # No other point has both so small a norm and so small an error as the fit.
        cases.set(ball < fit["norm"], "empty_set")
        cases.set((ball == fit["norm"]) | (ridge == 0), excess=fit["excess"])
    arguments = (ball, error, least["w"], least["norm"], least["train_error"])
    cases.solve(True, near_interpolator_bound, *arguments)
    return cases.values


def _details(
    model: Model, tau2: Array, error: Array, fit: Values, uniform: Values, exact: Values
) -> Values:
    nan, infinity = model.math.number(np.nan), model.math.number(np.inf)
    columns = {name: fit[name] for name in ("bias", "variance", "train_error")}
    columns |= {f"{name}_U": uniform[name] for name in ("lam", "m1", "m2")}
    columns["edge_U"] = bounds.uniform_edge(model)["edge"]
    columns |= {f"{name}_T": np.where(error > 0, nan, exact[name]) for name in ("lam", "m1", "m2")}
    columns["edge_T"] = bounds.interpolator_edge(model)["edge"]
    # The limit of Holzmüller's Corollary 4.
    distance = abs(model.psi1 - model.psi2)
    noise = tau2 * np.minimum(model.psi1, model.psi2) / np.where(distance == 0, 1, distance)
    columns["noise_bound"] = np.where((distance == 0) & (tau2 > 0), infinity, noise)
    return columns


def lagrangian_columns(points: Values, math: Arithmetic) -> Values:
    model = model_of(points, math)
    problems = {
        "U": lagrangian.uniform_lagrangian(model, points["lam"]),
        "T": lagrangian.interpolator_lagrangian(model, points["lam"]),
    }
    columns = {
        f"{name}_{suffix}": values[name]
        for suffix, values in problems.items()
        for name in (*lagrangian.COLUMNS, "edge")
    }
    return columns | {"status": problems["U"]["status"] | problems["T"]["status"]}
