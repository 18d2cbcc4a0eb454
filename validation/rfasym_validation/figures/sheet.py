"""What a figure's script is handed: axes to draw on, and Monte Carlo runs at the chosen effort."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import rfasym

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SYMBOLS = {name: rf"$\mathcal{{{name}}}$" for name in "UTRA"}


@dataclass
class Sheet:
    name: str
    ax: "Axes"
    folder: Path
    full: bool
    reps: int | None
    runner: dict[str, Any]
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    """(series, x, y, stderr) for everything drawn."""
    repetitions: set[int] = field(default_factory=set)
    remarks: list[str] = field(default_factory=list)

    def effort(self, key: str, default: int, papers: int) -> dict[str, Any]:
        """The runner's arguments. A full run keeps checkpoints, which figures share by `key`."""
        reps = self.reps or (papers if self.full else default)
        self.repetitions.add(reps)
        return (
            self.runner
            | {"reps": reps}
            | ({"checkpoint": self.kept(f"{key}.sqlite")} if self.full else {})
        )

    def kept(self, name: str) -> Path:
        folder = self.folder / f"checkpoints-seed-{self.runner['seed']}"
        folder.mkdir(exist_ok=True)
        return folder / name

    def _record(self, series: str, x: Any, y: Any, stderr: Any) -> None:
        self.rows += [(series, *map(float, row)) for row in np.broadcast(x, y, stderr)]

    def line(
        self, series: str, x: Any, y: Any, colour: str, label: str | None = None, style: str = "-"
    ) -> None:
        """Theory. Without a label it stays out of the legend."""
        self._record(series, x, y, np.nan)
        self.ax.plot(
            x,
            np.where(np.isfinite(y), y, np.nan),
            style,
            color=colour,
            label=label,
            linewidth=1.6 if style == "-" else 1.1,
        )

    def points(
        self,
        series: str,
        x: Any,
        y: Any,
        stderr: Any,
        colour: str,
        label: str | None = None,
        marker: str = "o",
    ) -> None:
        """Simulation, with one standard error."""
        self._record(series, x, y, stderr)
        size = 4 if np.size(x) < 40 else 2.2
        shown = np.where(np.isfinite(y), y, np.nan)
        self.ax.errorbar(
            x, shown, stderr, fmt=marker, color=colour, label=label, markersize=size, elinewidth=0.7
        )

    def plot(
        self, theory: rfasym.Table, x: str, suffix: str = "", points: rfasym.Table | None = None
    ) -> None:
        """U, T and R as the library draws them. The numbers leave out a mean of only some T."""
        theory.plot(self.ax, [name + suffix for name in "UTR"], x=x, points=points)
        for name in "UTR":
            self._record(name, theory[x], theory[name + suffix], np.nan)
        if points is not None:
            for name in "UTR":
                means = np.where((points.infeasible == 0) | (name != "T"), points[name], np.nan)
                self._record(f"{name} simulated", points[x], means, points[f"{name}_stderr"])

    def quantity(self, name: str, x: Any, y: Any, suffix: str = "") -> None:
        self.line(name, x, y, rfasym.COLOURS[name], SYMBOLS[name] + suffix)

    def law(self, series: str, laws: rfasym.Table, name: str, psi: Any, colour: str) -> None:
        """The exact leading term, dashed, with its exponent written at the far end."""
        constant, exponent = (
            laws[column][laws.quantity == name].item() for column in ("constant", "exponent")
        )
        values = constant * psi**exponent
        self.line(f"{series} law", psi, values, colour, style="--")
        where = rf"$\psi_{laws.versus.flat[0][-1]}^{{{exponent:g}}}$"
        self.ax.annotate(
            where,
            (psi[-1], values[-1]),
            (3, 0),
            textcoords="offset points",
            va="center",
            fontsize="small",
        )
        self.ax.margins(x=0.09)
