"""`fit`: a power law through data, with a warning where it would mislead."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rfasym.api.table import Table
from rfasym.core.arguments import name_list
from rfasym.core.arrays import Array
from rfasym.core.errors import InputError, quoted
from rfasym.core.grid import single
from rfasym.core.parameters import PARAMETERS
from rfasym.io.columns import group_labels, open_columns
from rfasym.powerlaw.fitting import PowerLaw, fit_power_law
from rfasym.powerlaw.slopes import LogCurve

MAX_FITS = 10**4
_POINTS_KEPT_FOR_PLOTS = 1000
_OWN_COLUMNS = ("x", "y", *PowerLaw._fields, "points", "skipped")


def fit(
    x: ArrayLike | str,
    y: ArrayLike | str | Sequence[str],
    *,
    data: Any = None,
    by: str | Sequence[str] = (),
    window: str | tuple[float, float] | None = None,
    floor: float | str = 0.0,
    decimal: str | None = None,
) -> Table:
    """Fit y = floor + constant·x^exponent by least squares on log y.

    Columns: `exponent` and `floor`, each with `_stderr`; `constant`; the `points` used; the rows
    `skipped` as empty or not positive; `local_slope`, at the window's far end; and `status`,
    which is `drifting` if the slope still changes, or `floor_unidentified`.

    Args:
        x: An array or, with `data`, a column's name.
        y: An array or, with `data`, one or more columns' names.
        data: A CSV, TSV or stored JSON file ("-" is standard input), a Table, DataFrame or dict.
        by: Columns of `data`: one fit for each combination of their values.
        window: Use only x in "A..B" or (A, B), ends included.
        floor: A number, or "fit".
        decimal: "point" or "comma", for a file whose numbers could be read either way.
    """
    level = None if PARAMETERS["floor"].is_word(floor) else single("floor", floor)
    low, high = _parse_window(window)
    if data is None:
        if isinstance(x, str) or isinstance(y, str) or by:
            raise InputError("x, y and by name columns only with data=; give arrays, or the data")
        x, y, data = "x", "y", {"x": x, "y": y}
    y_names, by_names = _names(y), name_list(_names(by))
    if not isinstance(x, str) or not y_names:
        raise InputError("with data=, x and y name its columns; give their names")
    source = open_columns(data, [x, *y_names, *by_names], decimal=decimal)
    numbers = source.numbers([x, *y_names])
    keys = {name: group_labels(source, name) for name in by_names}
    groups = _groups(list(keys.values()), len(numbers[x]))
    if len(groups) * len(y_names) > MAX_FITS:
        raise InputError(
            f"`by` makes {len(groups):,} groups, over {MAX_FITS:,} fits; group by less"
        )

    rows: list[dict[str, Any]] = []
    points, slopes, repeats = [], [], False
    for members in groups:
        for name in y_names:
            xs, ys = numbers[x][members], numbers[name][members]
            outside = (xs < low) | (xs > high)
            usable = ~outside & (xs > 0) & (ys > 0) & np.isfinite(xs) & np.isfinite(ys)
            xs, ys = xs[usable], ys[usable]
            repeats |= len(np.unique(xs)) <= len(xs) / 2 > 0
            law = fit_power_law(xs, ys, level)
            row = {
                (f"by_{key}" if key in _OWN_COLUMNS else key): column[members[0]]
                for key, column in keys.items()
            }
            row |= {
                "x": x,
                "y": name,
                **law._asdict(),
                "points": len(xs),
                "skipped": int((~usable & ~outside).sum()),
            }
            row["status"] = row.pop("status")
            shown = np.column_stack([xs, ys])[np.argsort(xs)][
                :: 1 + len(xs) // _POINTS_KEPT_FOR_PLOTS
            ]
            local = LogCurve.of(xs, ys, law.floor, law.constant).binned_slopes()
            points.append(np.insert(shown, 0, len(rows), axis=1))
            slopes.append(np.insert(local, 0, len(rows), axis=1))
            rows.append(row)
    shape = () if isinstance(y, str) and not by_names else (-1,)
    columns = {name: np.array([row[name] for row in rows]).reshape(shape) for name in rows[0]}
    samples = {"points": np.vstack(points), "slopes": np.vstack(slopes)}
    notes = ["values of x repeat: if the rows are several curves, part them with `by`"] * repeats
    return Table("fit", columns, tuple(columns)[: len(keys) + 2], notes, samples=samples)


def _names(given: Any) -> list[str]:
    names = [given] if isinstance(given, str) else list(given)
    if not all(isinstance(name, str) for name in names):
        raise InputError("with data=, y and by name its columns; give their names")
    return names


def _parse_window(window: str | tuple[float, float] | None) -> tuple[float, float]:
    if window is None:
        return -np.inf, np.inf
    try:
        low, high = window.split("..") if isinstance(window, str) else window
        ends = float(low or 0), float(high or np.inf)
    except (TypeError, ValueError):
        ends = np.nan, np.nan
    if not ends[0] < ends[1]:
        raise InputError(f"`window` {quoted(window)}: give rising ends such as 1e3..1e6, or 1e3..")
    return ends


def _groups(keys: list[Array], size: int) -> list[Array]:
    """The rows of each group, in order of first appearance."""
    if not keys:
        return [np.arange(size)]
    import pandas

    frame = pandas.DataFrame(dict(enumerate(keys)))
    number = frame.groupby(list(frame), sort=False, dropna=False).ngroup().to_numpy()
    return np.split(np.argsort(number, kind="stable"), np.cumsum(np.bincount(number))[:-1])
