"""The two number systems that the solver runs in: float64 arrays, and arrays of mpmath numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from rfasym.core.arrays import Array


@dataclass(frozen=True)
class Arithmetic:
    dtype: type
    number: Callable[[Any], Any]
    sqrt: Callable[[Any], Any]
    log: Callable[[Any], Any]
    exp: Callable[[Any], Any]
    rounding: Any
    """The largest relative error of one operation."""
    accuracy: Any
    """The largest relative error that rounding the inputs may cause in a result."""

    def full(self, size: int, value: float) -> Array:
        return np.full(size, self.number(value), dtype=self.dtype)

    def where(self, holds: Array | bool, value: float, otherwise: Any) -> Array:
        """numpy's `where`, with a plain number brought into this system."""
        return np.asarray(np.where(holds, self.number(value), otherwise))

    @property
    def far(self) -> Any:
        """So large that a quantity which converges like 1/y has its limit at y = far."""
        return self.rounding**-2


FLOAT64 = Arithmetic(np.float64, float, np.sqrt, np.log, np.exp, 2.0**-53, 2e-10)


def multiprecision(digits: int) -> Arithmetic:
    """mpmath's numbers at the current working precision, for results of `digits` digits."""
    import mpmath

    sqrt, log, exp = (np.frompyfunc(f, 1, 1) for f in (mpmath.sqrt, mpmath.log, mpmath.exp))
    return Arithmetic(object, mpmath.mpf, sqrt, log, exp, mpmath.eps / 2, mpmath.mpf(10) ** -digits)
