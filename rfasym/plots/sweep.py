"""A table drawn against its swept parameter."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from rfasym.core.arrays import Array
from rfasym.core.columns import PALETTE, described
from rfasym.core.errors import InputError
from rfasym.core.record import Record
from rfasym.plots import canvas
from rfasym.plots.canvas import MAX_LINES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_DASHES = ("-", "--", ":", "-.")
_MARKERS = "osD^v<>"


def draw_sweep(table: Record, ax: "Axes | None", names: Sequence[str]) -> "Axes":
    along, swept = swept_axis({name: table[name] for name in table.parameters})

    def lines(name: str) -> Array:
        return np.moveaxis(table[name], along, -1).reshape(-1, table.shape[along])

    x = lines(swept).astype(float)
    ax = canvas.axes_or_new(ax)
    varied = [name for name in table.parameters if name != swept and _marks_lines(lines(name))]
    drawn = []
    for name, spare_colour in zip(names, cycle(PALETTE)):
        y = lines(name).astype(float)
        if (declaration := described(name, table.command)) and declaration.drawn_above:
            y = y + lines(declaration.drawn_above).astype(float)
        for row in range(len(x)) if np.isfinite(y).any() else ():
            values = [f"{canvas.label_of(table, p)} = {_shown(lines(p)[row, 0])}" for p in varied]
            label = ", ".join([canvas.label_of(table, name), *values])
            style: dict[str, Any] = {
                "color": canvas.colour_of(name) or spare_colour,
                "label": label,
            }
            order = np.argsort(x[row])
            xs, ys = x[row][order], np.where(np.isfinite(y[row]), y[row], np.nan)[order]
            if f"{name}_stderr" in table:
                errors = lines(f"{name}_stderr")[row][order]
                marker = _MARKERS[row % len(_MARKERS)]
                ax.errorbar(xs, ys, errors, fmt=marker, markersize=3, capsize=2, **style)
            else:
                marker = ("", *_MARKERS)[row // len(_DASHES)]
                dashes = _DASHES[row % len(_DASHES)]
                ax.plot(xs, ys, dashes + marker, markevery=0.12, markersize=4, **style)
            if f"{name}_median" in table and (no_mean := np.isnan(ys)).any():
                medians = lines(f"{name}_median")[row][order]
                ax.plot(
                    xs[no_mean],
                    medians[no_mean],
                    "x",
                    color=style["color"],
                    label=f"{label}, median",
                )
            if f"{name}_theory" in table:
                ax.plot(xs, lines(f"{name}_theory")[row][order], color=style["color"])
        drawn.append(y.ravel())
    ax.set(xlabel=canvas.label_of(table, swept), xscale=canvas.scale_for(x))
    ax.set_yscale(canvas.scale_for(np.concatenate(drawn)))
    if entries := len(ax.get_legend_handles_labels()[0]):
        beside: dict[str, Any] = (
            {"loc": "upper left", "bbox_to_anchor": (1, 1)} if entries > 10 else {}
        )
        ax.legend(fontsize="x-small" if beside else "small", ncols=1 + entries // 33, **beside)
    return ax


def swept_axis(parameters: Mapping[str, Array]) -> tuple[int, str]:
    """The longest axis, and a parameter that changes along it. Refuses what can't be drawn."""
    shape = np.broadcast_shapes(*(column.shape for column in parameters.values()))
    for axis in sorted(range(len(shape)), key=lambda axis: -shape[axis]):
        for name in sorted(parameters, key=lambda name: name not in ("psi2", "n")):
            column = parameters[name]
            if isinstance(column.flat[0], str) or not _changes(column, axis):
                continue
            if (lines := column.size // shape[axis]) > MAX_LINES:
                raise InputError(f"{lines} lines a quantity, over {MAX_LINES}; use fewer ranges")
            return axis, name
    raise InputError("nothing is swept; give one parameter a range such as 1..100")


def _shown(value: Any) -> str:
    return canvas.literal(value) if isinstance(value, str) else f"{float(value):g}"


def _changes(column: Array, axis: int) -> bool:
    first = column.take([0], axis=axis)
    return bool(((column != first) & (column == column)).any())


def _marks_lines(values: Array) -> bool:
    """Whether a parameter is fixed along each line but differs between them."""
    return bool((values == values[:, :1]).all() and (values != values[:1]).any())
