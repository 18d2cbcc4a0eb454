"""The table of `fit`: a row for each curve."""

from collections.abc import Sequence

import numpy as np

from rfasym.core import status
from rfasym.core.errors import InputError, quoted
from rfasym.core.record import Record
from rfasym.powerlaw.curves import Curve
from rfasym.powerlaw.fitting import PowerLaw, fit_power_law
from rfasym.powerlaw.slopes import LogCurve

_POINTS_KEPT_FOR_PLOTS = 1000
_OWN_COLUMNS = ("x", "y", *PowerLaw._fields, "points", "skipped")


def fit_record(
    curves: Sequence[Curve],
    window: tuple[float, float],
    floor: float | None,
    shape: tuple[int, ...],
    notes: Sequence[str],
) -> Record:
    """A floor of None is fitted."""
    rows, points, slopes, repeats = [], [], [], False
    for place, (group, x_name, y_name, x, y) in enumerate(curves):
        outside = (x < window[0]) | (x > window[1])
        usable = ~outside & (x > 0) & (y > 0) & np.isfinite(x) & np.isfinite(y)
        x, y = x[usable], y[usable]
        repeats |= len(np.unique(x)) <= len(x) / 2 > 0
        law = fit_power_law(x, y, floor)
        row = {(f"by_{key}" if key in _OWN_COLUMNS else key): each for key, each in group.items()}
        row |= {"x": x_name, "y": y_name, **law._asdict()}
        rows.append(row | {"points": len(x), "skipped": int((~usable & ~outside).sum())})
        shown = np.column_stack([x, y])[np.argsort(x)][:: 1 + len(x) // _POINTS_KEPT_FOR_PLOTS]
        local = LogCurve.of(x, y, law.floor, law.constant).binned_slopes()
        points.append(np.insert(shown, 0, place, axis=1))
        slopes.append(np.insert(local, 0, place, axis=1))
    columns = {name: np.array([row[name] for row in rows]).reshape(shape) for name in rows[0]}
    columns["status"] = status.labels(columns.pop("status"))
    samples = {"points": np.vstack(points), "slopes": np.vstack(slopes)}
    repeat = ["values of x repeat: if the rows are several curves, part them with `by`"] * repeats
    parameters = tuple(columns)[: len(curves[0].group) + 2]
    return Record("fit", columns, parameters, [*repeat, *notes], samples=samples)


def parse_window(window: str | tuple[float, float] | None) -> tuple[float, float]:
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
