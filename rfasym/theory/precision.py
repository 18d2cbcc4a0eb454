"""Running the solver over a grid: in float64 chunks, or in mpmath to so many digits."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from rfasym.core import status
from rfasym.core.arrays import Array
from rfasym.theory.arithmetic import FLOAT64, Arithmetic, multiprecision
from rfasym.theory.model import Values, withhold

Solver: TypeAlias = Callable[[Values, Arithmetic], Values]

# Every temporary of a chunk stays in the processor's cache.
_CHUNK = 8192

# float64 is tested against high precision over these ranges, and not trusted past them.
# Exact zeros and infinities are always in range.
_TRUSTED = {
    "psi1": (1e-12, 1e30),
    "psi2": (1e-12, 1e16),
    "signal": (1e-24, 1e24),
    "tau2": (1e-24, 1e24),
    "alpha": (1e-12, 1e12),
    "ball": (1e-24, 1e30),
    "lam": (1e-24, 1e24),
    "ridge": (1e-24, 1e24),
    "max_train_error": (1e-30, 1e30),
    "mu_star": (1e-8, 1e8),
}
_TRUSTED_MU1_OVER_MU_STAR = (1e-6, 1e3)

_GUARD_DIGITS = (10, 20, 60, 200, 600)


def _outside(values: Array, low: float, high: float) -> Array | bool:
    if low <= values.min() and values.max() <= high:
        return False
    outside: Array = ((values < low) & (values != 0)) | ((values > high) & (values != np.inf))
    return outside


def _untrusted(points: Values) -> Array:
    outside = np.isnan(points["mu_star"])
    outside |= _outside(abs(points["mu1"]) / points["mu_star"], *_TRUSTED_MU1_OVER_MU_STAR)
    for name in _TRUSTED.keys() & points.keys():
        outside |= _outside(abs(points[name]), *_TRUSTED[name])
    return outside


def _solve_chunk(solver: Solver, points: Values) -> Values:
    outside = _untrusted(points)
    if outside.any():
        points = {name: np.where(outside, 1.0, column) for name, column in points.items()}
    values = solver(points, FLOAT64)
    values["status"] = np.where(outside, 0, values["status"])
    return _explain_blanks(withhold(values, outside, FLOAT64))


def _explain_blanks(values: Values) -> Values:
    """A search that failed leaves NaN and no status; a blank must never pass for `ok`."""
    for name in values.keys() & {"A", "T", "U", "R_best", "norm_U", "norm_T"}:
        always_exists = name in ("A", "U")
        failed = (values[name] != values[name]) & (always_exists | (values["status"] == 0))
        values["status"][failed] |= status.code("needs_digits")
    return values


def in_float64(solver: Solver, grid: Values) -> Values:
    """The solver's columns over arrays of one shape, with working memory of one chunk."""
    shape = next(iter(grid.values())).shape
    chunks = np.nditer(
        list(grid.values()), ["external_loop", "buffered"], order="C", buffersize=_CHUNK
    )
    columns: Values = {}
    done = 0
    with np.errstate(all="ignore"):
        for chunk in chunks:
            values = _solve_chunk(solver, dict(zip(grid, chunk, strict=True)))
            values["status"] = status.labels(values["status"])
            for name, value in values.items():
                if name not in columns:
                    columns[name] = np.empty(chunks.itersize, dtype=value.dtype)
                columns[name][done : done + len(value)] = value
            done += len(chunk[0])
    return {name: column.reshape(shape) for name, column in columns.items()}


def to_digits(
    solver: Solver, grid_at: Callable[[int], Values], digits: int, longest: int
) -> Values:
    """The solver's columns to `digits` correct digits.

    `grid_at(n)` gives the inputs, good to n digits; `longest` is the number of digits needed to
    tell the exact ones apart. Each point is solved at rising precision until two runs agree.
    """
    import mpmath

    def solve(guard: int, rows: Array | slice) -> tuple[Values, tuple[int, ...]]:
        with mpmath.workdps(digits + guard + longest), np.errstate(all="ignore"):
            # The first two runs share one costly quadrature; rounding it shows the sensitivity.
            grid = grid_at(digits + max(guard, _GUARD_DIGITS[1]))
            points = {name: +column.ravel()[rows] for name, column in grid.items()}
            return _explain_blanks(solver(points, multiprecision(digits + 2))), grid["psi2"].shape

    columns, shape = solve(_GUARD_DIGITS[0], slice(None))
    codes, needs_digits = columns.pop("status"), status.code("needs_digits")
    pending = np.arange(len(codes))
    for guard in _GUARD_DIGITS[1:]:
        values, _ = solve(guard, pending)
        codes[pending] = values.pop("status")
        for name, new in values.items():
            agreed = _agree(new, columns[name][pending], digits + 2)
            codes[pending[~agreed]] |= needs_digits
            is_last = guard == _GUARD_DIGITS[-1]
            columns[name][pending] = np.where(agreed, new, mpmath.nan) if is_last else new
        pending = pending[codes[pending] & needs_digits != 0]
        if not len(pending):
            break
    columns["status"] = status.labels(codes)
    return {name: column.reshape(shape) for name, column in columns.items()}


def _agree(new: Array, old: Array, digits: int) -> Array:
    with np.errstate(all="ignore"):
        close = (abs(new - old) * 10**digits <= abs(new)) & (abs(new) != np.inf)
        return np.asarray(close | (new == old) | ((new != new) & (old != old)))
