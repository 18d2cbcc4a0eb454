"""Repetitions of `simulate`, for any model that can draw a `Problem`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from rfasym.core.arrays import Array, FloatArray
from rfasym.finite.answers import Answers, Questions, answer
from rfasym.finite.problem import Problem
from rfasym.montecarlo.runner import Plan, run


class Draw(Protocol):
    psi1: float
    """The factor in the reported norms."""

    def problem(self, signal: float, tau2: float) -> Problem: ...


class Model(Protocol):
    def draw(self, seed: np.random.SeedSequence, N: int, n: int) -> Draw: ...


def _groups(rows: Array, *columns: Array) -> list[tuple[list[Any], Array]]:
    """The columns' distinct values among `rows`, each with the rows that have it."""
    keys, which = np.unique([each.flat[rows] for each in columns], axis=1, return_inverse=True)
    return [(key, rows[which.ravel() == place]) for place, key in enumerate(keys.T.tolist())]


@dataclass(frozen=True)
class Simulation:
    """The runner's task. The arrays have the table's shape, and rows of one size share draws."""

    models: Mapping[int, Model]
    model_of_row: Array
    N: Array
    n: Array
    signal: Array
    tau2: Array
    asked: Questions

    def __call__(self, seed: np.random.SeedSequence) -> FloatArray:
        results = np.empty((Answers.count(self.asked), self.n.size))
        for (key, N, n), sized in _groups(
            np.arange(self.n.size), self.model_of_row, self.N, self.n
        ):
            drawn = self.models[key].draw(seed, N, n)
            for labels, rows in _groups(sized, self.signal, self.tau2):
                results[:, rows] = answer(
                    drawn.problem(*labels), drawn.psi1, self.asked.take(rows)
                ).flat()
            del drawn  # Two sizes' matrices need not fit in memory together.
        return results.ravel()

    def repeat(self, plan: Plan, settings: Mapping[str, Any]) -> Answers:
        """Each array has the repetitions along its first axis."""
        draws = run(self, Answers.count(self.asked) * self.n.size, plan, settings)
        by_quantity = np.moveaxis(draws.reshape(plan.reps, -1, *self.n.shape), 1, 0)
        return Answers.of(self.asked, iter(by_quantity))
