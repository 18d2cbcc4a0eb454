"""What every plot shares: colours, labels, scales and saving."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rfasym.core.arrays import Array
from rfasym.core.columns import described
from rfasym.core.errors import InputError, quoted
from rfasym.core.parameters import PARAMETERS, declared
from rfasym.core.record import Record
from rfasym.io.atomic import PathLike, check_writable, replacing
from rfasym.io.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_LINES = 24


def colour_of(column: str) -> str | None:
    """The colour that a quantity keeps everywhere; `T_excess` and `norm_T` have T's."""
    return declaration.colour if (declaration := described(column)) else None


def literal(text: str) -> str:
    """Users' text, which matplotlib must not typeset, nor hide for a leading underscore."""
    return (" " if text.startswith("_") else "") + printable(text).replace("$", r"\$")


def label_of(table: Record, name: str) -> str:
    is_argument = name in table.parameters and name in PARAMETERS
    declaration = declared(name, table.command) if is_argument else described(name, table.command)
    return (declaration and declaration.label) or literal(name)


def scale_for(values: Array) -> str:
    """Logarithmic for positive values that span more than a factor of 15."""
    finite = values[np.isfinite(values)]
    return (
        "log" if len(finite) and finite.min() > 0 and finite.max() > 15 * finite.min() else "linear"
    )


def axes_or_new(ax: "Axes | None") -> "Axes":
    if ax is not None:
        if not hasattr(ax, "errorbar"):
            raise InputError(
                "`ax` is no matplotlib Axes; to save, call plot().figure.savefig(path)"
            )
        return ax
    from matplotlib import pyplot

    return pyplot.subplots(layout="constrained")[1]


def new_figure(width: float = 6.4, height: float = 4.8) -> "Figure":
    """A figure for a file, which needs no backend and no display."""
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def check_picture_path(path: PathLike) -> None:
    if Path(path).suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(f"the picture {quoted(path, 200)}: end the name in .png, .pdf or .svg")
    check_writable(path)


def save_figure(figure: "Figure", path: PathLike) -> None:
    check_picture_path(path)
    with replacing(path) as file:
        figure.savefig(file, format=Path(path).suffix[1:].lower(), dpi=150)
