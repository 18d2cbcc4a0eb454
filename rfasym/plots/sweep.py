"""A table drawn against its swept parameter."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from rfasym.core.arrays import Array
from rfasym.core.errors import InputError
from rfasym.core.table import Table
from rfasym.plots import canvas

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MAX_LINES = 24

_MAIN_COLUMNS = (
    *("U", "T", "R", "R_best", "A", "noise", "exact", "noise_bound"),
    *("lagrangian_U", "lagrangian_T", "m1_im", "m2_im"),
)
_DASHES = ("-", "--", ":", "-.")
_MARKERS = "osD^v<>"


def draw(table: Table, ax: "Axes | None", columns: Sequence[str] | None) -> "Axes":
    if ax is not None and not hasattr(ax, "errorbar"):
        raise InputError("ax must be a matplotlib Axes; to save, call plot().figure.savefig(path)")
    if table.command == "fit":
        from rfasym.plots.fit_plot import draw_fit

        return draw_fit(table, ax or canvas.new_axes())
    names = list(columns or [name for name in _MAIN_COLUMNS if name in table])
    if table.command == "measure" and not columns:
        names.remove("A")  # On real data the norm is in other units than the risks.
    if not names:
        raise InputError(f"a table from {table.command} has nothing to draw")
    along, swept = swept_axis({name: table[name] for name in table.parameters})

    def lines(name: str) -> Array:
        return np.moveaxis(table[name], along, -1).reshape(-1, table.shape[along])

    x = lines(swept).astype(float)
    ax = ax or canvas.new_axes()
    varied = [name for name in table.parameters if name != swept and _marks_lines(lines(name))]
    drawn = []
    for name, spare_colour in zip(names, cycle(canvas.PALETTE)):
        y = lines(name).astype(float)
        if table.command == "curve" and name == "noise_bound":
            y = y + lines("tau2").astype(float)
        for row in range(len(x)) if np.isfinite(y).any() else ():
            values = [f"{canvas.label_of(p)} = {float(lines(p)[row, 0]):g}" for p in varied]
            label = ", ".join([_legend_name(table, name), *values])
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
    ax.set(xlabel=canvas.label_of(swept), xscale=canvas.scale_for(x))
    ax.set_yscale(canvas.scale_for(np.concatenate(drawn)))
    if entries := len(ax.get_legend_handles_labels()[0]):
        beside: dict[str, Any] = (
            {"loc": "upper left", "bbox_to_anchor": (1, 1)} if entries > 10 else {}
        )
        ax.legend(fontsize="x-small" if beside else "small", ncols=1 + entries // 33, **beside)
    return ax


def _legend_name(table: Table, name: str) -> str:
    on_risk_scale = table.command == "curve" and name == "noise_bound"
    return r"$\tau^2$ + noise_bound" if on_risk_scale else canvas.label_of(name)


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


def _changes(column: Array, axis: int) -> bool:
    first = column.take([0], axis=axis)
    return bool(((column != first) & (column == column)).any())


def _marks_lines(values: Array) -> bool:
    """Whether a parameter is fixed along each line but differs between them."""
    return bool((values == values[:, :1]).all() and (values != values[:1]).any())
