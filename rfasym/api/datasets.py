"""A training set and a test set, from tables or from arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from rfasym.core.errors import InputError, quoted
from rfasym.empirical.cleaning import Data
from rfasym.io.columns import Columns, open_columns
from rfasym.io.numerals import NotANumberError


def _from_columns(columns: Columns, label: str, features: Sequence[str]) -> Data:
    try:
        numbers = columns.numbers([label, *features])
    except NotANumberError as error:
        raise InputError(f"{error}, or leave a column of text out with `drop`") from None
    return Data(np.column_stack([numbers[name] for name in features]), numbers[label])


def _from_arrays(name: str, pair: Any) -> Data:
    try:
        x, y = (np.asarray(part, dtype=float) for part in pair)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{name}: {error}; give two tables, or two pairs (X, y) of numbers"
        ) from None
    x, y = x[:, None] if x.ndim == 1 else x, y[:, 0] if y.shape[1:] == (1,) else y
    if x.ndim != 2 or y.shape != (len(x),) or not x.size:
        raise InputError(f"{name}: X is {x.shape} and y is {y.shape}; give one label for each row")
    return Data(x, y)


def load_pair(
    train: Any, test: Any, label: str | None, drop: Sequence[str], decimal: str | None
) -> tuple[Data, Data, list[str]]:
    """With the features' names. In tables, every named column but `label` and `drop` is one."""
    if isinstance(train, tuple | list):
        pair = _from_arrays("train", train), _from_arrays("test", test)
        if label is not None or drop:
            raise InputError("label and drop name a table's columns; with arrays leave them out")
        if pair[0].x.shape[1] != pair[1].x.shape[1]:
            raise InputError("train and test have different numbers of columns; give the same ones")
        return *pair, [f"X[:, {place}]" for place in range(pair[0].x.shape[1])]
    if label is None:
        raise InputError("`label` is missing; name the column to predict")
    first = open_columns(train, [label, *drop], everything=True, decimal=decimal)
    features = [name for name in first.names if name != label and name not in drop]
    if not features:
        raise InputError(f"the training table has no column besides {quoted(label)}; add features")
    second = open_columns(test, [label, *features], decimal=decimal)
    return _from_columns(first, label, features), _from_columns(second, label, features), features
