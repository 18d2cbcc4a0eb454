"""`fit`: a power law through data, with a warning where it would mislead."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import ArrayLike

from rfasym.api.table import Table, as_table
from rfasym.core.grid import single
from rfasym.core.parameters import PARAMETERS
from rfasym.io.columns import decimal_notes
from rfasym.powerlaw.curves import read_curves
from rfasym.powerlaw.report import fit_record, parse_window


def fit(
    x: ArrayLike | str,
    y: ArrayLike | str | Sequence[str],
    *,
    data: Any = None,
    by: str | Sequence[str] = (),
    window: str | tuple[float, float] | None = None,
    floor: float | str = 0.0,
    decimal: str | None = None,
    header: bool = True,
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
        header: False for a file with no header, whose columns are then 1, 2 and so on.
    """
    level = None if PARAMETERS["floor"].is_word(floor) else single("floor", floor)
    ends = parse_window(window)
    curves, source = read_curves(x, y, data, by, decimal, header)
    shape = () if (data is None or isinstance(y, str)) and not curves[0].group else (-1,)
    return as_table(
        fit_record(curves, ends, level, shape, source.notes + decimal_notes(decimal, source))
    )
