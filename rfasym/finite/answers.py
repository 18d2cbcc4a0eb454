"""Every quantity that `simulate` reports for one `Problem`, whatever model drew it."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from rfasym.core.arrays import Array
from rfasym.finite.problem import Problem


class Questions(NamedTuple):
    """The arrays have one entry for each row."""

    ridge: Array
    ball: Array
    ball_is_relative: bool
    """Whether `ball` is α, a multiple of the fit's norm."""
    max_train_error: Array | None
    """None allows the fit's own."""
    lam: Array | None = None
    details: bool = False

    def take(self, rows: Array) -> "Questions":
        return Questions._make(
            each.flat[rows] if isinstance(each, np.ndarray) else each for each in self
        )


class Main(NamedTuple):
    A: Array
    R: Array
    T: Array
    U: Array


class Details(NamedTuple):
    train_error: Array
    variance: Array
    R_best: Array


class Duals(NamedTuple):
    lagrangian_U: Array
    norm_U: Array
    edge_U: Array
    lagrangian_T: Array
    norm_T: Array
    edge_T: Array


class Flags(NamedTuple):
    rank_deficient: Array
    no_interpolator: Array
    dual_bound: Array
    ill_conditioned: Array


class Answers(NamedTuple):
    """Checkpoints store these fields, and theirs, in this order."""

    main: Main
    details: Details | None
    duals: Duals | None
    flags: Flags

    @staticmethod
    def count(asked: Questions) -> int:
        optional = Details._fields * asked.details + Duals._fields * (asked.lam is not None)
        return len(Main._fields + optional + Flags._fields)

    @classmethod
    def of(cls, asked: Questions, columns: Iterator[Array]) -> "Answers":
        """The inverse of `flat`."""
        return cls(
            Main(*islice(columns, len(Main._fields))),
            Details(*islice(columns, len(Details._fields))) if asked.details else None,
            None if asked.lam is None else Duals(*islice(columns, len(Duals._fields))),
            Flags(*columns),
        )

    def flat(self) -> list[Array]:
        return [column for part in self if part for column in part]

    def quantities(self) -> dict[str, Array]:
        parts = [part for part in (self.main, self.details, self.duals) if part is not None]
        return {name: column for part in parts for name, column in part._asdict().items()}


def answer(problem: Problem, psi1: float, asked: Questions) -> Answers:
    """Norms are reported as psi1·‖a‖²."""
    fits = [problem.fit(psi1 * ridge) for ridge in asked.ridge]
    norm_sq, risk, error = np.array([fit[1:] for fit in fits]).T
    radii_sq = asked.ball * norm_sq if asked.ball_is_relative else asked.ball / psi1
    worst, only_bound = risk.copy(), np.zeros(len(fits))
    # No other point has both so small a norm and so small an error as the fit.
    rest = (radii_sq != norm_sq) | (asked.max_train_error is not None)
    allowed = error if asked.max_train_error is None else asked.max_train_error
    worst[rest], only_bound[rest] = problem.worst_within(radii_sq[rest], allowed[rest])
    main = Main(psi1 * norm_sq, risk, worst, np.array(problem.uniform(radii_sq.tolist())))
    flags = Flags(
        rank_deficient=np.full(len(fits), not problem.design.has_full_rank),
        no_interpolator=np.full(len(fits), problem.fit().train_error > 0),
        dual_bound=only_bound,
        ill_conditioned=problem.is_in_doubt(norm_sq, risk) | problem.is_in_doubt(radii_sq, worst),
    )
    details = None
    if asked.details:
        sensitivity = problem.design.noise_sensitivity
        by_ridge = {each: sensitivity(problem.risk.matrix, psi1 * each) for each in {*asked.ridge}}
        variance = np.array([by_ridge[ridge] for ridge in asked.ridge])
        details = Details(error, variance, problem.best_interpolator(radii_sq.tolist()))
    return Answers(
        main, details, None if asked.lam is None else _duals(problem, psi1, asked.lam), flags
    )


def _duals(problem: Problem, psi1: float, lams: Array) -> Duals:
    found = [
        (*problem.uniform_dual(each), *problem.interpolator_dual(each)) for each in psi1 * lams
    ]
    return Duals(*(np.array(found) * ([1, psi1, 1 / psi1] * 2)).T)
