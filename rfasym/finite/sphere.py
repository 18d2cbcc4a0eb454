"""Exact population moments of features on the sphere of radius √d, by Gegenbauer series.

With f = Σ f_k p_k in the orthonormal polynomials of ⟨x,θ⟩/d, the Funk–Hecke formula gives
E f(⟨x,θ⟩/√d) g(⟨x,θ′⟩/√d) = Σ f_k g_k Q_k(cos(θ,θ′)), where Q_k = p_k/p_k(1).
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.linalg.blas import dsyrk

from rfasym.activations.breakpoints import breakpoints
from rfasym.activations.function import Function
from rfasym.activations.hermite import REACH
from rfasym.activations.quadrature import adapt
from rfasym.core.arrays import FloatArray

_ANGLE_CELLS = 4096
_BLOCK_COLUMNS = 32
_NEGLIGIBLE = 1e-14


def _terms(d: int) -> int:
    """Off the diagonal Q_k falls like k^(1 − d/2), so only a small d needs many."""
    return 4096 if d < 16 else 384


def sample_directions(rng: np.random.Generator, count: int, d: int) -> FloatArray:
    """Rows uniform on the unit sphere."""
    points = rng.standard_normal((count, d))
    points /= np.sqrt(np.einsum("ij,ij->i", points, points))[:, None]
    return points


@dataclass(frozen=True)
class Series:
    d: int
    coefficients: FloatArray
    second_moment: float

    @property
    def moment_error(self) -> float:
        """Of an entry of Ω: rounding, and about one term for the oscillating rest of the series."""
        last_terms = np.sum(self.coefficients[-2:] ** 2) * len(self.coefficients) ** (
            1 - self.d / 2
        )
        is_cut_off = len(self.coefficients) == _terms(self.d)
        return float(_NEGLIGIBLE * self.second_moment + is_cut_off * last_terms)

    def moment_with(self, other: "Series", cosines: FloatArray) -> FloatArray:
        total, previous, current = (
            np.zeros_like(cosines),
            np.zeros_like(cosines),
            np.ones_like(cosines),
        )
        for k, (mine, theirs) in enumerate(
            zip(self.coefficients, other.coefficients, strict=False)
        ):
            total += mine * theirs * current
            back = k / (k + self.d - 2) if k else 0.0
            previous, current = current, (1 + back) * cosines * current - back * previous
        return total


def expand(function: Function, shift: float, d: int) -> Series:
    """The series of function − shift."""
    terms = _terms(d)
    radius = math.sqrt(d)
    reach = min(radius, REACH)

    def root_weight(latitude: FloatArray) -> FloatArray:
        sine, cosine = np.sin(latitude), abs(np.cos(latitude))
        log_cosine = np.where(cosine > 0.7, np.log1p(-np.minimum(sine**2, 0.6)) / 2, np.log(cosine))
        weight: FloatArray = np.exp((d - 2) / 2 * log_cosine)
        return weight

    def weighted(latitude: FloatArray) -> FloatArray:
        return (function(radius * np.sin(latitude)) - shift) * root_weight(latitude)

    kinks = np.arcsin([point.x / radius for point in breakpoints(function, reach)])
    panels = np.linspace(-1, 1, terms // 4 + 1) * math.asin(reach / radius)
    latitude, weights, values, _ = adapt(weighted, np.sort(np.append(panels, kinks)))
    cosines, current = np.sin(latitude), root_weight(latitude)
    weights = weights / np.sum(weights * current**2)
    second_moment, projector = float(np.sum(weights * values**2)), weights * values
    coefficients, previous, step, left = [], np.zeros_like(current), 0.0, second_moment
    for k in range(1, terms + 1):
        coefficients.append(float(projector @ current))
        left -= coefficients[-1] ** 2
        if k > 1 and left < _NEGLIGIBLE * second_moment:
            break
        following = (
            1 / radius
            if k == 1
            else math.sqrt(k * (k + d - 3) / ((2 * k + d - 2) * (2 * k + d - 4)))
        )
        previous, current = current, (cosines * current - step * previous) / following
        step = following
    return Series(d, np.array(coefficients), second_moment)


class FeatureMoments:
    """Ω for one activation and d: its series, tabulated once as a spline in the angle."""

    def __init__(self, series: Series) -> None:
        self.series = series
        cells = np.arange(_ANGLE_CELLS + 1)
        values = series.moment_with(series, np.cos(np.pi * cells / _ANGLE_CELLS))
        self._cubics = CubicSpline(cells, values).c

    def at(self, cosines: FloatArray) -> FloatArray:
        position = np.arccos(np.clip(cosines, -1, 1)) * (_ANGLE_CELLS / np.pi)
        cell = np.minimum(position.astype(np.intp), _ANGLE_CELLS - 1)
        position -= cell
        value: FloatArray = self._cubics[0].take(cell)
        for row in self._cubics[1:]:
            value *= position
            value += row.take(cell)
        return value

    def lower_triangle(self, directions: FloatArray) -> FloatArray:
        """Ω's lower triangle, in Fortran order, for unit rows θⱼ/√d."""
        omega: FloatArray = dsyrk(1.0, directions.T, trans=1, lower=1)
        for start in range(0, len(omega), _BLOCK_COLUMNS):
            block = omega.T[start : start + _BLOCK_COLUMNS, start:]
            block[...] = self.at(block)
        np.fill_diagonal(omega, self.series.second_moment)
        return omega
