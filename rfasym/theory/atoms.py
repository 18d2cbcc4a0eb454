"""A spectrum in the form that the solver sums over, at a cost that does not grow with its length.

Every sum is analytic within π of the real axis in log(ξ/(top − ξ)). So that axis is cut into
panels, and the eigenvalues in each give way to the Gauss rule of their own weights. Its weights are
positive, so the result is again a spectrum, and every inequality between the sums still holds.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from rfasym.core.arrays import Array, FloatArray
from rfasym.core.eigenspaces import Eigenspaces

# A panel spans a factor of 2³, over which 11 nodes leave less than a rounding.
_PANEL_BITS, _NODES = 3, 11
_BLOCK = 2**14
# Past this w, or its product with the top eigenvalue, the sums would leave float64's range.
_LARGEST_W = 1e90


@dataclass(frozen=True, eq=False)
class Measure:
    """Weights on the eigenvalues ratio·top, in falling order, with gap = 1 − ratio."""

    top: Any
    ratio: Array
    gap: Array
    weight: Array

    @cached_property
    def moments(self) -> Array:
        """Row j holds weight·ξʲ."""
        rows = [self.weight]
        for _ in range(3):
            rows.append(rows[-1] * self.ratio * self.top)
        return np.array(rows)

    def inv_D(self, top_inv_D: Array) -> Array:
        """1/(1 + ξw), with a row for each point. Nothing cancels, even next to the pole."""
        D = np.multiply.outer(1 / top_inv_D, self.ratio)
        D += self.gap
        return np.asarray(np.divide(1, D, out=D))


@dataclass(frozen=True, eq=False)
class Atoms:
    mass: Measure
    """The multiplicities."""
    energy: Measure
    totals: Array
    """The multiplicities' running totals from 0, exact wherever a wide gap follows."""
    flat: Any
    top_energy: Any
    unlearnable: Any
    horizon: Any
    has_counts: bool


def _gauss_rule(x: FloatArray, weight: FloatArray) -> tuple[FloatArray, FloatArray]:
    """In falling order. By Lanczos, which unlike the moments stays accurate for any weights."""
    if len(x) > _BLOCK:
        blocks = [
            _gauss_rule(x[i : i + _BLOCK], weight[i : i + _BLOCK]) for i in range(0, len(x), _BLOCK)
        ]
        x, weight = map(np.concatenate, zip(*blocks, strict=True))
    total = weight.sum()
    basis, jacobi = np.empty((_NODES, len(x))), np.zeros((_NODES, _NODES))
    basis[0] = np.sqrt(weight / total)
    for k in range(1, _NODES + 1):
        vector = x * basis[k - 1]
        jacobi[k - 1, k - 1] = vector @ basis[k - 1]
        for _ in range(2):
            vector -= (basis[:k] @ vector) @ basis[:k]
        if k == _NODES or (length := np.sqrt(vector @ vector)) < 1e-12:
            break
        basis[k], jacobi[k, k - 1] = vector / length, length
    nodes, vectors = np.linalg.eigh(jacobi[:k, :k])
    return nodes[::-1], total * vectors[0, ::-1] ** 2


def _panels(
    top: float, eigenvalues: FloatArray, weight: FloatArray
) -> Iterator[tuple[FloatArray, FloatArray, FloatArray, float]]:
    """The ratios, gaps and weights of each panel's rule, and its exact weight."""
    tied = int(np.searchsorted(-eigenvalues, -top, side="right"))
    yield np.ones(1), np.zeros(1), weight[:tied].sum(keepdims=True), float(weight[:tied].sum())
    kept = weight[tied:] > 0
    eigenvalues, weight = eigenvalues[tied:][kept], weight[tied:][kept]
    odds = eigenvalues / (top - eigenvalues)
    panel = np.frexp(odds)[1] // _PANEL_BITS
    for start, stop in pairwise([*np.flatnonzero(np.diff(panel, prepend=np.inf)), len(panel)]):
        nodes, weights = odds[start:stop], weight[start:stop]
        if len(nodes) > _NODES:
            # Relative to a power of 2, since a large logarithm has few digits to spare.
            unit = 2.0 ** (_PANEL_BITS * int(panel[start])) * 2
            logarithms, weights = _gauss_rule(np.log(nodes / unit), weights)
            nodes = unit * np.exp(logarithms)
        yield nodes / (1 + nodes), 1 / (1 + nodes), weights, float(weight[start:stop].sum())


def _compressed(eigenvalues: FloatArray, weight: FloatArray) -> tuple[Measure, FloatArray]:
    """With the weights' running totals."""
    if not len(eigenvalues):
        return Measure(0.0, *np.empty((3, 0))), np.zeros(1)
    top = float(eigenvalues[0])
    ratios, gaps, weights, exact = zip(*_panels(top, eigenvalues, weight), strict=True)
    totals = [np.zeros(1)]
    for part, whole in zip(weights, exact, strict=True):
        totals.append(totals[-1][-1] + np.append(np.cumsum(part[:-1]), whole))
    return Measure(top, *map(np.concatenate, (ratios, gaps, weights))), np.concatenate(totals)


def compressed_atoms(spectrum: Eigenspaces) -> Atoms:
    rank = int(np.count_nonzero(spectrum.eigenvalues))
    eigenvalues, energies = spectrum.eigenvalues[:rank], spectrum.energies
    mass, totals = _compressed(eigenvalues, spectrum.multiplicities[:rank])
    energy, _ = _compressed(eigenvalues, energies[:rank])
    horizon = np.inf if spectrum.horizon is None else spectrum.horizon
    if rank and eigenvalues[-1] * _LARGEST_W < 1e32 * max(1, mass.top):
        horizon = min(horizon, _LARGEST_W / max(1, mass.top))
    top_energy, unlearnable = energy.weight[:1].sum(), energies[rank:].sum()
    return Atoms(
        mass, energy, totals, spectrum.flat, top_energy, unlearnable, horizon, spectrum.has_counts
    )


def exact_atoms(eigenvalues: Array, energies: Array, multiplicities: Array, flat: Any) -> Atoms:
    """From mpmath numbers in falling order, each kept as it is."""
    zero, kept = 0 * flat, eigenvalues > 0
    top, ratio = eigenvalues[0], eigenvalues[kept] / (eigenvalues[0] or 1)
    mass, energy = (Measure(top, ratio, 1 - ratio, w[kept]) for w in (multiplicities, energies))
    totals = np.cumsum(np.append(zero, mass.weight))
    top_energy, unlearnable = (zero + energies[at].sum() for at in (eigenvalues == top, ~kept))
    has_counts = not (multiplicities % 1).any()
    return Atoms(mass, energy, totals, flat, top_energy, unlearnable, zero + np.inf, has_counts)
