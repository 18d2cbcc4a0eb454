"""A training set and a test set, from tables or from arrays, made ready for a feature map."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from rfasym.core.arrays import Array
from rfasym.core.errors import InputError, quoted
from rfasym.empirical.cleaning import Data, check_scales, clean, standardised
from rfasym.io.columns import Columns, decimal_notes, open_columns
from rfasym.io.numerals import NotANumberError
from rfasym.ridgeless.choice import ChosenMap, Features, choose_map
from rfasym.ridgeless.inputs import Inputs
from rfasym.ridgeless.maps import Coordinates


class Pair(NamedTuple):
    train: Data
    test: Data
    names: list[str]
    """Of the features."""
    notes: list[str]


class Prepared(NamedTuple):
    train: Data
    test: Data
    chosen: ChosenMap
    name: str
    centre: bool
    notes: list[str]

    def is_random(self, n: Array) -> bool:
        """Whether the map, or the choice of n training rows, differs between repetitions."""
        return not isinstance(self.chosen.family, Coordinates) or bool(n.min() < len(self.train.y))


def prepare(pair: Pair, features: Features | None, centre: bool, **options: Any) -> Prepared:
    """`options` are the map's. Without `features` the columns are used as they are."""
    if features is None:
        check_scales(pair.train, pair.names, centre)
        if any(option is not None for option in options.values()):
            raise InputError("a feature map's options need the map; add `features`, as in network")
    train, test, notes = clean(pair.train, pair.test, features is None and not centre)
    inputs = Inputs(train.x.shape[1], rows=train.x)
    chosen = choose_map("gaussian" if features is None else features, inputs, **options)
    if not isinstance(chosen.family, Coordinates):
        train, test = standardised(train, test)
        notes.append("the columns are standardised before the feature map")
    if centre:
        notes.append("features and labels are centred on the test set's means")
    name = "columns" if features is None else chosen.name
    return Prepared(train, test, chosen, name, centre, notes + pair.notes)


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
) -> Pair:
    """In tables, every named column but `label` and `drop` is one."""
    if isinstance(train, tuple | list):
        pair = _from_arrays("train", train), _from_arrays("test", test)
        if label is not None or drop:
            raise InputError("label and drop name a table's columns; with arrays leave them out")
        if pair[0].x.shape[1] != pair[1].x.shape[1]:
            raise InputError("train and test have different numbers of columns; give the same ones")
        names = [f"X[:, {place}]" for place in range(pair[0].x.shape[1])]
        return Pair(*pair, names, decimal_notes(decimal))
    if label is None:
        raise InputError("`label` is missing; name the column to predict")
    first = open_columns(train, [label, *drop], everything=True, decimal=decimal)
    features = [name for name in first.names if name != label and name not in drop]
    if not features:
        raise InputError(f"the training table has no column besides {quoted(label)}; add features")
    second = open_columns(test, [label, *features], decimal=decimal)
    pair = _from_columns(first, label, features), _from_columns(second, label, features)
    return Pair(*pair, features, decimal_notes(decimal, first, second))
