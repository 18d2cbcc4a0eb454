"""`Table`, the one result type, and `load`."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rfasym.core.arrays import Array
from rfasym.core.record import Record
from rfasym.core.selection import selected
from rfasym.io import files, frames, text
from rfasym.io.atomic import PathLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from rfasym.plots.series import Theory

_ROWS_SHOWN = 20


@dataclass(frozen=True, eq=False, repr=False)
class Table(Record):
    """An immutable table. `table.U` and `table["U"]` are arrays of the inputs' broadcast shape.

    Tables come from the library's functions and from `load`; the constructor is not promised.
    """

    def __repr__(self) -> str:
        lines = [*text.aligned(self, _ROWS_SHOWN), *self.notes]
        return text.encodable("\n".join(lines), sys.stdout)

    def _repr_html_(self) -> str:
        return text.as_html(self, _ROWS_SHOWN)

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each point. There `.T` is the transpose: write `["T"]`."""
        import pandas

        return pandas.DataFrame({name: self[name].flatten() for name in self})

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        """The rows, which is how `pandas.DataFrame(table)` gets them. `to_pandas` is faster."""
        return frames.as_rows(self)

    def to_xarray(self) -> Any:
        """A Dataset over `dims`, with the parameters as coordinates. It needs the xarray extra."""
        return frames.as_dataset(self)

    def save(
        self,
        path: PathLike,
        format: str | None = None,
        *,
        columns: str | Sequence[str] | None = None,
    ) -> None:
        """Write "json", which `load` reopens, "csv", "latex" or "table"; by default as the suffix
        says. `columns` picks the columns and their order."""
        format = files.format_of(path, format)
        files.save(selected(self, columns, stored=format == "json"), path, format)

    def plot(
        self,
        ax: Axes | None = None,
        columns: str | Sequence[str] | None = None,
        *,
        x: str | None = None,
        row: str | None = None,
        col: str | None = None,
        kind: str = "line",
        points: Table | None = None,
    ) -> Axes:
        """Draw the main quantities, or `columns`, against the swept parameter.

        Args:
            ax: Where to draw. Several panels divide its space. Default: a new figure.
            columns: What to draw. Columns of different units get separate panels.
            x: Any column of numbers, for the horizontal axis.
            row: A parameter, each value of which gets a row of panels.
            col: Likewise, for columns of panels.
            kind: "line", or "heatmap" for two swept parameters.
            points: A simulation, whose rows go on the lines that have their settings.

        Returns:
            The first panel. Its `figure` holds the others, and saves no Type 3 fonts.

        Raises:
            InputError: If nothing is swept, a column is missing, or no point fits a line.
        """
        from rfasym.plots.draw import draw
        from rfasym.plots.sweep import Layout

        return draw(self, ax, columns, Layout(x, row, col, kind), points, vars(self).get("_theory"))


def with_theory(table: Table, theory: Theory) -> Table:
    """The table can then draw its theory between its rows. No file or pickle keeps that."""
    vars(table)["_theory"] = theory
    return table


def as_table(record: Record) -> Table:
    """The record's columns are already checked and read-only, so they are taken as they are."""
    table = object.__new__(Table)
    vars(table).update(vars(record))
    return table


def load(path: PathLike) -> Table:
    """Reopen a table that was saved as JSON."""
    return as_table(files.load(path))
