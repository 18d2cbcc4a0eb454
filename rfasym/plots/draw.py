"""The picture that suits a result."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rfasym.core.arguments import name_list
from rfasym.core.columns import drawn_by_default
from rfasym.core.errors import InputError, quoted, suggestion
from rfasym.core.record import Record
from rfasym.plots.fit_plot import FITTED, draw_fit
from rfasym.plots.sweep import draw_sweep

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def draw(table: Record, ax: "Axes | None", columns: str | Sequence[str] | None) -> "Axes":
    names = name_list(columns or ())
    if table.samples.keys() >= FITTED:
        return draw_fit(table, ax, names)
    numeric = [name for name in table if not isinstance(table[name].flat[0], str)]
    for name in names:
        if name not in numeric:
            remedy = suggestion(name, numeric)
            raise InputError(f"`columns`: {quoted(name)} is no column of numbers; {remedy}")
    names = names or [name for name in drawn_by_default(table.command) if name in table]
    if not names:
        raise InputError(f"a table from {table.command} has nothing to draw")
    return draw_sweep(table, ax, names)
