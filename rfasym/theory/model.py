"""A batch of points in parameter space, and the values computed for it."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from rfasym.core import status
from rfasym.core.arrays import Array
from rfasym.theory import formulas
from rfasym.theory.arithmetic import Arithmetic

Values: TypeAlias = dict[str, Array]


class Model(NamedTuple):
    """One-dimensional arrays of one length, and the arithmetic that they are in."""

    mu1_sq: Array
    mu_star_sq: Array
    inv_psi1: Array
    psi2: Array
    F: Array
    tau2: Array
    psi1: Array
    math: Arithmetic

    @property
    def size(self) -> int:
        return len(self.psi2)

    @property
    def everything(self) -> Array:
        return np.arange(self.size)

    @property
    def parameters(self) -> tuple[Array, Array, Array, Array, Array, Array]:
        """In the order that the generated formulas take them."""
        return self[:6]

    def take(self, index: Array) -> "Model":
        return Model._make([*(column[index] for column in self[:-1]), self.math])

    def spare(self, h: Array) -> Array:
        """1 − h/ψ₁, from the exact difference ψ₁ − h."""
        one = self.math.number(1)
        return np.asarray(np.where(self.inv_psi1 == 0, one, (self.psi1 - h) * self.inv_psi1))

    def w_at(self, h: Array) -> Array:
        linear, bottom_negative, top_positive, bottom_positive, top_negative = formulas.invert_h(
            h, self.mu1_sq, self.mu_star_sq, self.math.sqrt
        )
        positive = linear > 0
        top = np.where(positive, top_positive, top_negative)
        w: Array = top / np.where(positive, bottom_positive, bottom_negative)
        return w


class Cases:
    """Columns filled in case by case. What no case fills is NaN."""

    def __init__(self, model: Model, *names: str) -> None:
        self.model = model
        self.values: Values = {name: model.math.full(model.size, np.nan) for name in names}
        self.values["status"] = np.zeros(model.size, dtype=np.int64)
        self.open = np.ones(model.size, dtype=bool)

    def solve(self, where: Array | bool, compute: Callable[..., Values], *arguments: Array) -> None:
        """Settle the points in `where` that are still open, by `compute(model, *arguments)`."""
        chosen = self._claim(where)
        if len(chosen) == self.model.size:
            results = compute(self.model, *arguments)
            self.values |= {name: results[name] for name in self.values if name in results}
        elif len(chosen):
            results = compute(self.model.take(chosen), *(column[chosen] for column in arguments))
            self._store(chosen, results)

    def set(self, where: Array | bool, because: str | None = None, **values: Any) -> None:
        """Settle them with numbers, or with arrays over the whole batch, and a status."""
        chosen = self._claim(where)
        if len(chosen):
            results = {
                name: value[chosen] if np.ndim(value) else self.model.math.number(value)
                for name, value in values.items()
            }
            self._store(chosen, results | {"status": status.code(because) if because else 0})

    def _claim(self, where: Array | bool) -> Array:
        chosen = np.flatnonzero(self.open & where)
        self.open[chosen] = False
        return chosen

    def _store(self, chosen: Array, results: dict[str, Any]) -> None:
        for name in self.values.keys() & results.keys():
            self.values[name][chosen] = results[name]


def withhold(values: Values, doubtful: Array, math: Arithmetic, *names: str) -> Values:
    """Blank the named columns, or all, where this precision can't vouch for them."""
    if doubtful.any():
        for name in names or values.keys() - {"status"}:
            values[name] = np.where(doubtful, math.number(np.nan), values[name])
        values["status"] = values.get("status", 0) | doubtful * status.code("needs_digits")
    return values
