"""A power-law fit: the data, the fitted curve and, beneath them, the local slopes."""

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np

from rfasym.core.columns import PALETTE
from rfasym.core.errors import InputError, quoted, suggestion
from rfasym.core.record import Record
from rfasym.plots import canvas, words
from rfasym.plots.canvas import MAX_LINES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The samples that a table of fits carries.
FITTED = {"points", "slopes"}


def check_fits(count: int) -> None:
    if count > MAX_LINES:
        raise InputError(f"{count} fits, over {MAX_LINES}; use fewer groups")


def _one_row_a_curve(table: Record) -> list[int]:
    """A curve has a row for each value of `at`. Compared as text, a group's NaN equals itself."""
    curves = zip(*(map(str, table[name].flat) for name in table.parameters), strict=True)
    return list({curve: row for row, curve in enumerate(curves)}.values())


def draw_fit(table: Record, ax: "Axes | None", columns: Sequence[str]) -> "Axes":
    """`columns` picks among those that were fitted."""
    fitted = table["y"].ravel().tolist()
    if stray := [name for name in columns if name not in fitted]:
        remedy = suggestion(stray[0], sorted(set(fitted)))
        raise InputError(f"`columns`: {quoted(stray[0])} was not fitted; {remedy}")
    rows = [row for row in _one_row_a_curve(table) if fitted[row] in (columns or fitted)]
    check_fits(len(rows))
    ax = canvas.axes_or_new(ax)
    cell = ax.get_subplotspec()
    if cell is None:
        raise InputError("ax: a fit is drawn in two panels; pass an Axes made by subplots()")
    panels = cell.subgridspec(2, 1, height_ratios=(5, 2))
    ax.set_subplotspec(panels[0])
    below = ax.figure.add_subplot(panels[1], sharex=ax)
    for row, colour in zip(rows, cycle(PALETTE)):
        x, y = (table.samples["points"][table.samples["points"][:, 0] == row, 1:]).T
        floor, constant, exponent = (
            table[name].flat[row] for name in ("floor", "constant", "exponent")
        )
        groups = [f"{column} = {table[column].flat[row]}" for column in table.parameters[:-2]]
        name = words.literal(", ".join([table["y"].flat[row], *groups]))
        colour = (None if groups else canvas.colour_of(table["y"].flat[row])) or colour
        excess = abs(y - np.nan_to_num(floor))
        ax.plot(x, excess, "o", markersize=3, color=colour, label=f"{name}: {exponent:.3g}")
        if np.isfinite(exponent):
            smooth = np.geomspace(x.min(), x.max(), 200)
            ax.plot(smooth, abs(constant) * smooth**exponent, color=colour)
            slopes = table.samples["slopes"]
            below.plot(*slopes[slopes[:, 0] == row, 1:].T, "o-", markersize=3, color=colour)
            below.axhline(exponent, linestyle="--", linewidth=1, color=colour)
    ax.set(xscale="log", yscale="log", ylabel="|y − floor|" if (table.floor > 0).any() else "y")
    ax.tick_params(labelbottom=False, which="both")
    ax.legend(fontsize="small", title="exponent")
    below.set(xlabel=words.symbol(table["x"].flat[0], "fit"), ylabel="local slope")
    return ax
