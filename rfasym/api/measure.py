"""`measure`: the papers' quantities on a user's own data."""

from collections.abc import Sequence
from typing import Any

from rfasym.activations.function import Spec
from rfasym.api.table import Table, as_table
from rfasym.core.arguments import name_list, or_default
from rfasym.core.grid import Numbers, make_grid
from rfasym.empirical.datasets import load_pair, prepare
from rfasym.empirical.study import measure_record
from rfasym.io.atomic import PathLike
from rfasym.montecarlo.settings import MAX_ROWS, plan_of
from rfasym.ridgeless.choice import Features, Widths


def measure(
    train: Any,
    test: Any,
    *,
    label: str | None = None,
    drop: str | Sequence[str] = (),
    features: Features | None = None,
    n: Numbers | None = None,
    p: Numbers | None = None,
    alpha: Numbers | None = None,
    centre: bool = True,
    activation: Spec | None = None,
    widths: Widths | None = None,
    bias: bool | None = None,
    scale: float | None = None,
    degree: int | None = None,
    offset: float | None = None,
    decimal: str | None = None,
    reps: int | None = None,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    checkpoint: PathLike | None = None,
) -> Table:
    """The minimum-norm fit's norm `A` and test risk `R`, and its `noise` sensitivity, on real data.

    `noise` is tr((Z⁺)ᵀΣZ⁺) with Σ from the test set, beside Holzmüller's `noise_bound` on its
    mean. Standard errors cover the choice of rows and features, not the data itself. The feature
    map's options, and the last four arguments, are those of `noise`.

    Args:
        train: A CSV or TSV file, a DataFrame, or a pair (X, y).
        test: Likewise. It stands for the population.
        label: The tables' column to predict. Every other named column is a feature.
        drop: Columns to leave out.
        features: A map of `noise`, applied to standardised columns. Default: the columns as given.
        n: The number of training rows, drawn at random. Default all.
        p: The number of features. A is ‖a‖² for the columns as given, and (p/d)‖a‖² for a map.
        alpha: Add `U` and `T`, the exact suprema over the test set in a ball of alpha times A, and
            `U_halved` and `T_halved`, their means over the two halves of the test set.
        centre: Subtract the test set's mean from the features and the labels.
        decimal: As in `fit`.
        reps: Draws of the rows and the map. Default 10, or 1 if nothing is random.
    """
    pair = load_pair(train, test, label, name_list(drop), decimal)
    options = {"activation": activation, "widths": widths, "bias": bias, "scale": scale}
    data = prepare(pair, features, centre, **options, degree=degree, offset=offset)
    sizes = {
        "n": len(data.train.y) if n is None else n,
        "p": data.chosen.default_p() if p is None else p,
    }
    grid = make_grid(sizes | {"alpha": alpha}, limit=MAX_ROWS)
    reps = 1 if reps is None and not data.is_random(grid["n"]) else reps
    plan = plan_of(
        "measure", or_default("reps", reps, "measure"), seed, jobs, scheduler, checkpoint
    )
    alphas = None if alpha is None else grid["alpha"]
    return as_table(measure_record(data, grid["n"], grid["p"], alphas, plan))
