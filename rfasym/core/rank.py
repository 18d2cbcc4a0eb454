"""The numerical rank, by numpy's rule."""

import numpy as np

from rfasym.core.arrays import Array


def rank_of(singular_values: Array, size: int) -> int:
    """How many of the falling singular values exceed rounding. `size` is the longer side."""
    return int(np.sum(singular_values > singular_values[0] * size * np.finfo(float).eps))
