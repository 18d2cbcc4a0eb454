"""The worst risk in the ball at a training error of at most e. Our derivation.

As e falls, the maximiser moves along the curve from η = 0, where e does not bind, to the fit of
least training error in the ball. That fit anchors the coordinate z = (w0 − w)/D.
"""

from typing import NamedTuple

import numpy as np

from rfasym.core.arrays import Array
from rfasym.theory import formulas
from rfasym.theory.fit import fit_of_norm
from rfasym.theory.model import Cases, Model, Values, withhold
from rfasym.theory.roots import find_balance

# Near-interpolators are promised to 1e-8 in float64, and everything else to 1e-10.
_LOOSER = 50


class _Maximiser(NamedTuple):
    excess: Array
    risk_root: Array
    gap: Array

    @property
    def error_root(self) -> Array:
        root: Array = self.risk_root - self.gap
        return root


def _maximiser(model: Model, v: Array, E: Array, ball: Array) -> _Maximiser:
    excess, gap_sq = formulas.near_point(v, E, ball, *model.parameters[:5])
    sqrt = model.math.sqrt
    return _Maximiser(excess, sqrt(abs(excess + model.tau2)), sqrt(np.maximum(gap_sq, 0)))


def _at_offset(model: Model, z: Array | int, w0: Array, ball: Array) -> _Maximiser:
    E0 = 1 / (1 + model.mu1_sq * w0)
    return _maximiser(model, E0 * (z - w0), E0 * (1 + model.mu1_sq * z), ball)


def _search(model: Model, ball: Array, error_root: Array, w0: Array, v_end: Array) -> Values:
    math = model.math
    origin = _at_offset(model, 0, w0, ball)
    floor = math.rounding * (origin.risk_root + origin.gap)
    climb = np.maximum(error_root - origin.error_root, 4 * floor)

    def balance(z: Array, index: Array) -> Array:
        here = _at_offset(model.take(index), z, w0[index], ball[index]).error_root
        ratio: Array = np.maximum(here - origin.error_root[index], floor[index]) / climb[index]
        return ratio

    end = v_end * (1 + model.mu1_sq * w0) + w0
    z = find_balance(balance, [model.everything], w0, math, limit=end)
    found = _at_offset(model, z, w0, ball)
    # The risk is not stationary in z: see what the residual and its rounding could do to it.
    before = _at_offset(model, z * 0.999, w0, ball)
    rounding = 4 * math.rounding * model.mu_star_sq * ball / model.psi2
    noise = abs(found.error_root - error_root) + 4 * math.rounding * found.risk_root
    noise = noise + rounding / (found.gap + math.sqrt(rounding))
    run = abs(found.error_root - before.error_root) - 2 * noise
    shift = noise * abs(found.excess - before.excess)
    doubtful = ~(shift <= _LOOSER * math.accuracy * found.excess * run)
    return withhold({"excess": found.excess}, doubtful, math)


def _slack_ball(model: Model, error_root: Array, least_error: Array) -> Values:
    share, spare = model.psi1 / model.psi2, (model.psi2 - model.psi1) / model.psi2
    math = model.math
    risk = formulas.slack_near_risk(error_root, least_error, share, spare, math.sqrt)
    values = {"excess": risk - model.tau2}
    # The risk rises like the root of e − least_error.
    reach = math.sqrt(abs(error_root**2 - least_error) / share)
    noise = 32 * math.rounding * risk * (reach + error_root)
    return withhold(values, noise > _LOOSER * math.accuracy * values["excess"] * reach, math)


def _unconstrained(model: Model, ball: Array) -> Values:
    """The end at η = 0: its v, its risk less τ², and the root of its training error."""
    a, b, inv_psi1, psi2, F, tau2 = model.parameters
    sqrt = model.math.sqrt
    inv_v_sq = formulas.near_end(ball, a, inv_psi1, F)
    endless = inv_v_sq == 0
    v = 1 / sqrt(np.where(endless, model.math.number(1), inv_v_sq))
    excess = _maximiser(model, v, 1 + a * v, ball).excess
    excess = np.where(endless, F + formulas.far_end(a, b, inv_psi1) * ball, excess)
    gap = np.where(endless, sqrt(np.where(a == 0, b, a) * ball / psi2), 0)
    v = np.where(endless, model.math.number(np.inf), v)
    return {"v": v, "excess": excess, "error_root": sqrt(excess + tau2) - gap}


def _in_finite_ball(
    model: Model, ball: Array, error: Array, w: Array, norm: Array, least_error: Array
) -> Values:
    anchor = Cases(model, "w", "train_error")
    anchor.set(ball >= norm, w=w, train_error=least_error)
    anchor.solve(True, fit_of_norm, ball)
    w0, least_error = anchor.values["w"], anchor.values["train_error"]
    error_root, end = model.math.sqrt(error), _unconstrained(model, ball)
    cases = Cases(model, "excess")
    cases.set(abs(error - least_error) < 64 * model.math.rounding * error, "needs_digits")
    cases.set(error < least_error, "empty_set")
    cases.set(error_root >= end["error_root"], excess=end["excess"])
    past_least_squares = (model.psi1 < model.psi2) & (ball >= norm)
    slack = past_least_squares & (error_root <= _at_offset(model, 0, w0, ball).error_root)
    cases.solve(slack, _slack_ball, error_root, least_error)
    cases.set(model.mu1_sq == 0, excess=end["excess"])
    cases.solve(True, _search, ball, error_root, w0, end["v"])
    return cases.values


def near_interpolator_bound(
    model: Model, ball: Array, error: Array, w: Array, norm: Array, least_error: Array
) -> Values:
    """The bound less τ², as `excess`. The last three arguments describe the ridgeless fit."""
    cases = Cases(model, "excess")
    cases.set((ball != ball) | (norm != norm), "needs_digits")
    cases.set(ball == np.inf, excess=np.inf)
    cases.set((ball == 0) & (error >= model.F + model.tau2), excess=model.F)
    cases.set(ball == 0, "empty_set")
    cases.solve(True, _in_finite_ball, ball, error, w, norm, least_error)
    return cases.values
