"""A training set and a test set, from files or from arrays."""

import os
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from rfasym.empirical.cleaning import Data
from rfasym.errors import InputError, quoted
from rfasym.tables.atomic import PathLike
from rfasym.tables.numerals import NotANumberError
from rfasym.tables.sheet import Sheet, read_sheet

Source: TypeAlias = PathLike | tuple[ArrayLike, ArrayLike]


def _from_sheet(sheet: Sheet, label: str, features: Sequence[str]) -> Data:
    try:
        numbers = sheet.numbers([label, *features])
    except NotANumberError as error:
        raise InputError(f"{error}, or leave a column of text out with --drop") from None
    return Data(np.column_stack([numbers[name] for name in features]), numbers[label])


def _from_arrays(name: str, pair: Source) -> Data:
    try:
        x, y = (np.asarray(part, dtype=float) for part in pair)  # type: ignore[union-attr]
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{name}: {error}; give two files, or two pairs (X, y) of numbers"
        ) from None
    x, y = x[:, None] if x.ndim == 1 else x, y[:, 0] if y.shape[1:] == (1,) else y
    if x.ndim != 2 or y.shape != (len(x),) or not x.size:
        raise InputError(f"{name}: X is {x.shape} and y is {y.shape}; give one label for each row")
    return Data(x, y)


def load_pair(
    train: Source, test: Source, label: str | None, drop: Sequence[str], decimal: str | None
) -> tuple[Data, Data]:
    """In files, every named column but `label` and `drop` is a feature, matched by name."""
    if not (isinstance(train, str | os.PathLike) and isinstance(test, str | os.PathLike)):
        pair = _from_arrays("train", train), _from_arrays("test", test)
        if label is not None or drop:
            raise InputError("label and drop name a file's columns; with arrays leave them out")
        if pair[0].x.shape[1] != pair[1].x.shape[1]:
            raise InputError("train and test have different numbers of columns; give the same ones")
        return pair
    if label is None:
        raise InputError("--label is missing; name the column to predict")
    first = read_sheet(train, [label, *drop], everything=True, decimal=decimal)
    features = [name for name in first.cells if name != label and name not in drop]
    if not features:
        raise InputError(f"{first.name} has no column besides {quoted(label)}; add the features")
    second = read_sheet(test, [label, *features], decimal=decimal)
    return _from_sheet(first, label, features), _from_sheet(second, label, features)
