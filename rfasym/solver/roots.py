"""The one root finder: where a positive function of a positive coordinate rises through 1."""

from collections.abc import Callable

import numpy as np

from rfasym.core.arrays import Array
from rfasym.solver.arithmetic import Arithmetic
from rfasym.solver.cases import Arguments, take

_MAX_ROUNDS = 400
_FIRST_REACH = 4.0
_SECANT_ONLY_ROUNDS = 20


def find_balance(
    balance: Callable[[Array, *Arguments], Array],
    arguments: tuple[*Arguments],
    start: Array,
    math: Arithmetic,
    *,
    slope: float = 1.0,
    floor: Array | None = None,
    limit: Array | None = None,
    half_digits: bool = False,
) -> Array:
    """Solve balance(y, *arguments) = 1 for floor < y < limit, each element on its own.

    A secant in log y on log balance, which is close to a straight line of about `slope`. A step
    that leaves the bracket becomes a bisection, and while one end is open, steps are capped by a
    reach that doubles. An element stops when the product of its last two steps, which estimates
    the secant's error, is below the rounding unit (its square root with `half_digits`: enough
    for a quantity that is stationary at the root). One that never stops is NaN.
    """
    size = len(start)
    tolerance = math.rounding**0.5 * 8 if half_digits else math.rounding * 4
    roots, index = math.full(size, np.nan), np.arange(size)
    low = math.full(size, -np.inf) if floor is None else math.log(floor)
    high = math.full(size, np.inf) if limit is None else math.log(limit)
    here = math.log(start if limit is None else np.where(start < limit, start, limit / 2))
    value = math.log(balance(math.exp(here), *arguments))
    step, reach = -value / slope, _FIRST_REACH
    for round_ in range(_MAX_ROUNDS):
        below = value < 0
        low, high = np.where(below, here, low), np.where(below, high, here)
        trial = here + np.clip(step, -reach, reach)
        astray = ~((trial > low) & (trial < high)) & (trial != here)
        if round_ > _SECANT_ONLY_ROUNDS and round_ % 2:
            astray |= abs(step) > (high - low) / 4
        if astray.any():
            trial[astray] = _bisect(low[astray], high[astray], reach)
        taken = trial - here
        previous, here = value, trial
        value = math.log(balance(math.exp(here), *arguments))
        change = previous - value
        step = taken * (value / np.where(change == 0, math.rounding, change))
        length = abs(taken)
        converged = (abs(step) * length < tolerance) & (length < 0.05) & (abs(step) <= length)
        done = converged | (abs(value) <= 2 * math.rounding) | (length <= 2 * math.rounding)
        if done.any():
            finished = np.flatnonzero(done)
            last_step = np.where(converged[finished], step[finished], 0)
            roots[index[finished]] = math.exp(here[finished] + last_step)
            if len(finished) == len(index):
                break
            rest = np.flatnonzero(~done)
            index, low, high, here, value, step = (
                column[rest] for column in (index, low, high, here, value, step)
            )
            arguments = take(arguments, rest)
        reach = min(2 * reach, 32.0)
    return roots


def _bisect(low: Array, high: Array, reach: float) -> Array:
    open_low, open_high = low == -np.inf, high == np.inf
    low, high = np.where(open_low, high - reach, low), np.where(open_high, low + reach, high)
    middle: Array = (low + high) / 2
    return middle


def is_sharp(
    balance: Callable[[Array, *Arguments], Array],
    arguments: tuple[*Arguments],
    root: Array,
    math: Arithmetic,
) -> Array:
    """Whether the balance crosses 1 steeply enough that rounding can't have misplaced the root."""
    noise, width = 4 * math.rounding, math.accuracy / 2
    sharp: Array = (balance(root * (1 - width), *arguments) < 1 - noise) & (
        balance(root * (1 + width), *arguments) > 1 + noise
    )
    return sharp
