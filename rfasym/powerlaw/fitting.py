"""y = floor + c·xᵉ by least squares on log y, whatever the units of x and y."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares
from scipy.special import stdtrit

from rfasym.core.arrays import FloatArray
from rfasym.core.status import Status, codes
from rfasym.powerlaw.slopes import LogCurve

# A change of slope across the window that is worth a warning, if it is also significant.
_NOTABLE_DRIFT = 0.02
_DRIFT_CONFIDENCE = 0.9975
# Fewer points than this can't tell a bend from scatter, so a large change warns regardless.
_FEWEST_FOR_SCATTER = 8
_LARGE_DRIFT = 0.1
_POINTS_FOR_START = 2000


class PowerLaw(NamedTuple):
    exponent: float = np.nan
    exponent_stderr: float = np.nan
    constant: float = np.nan
    floor: float = np.nan
    floor_stderr: float = np.nan
    local_slope: float = np.nan
    status: int = Status.too_few_points.bit


@dataclass(frozen=True)
class _Problem:
    """Parameters (c, e) or (c, e, floor), with u = log x centred and y of order 1."""

    u: FloatArray
    y: FloatArray
    floor: float | None

    def _parts(self, parameters: FloatArray) -> tuple[FloatArray, FloatArray]:
        power = np.exp(np.clip(parameters[1] * self.u, -300, 300))
        floor = parameters[2] if self.floor is None else self.floor
        return power, np.maximum(floor + parameters[0] * power, 1e-9 * self.y)

    def residuals(self, parameters: FloatArray) -> FloatArray:
        return np.asarray(np.log(self._parts(parameters)[1] / self.y))

    def jacobian(self, parameters: FloatArray) -> FloatArray:
        power, model = self._parts(parameters)
        columns = [power / model, parameters[0] * self.u * power / model, 1 / model]
        return np.column_stack(columns[: len(parameters)])

    def _linear_start(self, exponent: float) -> FloatArray:
        """At a fixed exponent the relative error is linear in the other parameters."""
        power = np.exp(np.clip(exponent * self.u, -300, 300))
        design = (
            np.column_stack([power, np.ones_like(power)][: 1 + (self.floor is None)])
            / self.y[:, None]
        )
        sizes = abs(design).max(axis=0)
        found = np.linalg.lstsq(design / sizes, 1 - (self.floor or 0) / self.y)[0] / sizes
        return np.insert(found, 1, exponent)

    def solve(self) -> FloatArray:
        if self.floor == 0:
            log_y = np.log(self.y)
            return np.array([np.exp(log_y.mean()), self.u @ log_y / (self.u @ self.u)])
        every = 1 + len(self.u) // _POINTS_FOR_START
        sample = _Problem(self.u[::every], self.y[::every], self.floor)
        rates = np.geomspace(0.02, 100, 80) / np.ptp(self.u)
        starts = [sample._linear_start(exponent) for exponent in np.concatenate([-rates, rates])]
        start = min(starts, key=lambda parameters: np.sum(sample.residuals(parameters) ** 2))
        tolerances = dict.fromkeys(("xtol", "ftol", "gtol"), 1e-15)
        found = least_squares(
            self.residuals,
            start,
            self.jacobian,
            method="lm",
            x_scale="jac",
            max_nfev=200,
            **tolerances,
        )
        return np.asarray(found.x if found.success else np.nan * found.x)


def _regress(design: FloatArray, residuals: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The coefficients and their errors, which are huge in a direction the data don't fix."""
    sizes = np.maximum(np.linalg.norm(design, axis=0), 1e-300)
    U, s, Vt = np.linalg.svd(design / sizes, full_matrices=False)
    spread, along = Vt.T / np.maximum(s, 1e-30), residuals @ U
    variance = max(np.sum((residuals - U @ along) ** 2) / (len(residuals) - len(s)), 1e-32)
    return spread @ along / sizes, np.sqrt(variance * np.sum(spread**2, axis=1)) / sizes


def _bends(problem: _Problem, parameters: FloatArray) -> bool:
    """The score test for a slope that changes linearly in log x."""
    jacobian, freedom = problem.jacobian(parameters), len(problem.u) - len(parameters) - 1
    if freedom < 1:
        return False
    design = np.column_stack([jacobian, jacobian[:, 1] * problem.u])
    bend, error = (values[-1] for values in _regress(design, problem.residuals(parameters)))
    return bool(
        abs(bend) * np.ptp(problem.u) > _NOTABLE_DRIFT
        and abs(bend) > stdtrit(freedom, _DRIFT_CONFIDENCE) * error
    )


def fit_power_law(x: FloatArray, y: FloatArray, floor: float | None) -> PowerLaw:
    """For positive x and y. A floor of None is fitted, and is never below 0."""
    unknowns = 2 if floor is not None else 3
    if len(np.unique(x)) < unknowns or len(x) <= unknowns:
        return PowerLaw()
    centre, unit = np.log(x).mean(), np.exp(np.log(y).mean())
    problem = _Problem(np.log(x) - centre, y / unit, None if floor is None else floor / unit)
    with np.errstate(all="ignore"):
        parameters = problem.solve()
        if not np.isfinite(parameters).all() or parameters[0] == 0:
            why = Status.floor_unidentified if floor is None else Status.no_convergence
            return PowerLaw(status=why.bit)
        errors = _regress(problem.jacobian(parameters), problem.residuals(parameters))[1]
        floor_stderr, unidentified = 0.0, False
        crossed = floor is not None and bool(y.min() < floor < y.max())
        if floor is None:
            floor, floor_stderr = parameters[2] * unit, errors[2] * unit
            reach = stdtrit(len(x) - unknowns, 0.975)
            loose = not (
                reach * floor_stderr < y.min() / 2 and reach * errors[1] < abs(parameters[1])
            )
            unidentified = loose or floor < -3 * floor_stderr - 1e-9 * y.min()
            if floor < 0:
                floor, problem = 0.0, _Problem(problem.u, problem.y, 0.0)
                parameters = problem.solve()
        exponent = float(parameters[1])
        slope, slope_error = LogCurve.of(x, y, floor, parameters[0]).far_slope()
        far_excess = unit * parameters[0] * np.exp(exponent * problem.u.max())
        slope_error = np.hypot(slope_error, exponent * floor_stderr / far_excess)
        allowed = _NOTABLE_DRIFT + 4 * slope_error
        if len(np.unique(x)) < _FEWEST_FOR_SCATTER:
            allowed = min(allowed, _LARGE_DRIFT)
        strays = abs(slope - exponent) > allowed
        warnings = {
            Status.drifting: strays or _bends(problem, parameters),
            Status.floor_unidentified: unidentified,
            Status.crosses_floor: crossed,
        }
        constant = parameters[0] * np.exp(np.log(unit) - exponent * centre)
    return PowerLaw(exponent, errors[1], constant, floor, floor_stderr, slope, int(codes(warnings)))
