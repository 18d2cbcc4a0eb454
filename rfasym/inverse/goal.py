"""The goal syntax: `T=0.2`, `T=0.2..0.5:4`, `min R` and `max U`."""

import re
from typing import NamedTuple

import numpy as np

from rfasym.core.arrays import FloatArray
from rfasym.core.errors import InputError, quoted
from rfasym.core.ranges import parse_range

MAX_LEVELS = 10**5
_OPTIMUM = re.compile(r"(?i:(min|max))\s+(\w+)", re.ASCII)
_CROSSING = re.compile(r"(\w+)\s*=(.*)", re.ASCII)


class Goal(NamedTuple):
    text: str
    column: str
    levels: FloatArray | None = None
    """One value, or an axis of them, that the column should take. None asks for an optimum."""
    sign: int = 1
    """An optimum is the minimum of the column times this."""


def parse_goal(given: object) -> Goal:
    text = " ".join(given.split()) if isinstance(given, str) else ""
    if match := _OPTIMUM.fullmatch(text):
        return Goal(text, match[2], sign=1 if match[1].lower() == "min" else -1)
    try:
        if match := _CROSSING.fullmatch(text):
            return Goal(text, match[1], _levels(match[2]))
        raise InputError("write a column and its value, as T=0.2, or 'min R' or 'max U' in quotes")
    except InputError as error:
        raise InputError(f"the goal {quoted(given)}: {error}") from None


def argument_name(over: str) -> str:
    """As the library spells it, for a name that may be spelt as a flag."""
    return over.strip().lstrip("-").replace("-", "_")


def _levels(text: str) -> FloatArray:
    spans = parse_range(text)
    if sum(span.size for span in spans) > MAX_LEVELS:
        raise InputError(f"it has over {MAX_LEVELS:,} values; use a shorter range")
    levels = np.concatenate([span.floats() for span in spans])
    if not np.isfinite(levels).all():
        raise InputError("a pole is no solution; give a finite value")
    return levels.squeeze()
