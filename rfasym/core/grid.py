"""Numeric arguments, checked and laid out on one grid.

Arrays broadcast as in numpy. Each range string takes an axis of its own in front of them, which
is how the commands get the product of their ranges.
"""

import math
from collections.abc import Mapping, Sequence
from decimal import Context, Decimal
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from rfasym.core.arrays import Array
from rfasym.core.errors import InputError, quoted
from rfasym.core.ranges import Span, parse_range

Numbers: TypeAlias = ArrayLike | str

MAX_POINTS = 10**7


class _Domain(NamedTuple):
    wanted: str
    low: float = 0
    above_low: bool = False
    infinite: bool = False
    counts: bool = False


_POSITIVE = _Domain("a finite number above 0", above_low=True)
_NOT_NEGATIVE = _Domain("a finite number, 0 or more")
_REAL = _Domain("a finite number", low=-math.inf, above_low=True)
_COUNT = _Domain("a whole number from 1 to 1e9", low=1, counts=True)
_DOMAINS = {
    "psi1": _Domain("a number above 0, or inf", above_low=True, infinite=True),
    "ridge": _Domain("0 or more", infinite=True),
    "d": _Domain("a whole number from 2 to 1e9", low=2, counts=True),
    **dict.fromkeys(("psi2", "mu_star", "scale"), _POSITIVE),
    **dict.fromkeys(
        ("tau2", "signal", "alpha", "ball", "max_train_error", "xi_im", "offset", "floor"),
        _NOT_NEGATIVE,
    ),
    **dict.fromkeys(("mu1", "lam", "ball_exponent", "xi_re"), _REAL),
    **dict.fromkeys(("N", "n", "p"), _COUNT),
}


def make_grid(
    arguments: Mapping[str, Any], *, limit: int = MAX_POINTS, digits: int | None = None
) -> dict[str, Array]:
    """Read-only arrays of one shape for the arguments that are not None.

    With `digits` they hold exact Decimals, and the float 0.1 means one tenth.
    """
    given = {name: value for name, value in arguments.items() if value is not None}
    spans = {name: _spans(name, value) for name, value in given.items() if isinstance(value, str)}
    arrays = {name: _as_array(name, value) for name, value in given.items() if name not in spans}
    try:
        inner = np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except ValueError:
        shapes = ", ".join(f"`{name}` {a.shape}" for name, a in arrays.items() if a.ndim)
        raise InputError(f"the shapes {shapes} do not broadcast; give each its own axis") from None
    size = math.prod(sum(span.size for span in each) for each in spans.values()) * math.prod(inner)
    if size > limit:
        raise InputError(f"{size:,} points is more than the limit of {limit:,}; use shorter ranges")
    arrays = {name: _converted(name, array, digits) for name, array in arrays.items()}
    trailing = len(inner)
    for name in reversed(spans):
        points = _points(spans[name], _DOMAINS[name].counts, digits)
        arrays[name] = points.reshape((-1,) + (1,) * trailing if len(points) > 1 else ())
        trailing += len(points) > 1
    checked = {name: _checked(name, arrays[name], given[name]) for name in given}
    shape = np.broadcast_shapes(*(array.shape for array in checked.values()))
    return {name: np.broadcast_to(array, shape) for name, array in checked.items()}


def _spans(name: str, text: str) -> list[Span]:
    try:
        return parse_range(text, counts=_DOMAINS[name].counts)
    except InputError as error:
        raise InputError(f"`{name}` {quoted(text)}: {error}") from None


def _points(spans: list[Span], counts: bool, digits: int | None) -> Array:
    if digits is not None:
        return np.array([point for span in spans for point in span.decimals(digits)], dtype=object)
    parts = [span.floats() for span in spans]
    if counts:
        parts = [np.unique(np.rint(part)) if len(part) > 1 else part for part in parts]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _not_numbers(name: str, value: object) -> InputError:
    return InputError(f"`{name}` {quoted(value)}: give a real number, an array or a range")


def _as_array(name: str, value: Any) -> Array:
    try:
        array = np.asarray(value)
    except ValueError:
        raise _not_numbers(name, value) from None
    if array.size == 0:
        raise InputError(f"`{name}` is empty; give at least one value")
    if array.dtype.kind not in "iufOU":
        raise _not_numbers(name, value)
    return array


def _converted(name: str, array: Array, digits: int | None) -> Array:
    try:
        if digits is None:
            return array.astype(np.float64)
        exact = [_exact(value, digits) for value in array.ravel().tolist()]
        return np.array(exact, dtype=object).reshape(array.shape)
    except (ArithmeticError, TypeError, ValueError):
        raise _not_numbers(name, array) from None


def _exact(value: Any, digits: int) -> Decimal:
    if isinstance(value, int | float | str | Decimal):
        return Decimal(str(value))
    import mpmath

    # Fractions and mpmath numbers need not be short decimals.
    with mpmath.workdps(2 * digits + 40):
        return Decimal(str(mpmath.mpmathify(value))).normalize(Context(prec=2 * digits + 40))


def _checked(name: str, array: Array, given: object) -> Array:
    domain = _DOMAINS[name]
    floats = array.astype(np.float64, copy=False)
    for value in (floats.min(), floats.max()):
        too_low = not (value > domain.low if domain.above_low else value >= domain.low)
        too_high = value > 1e9 if domain.counts else value == np.inf and not domain.infinite
        if too_low or too_high:
            shown = given if isinstance(given, str) else f"{value:g}"
            raise InputError(f"`{name}` {quoted(shown)}: it must be {domain.wanted}")
    if domain.counts and (floats % 1).any():
        raise InputError(f"`{name}` {quoted(given)}: it must be {domain.wanted}")
    return floats.astype(np.int64) if domain.counts else array


def whole(name: str, value: object, low: int, high: int) -> int:
    """A single whole number in a stated range."""
    if (
        isinstance(value, bool)
        or not isinstance(value, int | np.integer)
        or not low <= value <= high
    ):
        raise InputError(
            f"`{name}` {quoted(value)}: it must be a whole number from {low:,} to {high:,}"
        )
    return int(value)


def only_one(**alternatives: object) -> None:
    given = [f"`{name}`" for name, value in alternatives.items() if value is not None]
    if len(given) > 1:
        raise InputError(f"{' and '.join(given)} set the same thing; give only one of them")


def is_word(value: object, word: str) -> bool:
    return isinstance(value, str) and value.strip().lower() == word


def single(name: str, value: Any) -> float:
    column = make_grid({name: value})[name]
    if column.size > 1:
        raise InputError(f"`{name}` {quoted(value)}: give a single number")
    return float(column.item())


def name_list(names: str | Sequence[str]) -> list[str]:
    """Column names, given one by one or joined by commas."""
    return [
        part.strip()
        for name in ([names] if isinstance(names, str) else names)
        for part in name.split(",")
    ]
