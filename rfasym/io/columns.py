"""Named columns from a file or from a table in memory, behind one interface."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from rfasym.core.arguments import without_effect
from rfasym.core.arrays import Array, FloatArray
from rfasym.core.errors import InputError, quoted
from rfasym.io.files import load
from rfasym.io.numerals import NotANumberError
from rfasym.io.sheet import Sheet, column_places, read_sheet


class Columns(Protocol):
    @property
    def names(self) -> list[str]: ...

    def numbers(self, names: Sequence[str]) -> dict[str, FloatArray]: ...

    def text(self, name: str) -> Sequence[str]: ...


@dataclass(frozen=True)
class _InMemory:
    arrays: dict[str, Array]

    @property
    def names(self) -> list[str]:
        return list(self.arrays)

    def numbers(self, names: Sequence[str]) -> dict[str, FloatArray]:
        found = {}
        for name in names:
            try:
                found[name] = self.arrays[name].astype(float).ravel()
            except (TypeError, ValueError):
                raise NotANumberError(f"{quoted(name)} is not numbers; convert it") from None
        return found

    def text(self, name: str) -> Sequence[str]:
        return [str(value) for value in self.arrays[name].flat]


def open_columns(
    source: Any, wanted: Sequence[str], *, everything: bool = False, decimal: str | None = None
) -> Columns:
    """From a text table, a stored Table, or a Table, DataFrame or dict of arrays."""
    if isinstance(source, Sheet | _InMemory):
        return source
    if isinstance(source, str | os.PathLike):
        if Path(source).suffix.lower() != ".json":
            return read_sheet(source, wanted, everything=everything, decimal=decimal)
        source = load(source)
    if not hasattr(source, "keys"):
        raise InputError(
            f"a {type(source).__name__} has no named columns; give a file, a DataFrame or a dict"
        )
    keys = list(source.keys())
    places = column_places([str(key) for key in keys], wanted, everything)
    arrays = {name: np.asarray(source[keys[place]]) for name, place in places.items()}
    if len({array.shape for array in arrays.values()}) > 1 or not arrays[wanted[0]].size:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items())
        raise InputError(f"the shapes are {shapes}; give one value of each for every point")
    return _InMemory(arrays)


def decimal_notes(decimal: str | None, *sources: Columns) -> list[str]:
    has_text = any(isinstance(source, Sheet) for source in sources)
    return [] if has_text else without_effect("without a text table to read", decimal=decimal)


def group_labels(columns: Columns, name: str) -> Array:
    """Numbers if the column is numeric, so that 1, 1.0 and 1,0 are one group; otherwise text."""
    try:
        return columns.numbers([name])[name]
    except NotANumberError:
        return np.array([" ".join(cell.split()) for cell in columns.text(name)], dtype=object)
