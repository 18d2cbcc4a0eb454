"""One draw of the random feature model, and every quantity that `simulate` reports for it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from rfasym.activations.function import Function
from rfasym.core.arrays import Array, FloatArray
from rfasym.finite.design import Design
from rfasym.finite.problem import Problem
from rfasym.finite.sphere import FeatureMoments, expand, sample_directions
from rfasym.finite.trust_region import Quadratic
from rfasym.montecarlo.memory import require_floats
from rfasym.montecarlo.workers import stream

MAIN = ("A", "R", "T", "U")
DETAILS = ("train_error", "variance", "R_best")
DUALS = tuple(f"{name}_{bound}" for bound in "UT" for name in ("lagrangian", "norm", "edge"))
FLAGS = ("rank_deficient", "no_interpolator", "dual_bound", "ill_conditioned")


def require_memory(d: int, N: int, n: int, workers: int) -> None:
    floats = 7 * N * N + 4 * n * N + 2 * (N + n) * d
    require_floats(
        workers * floats, f"`d={d}`, `N={N}`, `n={n}`", "use smaller sizes or fewer `jobs`"
    )


class Population:
    """The activation and the target, each less its shift, on the sphere in d dimensions."""

    def __init__(
        self, d: int, activation: Function, shift: float, target: Function, target_shift: float
    ) -> None:
        self.d, self.activation, self.shift = d, activation, shift
        self.target, self.target_shift = target, target_shift
        self.moments = FeatureMoments(expand(activation, shift, d))
        self.target_series = expand(target, target_shift, d)


class Instance:
    """β is the first axis, which loses nothing: x and θ are isotropic."""

    def __init__(self, population: Population, N: int, n: int, rng: np.random.Generator) -> None:
        d = population.d
        self.theta = sample_directions(rng, N, d)
        self.x = math.sqrt(d) * sample_directions(rng, n, d)
        self._noise = rng.standard_normal(n)
        self._clean = population.target(self.x[:, 0]) - population.target_shift
        self._target_moment = population.target_series.second_moment
        self.design = Design(population.activation(self.x @ self.theta.T) - population.shift)
        self._omega = population.moments.lower_triangle(self.theta)
        self._moment_error = population.moments.series.moment_error
        self._v = population.moments.series.moment_with(population.target_series, self.theta[:, 0])

    def problem(self, signal: float, tau2: float) -> Problem:
        y = math.sqrt(signal) * self._clean + math.sqrt(tau2) * self._noise
        risk = Quadratic(
            self._omega, -math.sqrt(signal) * self._v, signal * self._target_moment + tau2
        )
        return Problem(self.design, y, risk, self._moment_error)


def groups(rows: Mapping[str, Array], *names: str) -> list[tuple[list[float], Array]]:
    """The distinct values of the named columns, each with the rows that have it."""
    keys, which = np.unique(
        np.stack([rows[name] for name in names], axis=1), axis=0, return_inverse=True
    )
    return [
        (key.tolist(), np.flatnonzero(which.ravel() == place)) for place, key in enumerate(keys)
    ]


def solve_rows(
    problem: Problem, psi1: float, rows: Mapping[str, Array], details: bool
) -> dict[str, Array]:
    """Without `max_train_error` among the rows, it is the fit's own."""
    fits = [problem.fit(psi1 * ridge) for ridge in rows["ridge"]]
    norm_sq, risk, error = np.array([fit[1:] for fit in fits]).T
    radii_sq = rows["alpha"] * norm_sq if "alpha" in rows else rows["ball"] / psi1
    worst, only_bound = risk.copy(), np.zeros(len(fits))
    # No other point has both so small a norm and so small an error as the fit.
    rest = (radii_sq != norm_sq) | ("max_train_error" in rows)
    allowed = rows.get("max_train_error", error)
    worst[rest], only_bound[rest] = problem.worst_within(radii_sq[rest], allowed[rest])
    values = {
        "A": psi1 * norm_sq,
        "R": risk,
        "T": worst,
        "U": np.array(problem.uniform(radii_sq.tolist())),
        "rank_deficient": np.full(len(fits), not problem.design.has_full_rank),
        "no_interpolator": np.full(len(fits), problem.fit().train_error > 0),
        "dual_bound": only_bound,
        "ill_conditioned": problem.is_in_doubt(norm_sq, risk)
        | problem.is_in_doubt(radii_sq, worst),
    }
    if details:
        sensitivity = problem.design.noise_sensitivity
        by_ridge = {
            ridge: sensitivity(problem.risk.matrix, psi1 * ridge) for ridge in set(rows["ridge"])
        }
        values["variance"] = np.array([by_ridge[ridge] for ridge in rows["ridge"]])
        values |= {"train_error": error, "R_best": problem.best_interpolator(radii_sq.tolist())}
    if "lam" in rows:
        duals = [
            (*problem.uniform_dual(psi1 * lam), *problem.interpolator_dual(psi1 * lam))
            for lam in rows["lam"]
        ]
        values |= dict(zip(DUALS, (np.array(duals) * ([1, psi1, 1 / psi1] * 2)).T, strict=True))
    return values


@dataclass(frozen=True)
class Simulation:
    """The runner's task: for each quantity, its value in each row. Rows of one size share draws."""

    populations: Mapping[int, Population]
    rows: Mapping[str, Array]
    details: bool

    @property
    def quantities(self) -> tuple[str, ...]:
        return (
            *MAIN,
            *(DETAILS if self.details else ()),
            *(DUALS if "lam" in self.rows else ()),
            *FLAGS,
        )

    def __call__(self, seed: np.random.SeedSequence) -> FloatArray:
        results = np.empty((len(self.quantities), len(self.rows["d"])))
        for size, index in groups(self.rows, "d", "N", "n"):
            results[:, index] = self._one_size(seed, index, *map(int, size))
        return results.ravel()

    def _one_size(
        self, seed: np.random.SeedSequence, index: Array, d: int, N: int, n: int
    ) -> FloatArray:
        require_memory(d, N, n, 1)
        instance = Instance(self.populations[d], N, n, stream(seed, d, N, n))
        sized = {name: column[index] for name, column in self.rows.items()}
        results = np.empty((len(self.quantities), len(index)))
        for labels, part in groups(sized, "signal", "tau2"):
            rows = {name: column[part] for name, column in sized.items()}
            values = solve_rows(instance.problem(*labels), N / d, rows, self.details)
            results[:, part] = [values[name] for name in self.quantities]
        return results
