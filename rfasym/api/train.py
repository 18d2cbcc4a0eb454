"""`train`: a network feature map optimised against label noise."""

from __future__ import annotations

from rfasym.activations.function import resolve
from rfasym.api.table import Table, as_table
from rfasym.core.arguments import whole
from rfasym.io.atomic import PathLike
from rfasym.ridgeless.choice import DEFAULT_P, Widths, parse_widths
from rfasym.ridgeless.train import train_record


def train(
    output: PathLike,
    *,
    n: int,
    p: int = DEFAULT_P,
    d: int | None = None,
    widths: Widths = (256, 256),
    activation: str = "tanh",
    steps: int = 1000,
    batch: int = 1024,
    seed: int = 0,
) -> Table:
    """Minimise the noise error at `n` samples over a network's weights, and save the map.

    The defaults are those of Holzmüller's Figure 1, with d = p. `noise(output, ...)` reads the
    file. The table has the batch's mean `noise` before each `step`. Needs the `train` extra.
    """
    n, p, steps = whole("n", n, "train"), whole("p", p, "train"), whole("steps", steps)
    batch, seed = whole("batch", batch), whole("seed", seed)
    sizes = [p if d is None else whole("d", d, "train"), *parse_widths(widths), p]
    return as_table(train_record(output, resolve(activation), sizes, n, steps, batch, seed))
