"""`Spectrum`: a kernel's eigenvalues, and a target's energy in each eigenspace."""

from __future__ import annotations

import math
import sys
from html import escape
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from rfasym.activations.function import Spec, resolve
from rfasym.api.table import Table, as_table
from rfasym.core.arguments import whole
from rfasym.core.arrays import FloatArray
from rfasym.core.eigenspaces import Eigenspaces, checked
from rfasym.core.grid import single
from rfasym.io import text
from rfasym.io.atomic import PathLike
from rfasym.plots.spectrum import draw_spectrum
from rfasym.spectra import files, power

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_ROWS_SHOWN = 10


class Spectrum:
    """An immutable spectrum, for `predict` and `simulate`. Its rows are in falling order.

    An infinite power law and the sphere hold finitely many rows that stand for all of theirs.

    Args:
        eigenvalues: Of the features' second moment, in any order. Zeros are fine, and so are
            negatives of the size that rounding leaves.
        energies: The part of E y² that lies in each eigenspace. At eigenvalue 0 it can't be learnt.
        multiplicities: The dimension of each eigenspace. Default 1.
        flat: The total mass of infinitely many vanishing eigenvalues.

    Raises:
        InputError: For a real negative, a NaN, lengths that differ, or over 1e7 eigenvalues.

    Examples:
        >>> Spectrum([1, 0.01], [0.9, 0.1], multiplicities=[10, 1000]).energies.tolist()
        [0.9, 0.1]
    """

    __slots__ = ("_rows",)
    _rows: Eigenspaces

    def __init__(
        self,
        eigenvalues: ArrayLike,
        energies: ArrayLike,
        multiplicities: ArrayLike | None = None,
        flat: float = 0,
    ) -> None:
        self._rows = checked(eigenvalues, energies, multiplicities, flat)

    @classmethod
    def _of(cls, rows: Eigenspaces) -> Spectrum:
        spectrum = cls.__new__(cls)
        spectrum._rows = rows
        return spectrum

    @classmethod
    def power(cls, decay: float, target_decay: float, size: float = math.inf) -> Spectrum:
        """The i-th eigenvalue is i^−decay and its energy i^−target_decay, for i up to `size`."""
        given = {"decay": decay, "target_decay": target_decay, "size": size}
        return cls._of(power.power_law(*(single(name, value) for name, value in given.items())))

    @classmethod
    def sphere(cls, d: int, activation: Spec = "relu", target: Spec | None = None) -> Spectrum:
        """The model of `curve` in d dimensions, with the norm in its unit. The target is g in
        y = g(⟨β,x⟩) with ‖β‖ = 1, by default linear. Both functions are centred."""
        from rfasym.spectra.sphere import sphere

        labels = None if target is None else resolve(target, "target")
        return cls._of(sphere(whole("d", d), resolve(activation), labels))

    @classmethod
    def from_covariance(
        cls, covariance: ArrayLike, cross: ArrayLike, second_moment: float
    ) -> Spectrum:
        """From E zzᵀ, E yz and E y², for features z and labels y. Nothing is centred."""
        from rfasym.spectra.measured import of_covariance

        return cls._of(of_covariance(covariance, cross, second_moment))

    @classmethod
    def from_features(cls, Z: ArrayLike, y: ArrayLike) -> Spectrum:
        """With the rows of Z and their labels as the population. Nothing is centred."""
        from rfasym.spectra.measured import of_features

        return cls._of(of_features(Z, y))

    @classmethod
    def from_kernel(cls, K: ArrayLike, y: ArrayLike) -> Spectrum:
        """From a kernel matrix on M points and their labels. It predicts for n ≪ M."""
        from rfasym.spectra.measured import of_kernel

        return cls._of(of_kernel(K, y))

    @property
    def eigenvalues(self) -> FloatArray:
        return self._rows.eigenvalues

    @property
    def energies(self) -> FloatArray:
        return self._rows.energies

    @property
    def multiplicities(self) -> FloatArray:
        return self._rows.multiplicities

    @property
    def flat(self) -> float:
        return self._rows.flat

    def to_table(self) -> Table:
        """The columns `eigenvalue`, `energy`, `multiplicity` and, unless it is 0, `flat`."""
        return as_table(files.as_record(self._rows))

    def save(self, path: PathLike, format: str | None = None) -> None:
        """Write that table, which `predict` reads as its `spectrum`."""
        self.to_table().save(path, format)

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the eigenvalues and the energies against their rank."""
        return draw_spectrum(self._rows, ax)

    def __repr__(self) -> str:
        lines = [f"Spectrum: {self._rows.summary}", *text.aligned(self.to_table(), _ROWS_SHOWN)]
        return text.encodable("\n".join(lines), sys.stdout)

    def _repr_html_(self) -> str:
        rows = text.as_html(self.to_table(), _ROWS_SHOWN)
        return f"<p><b>Spectrum</b>: {escape(self._rows.summary)}</p>{rows}"

    def __reduce__(self) -> tuple[Any, ...]:
        return Spectrum._of, (self._rows,)
