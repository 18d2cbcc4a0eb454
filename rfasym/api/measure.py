"""`measure`: the papers' quantities on a user's own data."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rfasym.activations.function import Spec
from rfasym.api.datasets import load_pair
from rfasym.api.feature_maps import Features, Widths, choose_map
from rfasym.api.sampling import MAX_ROWS, distinct_sizes, plan_of, sizes_setting
from rfasym.api.table import Table
from rfasym.core import status
from rfasym.core.arguments import name_list, or_default
from rfasym.core.errors import InputError
from rfasym.core.grid import Numbers, make_grid
from rfasym.core.status import Status
from rfasym.empirical.cleaning import check_scales, clean, standardised
from rfasym.empirical.measurement import Measurement
from rfasym.io.atomic import PathLike
from rfasym.montecarlo.runner import fingerprint, run
from rfasym.montecarlo.statistics import mean_and_stderr
from rfasym.ridgeless.formulas import noise_bound
from rfasym.ridgeless.inputs import Inputs
from rfasym.ridgeless.maps import Coordinates

_LARGE_SHIFT = 0.1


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
    training, testing, names = load_pair(train, test, label, name_list(drop), decimal)
    if features is None:
        check_scales(training, names, centre)
        if any(option is not None for option in (activation, widths, bias, scale, degree, offset)):
            raise InputError("a feature map's options need the map; add `features`, as in network")
    training, testing, notes = clean(training, testing, features is None and not centre)
    d, rows = training.x.shape[1], len(training.y)
    chosen = choose_map(
        "gaussian" if features is None else features,
        Inputs(d, rows=training.x),
        activation=activation,
        widths=widths,
        bias=bias,
        scale=scale,
        degree=degree,
        offset=offset,
    )
    as_given = isinstance(chosen.family, Coordinates)
    if not as_given:
        training, testing = standardised(training, testing)
        notes.append("the columns are standardised before the feature map")
    sizes = {"n": rows if n is None else n, "p": chosen.default_p() if p is None else p}
    grid = make_grid(sizes | {"alpha": alpha}, limit=MAX_ROWS)
    if grid["n"].max() > rows:
        raise InputError(
            f"`n` {grid['n'].max()}: there are only {rows} complete training rows; lower it"
        )
    counts, size_of_row = distinct_sizes(grid["p"], grid["n"])
    for size in counts:
        chosen.family.check(d, size)
    is_random = not as_given or grid["n"].min() < rows
    plan = plan_of(
        "measure",
        1 if reps is None and not is_random else or_default("reps", reps, "measure"),
        seed,
        jobs,
        scheduler,
        checkpoint,
    )
    alphas, alpha_of_row = (
        (None, 0) if alpha is None else np.unique(grid["alpha"], return_inverse=True)
    )

    task = Measurement(chosen.family, training, testing, counts, alphas, centre)
    task.require_memory(plan.local_workers)
    settings = {
        "command": "measure",
        **chosen.settings,
        "centre": centre,
        "sizes": sizes_setting(counts),
    }
    settings |= {
        "data": [fingerprint(part) for part in (*training, *testing)],
        "alpha": None if alphas is None else alphas.tolist(),
    }
    draws = run(task, math.prod(task.shape), plan, settings).reshape(plan.reps, *task.shape)
    samples = dict(
        zip(task.quantities, np.moveaxis(draws[:, size_of_row, alpha_of_row], -1, 0), strict=True)
    )

    deficient = samples.pop("rank_deficient").any(axis=0)
    columns: dict[str, Any] = {**grid, "features": "columns" if features is None else chosen.name}
    columns |= {**chosen.columns, "centre": int(centre), "reps": plan.reps, "seed": plan.seed}
    parameters = tuple(columns)
    for name, values in samples.items():
        columns[name], stderr = mean_and_stderr(values)
        stderr = stderr if is_random else 0 * columns[name]
        columns |= {} if name.endswith("_halved") else {f"{name}_stderr": stderr}
    columns["noise_bound"] = noise_bound(grid["n"], grid["p"])
    conditions = {
        Status.rank_deficient: deficient,
        Status.heavy_tail: (abs(grid["n"] - grid["p"]) <= 3) & ~deficient & is_random,
        Status.one_draw: np.asarray(is_random and plan.reps == 1),
    }
    if centre:
        notes.append("features and labels are centred on the test set's means")
    if alpha is not None:
        columns["infeasible"] = missing = np.isnan(samples["T"]).sum(axis=0)
        fits = columns["train_error"] == 0
        moved = [
            abs(columns[f"{name}_halved"] - columns[name]) > _LARGE_SHIFT * abs(columns[name])
            for name in "UT"
        ]
        conditions |= {
            Status.no_interpolator: (missing == plan.reps) & ~fits,
            Status.ball_too_small: (missing == plan.reps) & fits,
            Status.some_infeasible: (missing > 0) & (missing < plan.reps),
            Status.small_test_set: moved[0] | moved[1],
        }
        notes.append("U and T are exact suprema over the test set, not over the population")
    columns["status"] = status.labels(status.codes(conditions))
    return Table("measure", columns, parameters, notes, samples=samples)
