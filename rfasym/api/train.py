"""`train`: a network feature map optimised against label noise."""

import numpy as np

from rfasym.activations.function import resolve
from rfasym.api.feature_maps import DEFAULT_P, Widths, parse_widths
from rfasym.api.table import Table
from rfasym.core.arguments import whole
from rfasym.core.errors import InputError
from rfasym.io.atomic import PathLike, check_writable
from rfasym.montecarlo.memory import require_floats
from rfasym.ridgeless.formulas import noise_bound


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
    function = resolve(activation)
    if function.tree is None:
        raise function.refusal("a callable can't be saved; give a name or a formula")
    check_writable(output)
    floats = 2 * (batch * n + 4 * max(sizes)) * sum(sizes)
    require_floats(floats, f"`batch={batch}`, `n={n}`", "lower `batch` or `widths`")
    try:
        from rfasym.ridgeless.training import optimise
    except ImportError as error:
        raise InputError(
            'train needs jax and optax; in the checkout run pip install ".[train]"'
        ) from error
    network, losses = optimise(function, sizes, n, steps, batch, seed)
    if not all(np.isfinite(array).all() for layer in network.layers for array in layer):
        raise function.refusal(
            "training diverged, and nothing was saved; try a smooth, bounded one"
        )
    settings = {"n": n, "p": p, "batch": batch, "seed": seed}
    network.save(output, settings | {"steps": steps})
    inputs = {**settings, "step": np.arange(1, steps + 1)}
    columns = {**inputs, "noise": losses, "noise_bound": noise_bound(np.array(n), np.array(p))}
    notes = (
        ["the mean is infinite this close to n = p, so training is erratic"]
        if abs(n - p) <= 1
        else []
    )
    return Table("train", columns, tuple(inputs), notes)
