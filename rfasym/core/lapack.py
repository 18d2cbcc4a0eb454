"""Factorisations that stay within LAPACK's 32-bit integers.

The fast divide-and-conquer drivers count their workspace in one such integer. Where it would
overflow, a driver with a linear workspace takes over.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.linalg

from rfasym.core.arrays import FloatArray
from rfasym.core.errors import InputError

_LARGEST_INTEGER = 2**31 - 1


def _require_indexable(rows: int, columns: int) -> None:
    if rows * columns > _LARGEST_INTEGER:
        raise InputError(
            f"a matrix of {rows:,} × {columns:,} has more entries than LAPACK's 32-bit integers "
            "can count; use fewer features or samples"
        )


def eigen_driver(size: int) -> str:
    return "evd" if 2 * size**2 + 6 * size + 1 <= _LARGEST_INTEGER else "evr"


def eigen(lower: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The rising eigenvalues and the eigenvectors of a symmetric matrix, from its lower half."""
    _require_indexable(*lower.shape)
    spectrum, vectors = scipy.linalg.eigh(
        lower, lower=True, driver=eigen_driver(len(lower)), check_finite=False
    )
    return spectrum, vectors


def singular_factors(
    matrix: FloatArray, full: bool = False, fast: Callable[..., Any] = np.linalg.svd
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """U, s and Vᵀ. `fast` is numpy's SVD or scipy's, whose roundings differ in stored draws."""
    short, long = sorted(matrix.shape)
    _require_indexable(long, long if full else short)
    if 4 * short**2 + 6 * short + long <= _LARGEST_INTEGER:
        left, values, right = fast(matrix, full_matrices=full)
    else:
        left, values, right = scipy.linalg.svd(matrix, full_matrices=full, lapack_driver="gesvd")
    return left, values, right
