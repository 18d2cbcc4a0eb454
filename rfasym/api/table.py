"""`Table`, the one result type, and `load`."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from rfasym.core.record import Record
from rfasym.io import files, text
from rfasym.io.atomic import PathLike
from rfasym.plots.draw import draw

if TYPE_CHECKING:
    from matplotlib.axes import Axes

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

    def save(self, path: PathLike, format: str | None = None) -> None:
        """Write "json", which `load` reopens, "csv" or "table". The suffix is the default."""
        files.save(self, path, format)

    def plot(self, ax: "Axes | None" = None, columns: str | Sequence[str] | None = None) -> "Axes":
        """Draw the main quantities, or `columns`, against the swept parameter."""
        return draw(self, ax, columns)


def as_table(record: Record) -> Table:
    return Table(*(getattr(record, each.name) for each in fields(record)))


def load(path: PathLike) -> Table:
    """Reopen a table that was saved as JSON."""
    return as_table(files.load(path))
