"""The table of `measure`: its repetitions, their means and the statuses."""

import math
from typing import Any

import numpy as np

from rfasym.core import status
from rfasym.core.arguments import without_effect
from rfasym.core.arrays import Array
from rfasym.core.errors import InputError
from rfasym.core.record import Record
from rfasym.core.status import Status
from rfasym.empirical.datasets import Prepared
from rfasym.empirical.measurement import Measurement
from rfasym.finite.summary import statuses_of_T
from rfasym.montecarlo.runner import Plan, fingerprint, run
from rfasym.montecarlo.settings import distinct_sizes, sizes_setting
from rfasym.montecarlo.statistics import heavy_by_size, mean_and_stderr
from rfasym.ridgeless.formulas import noise_bound

_LARGE_SHIFT = 0.1


def measure_record(data: Prepared, n: Array, p: Array, alpha: Array | None, plan: Plan) -> Record:
    samples, is_random = _samples(data, n, p, alpha, plan), data.is_random(n)
    deficient = np.asarray(samples.pop("rank_deficient").any(axis=0))
    inputs: dict[str, Any] = {"n": n, "p": p} | ({} if alpha is None else {"alpha": alpha})
    inputs |= {"features": data.name, **data.chosen.columns}
    inputs |= {"centre": int(data.centre), "reps": plan.reps, "seed": plan.seed}
    columns, notes = dict(inputs), list(data.notes)
    for name, values in samples.items():
        columns[name], stderr = mean_and_stderr(values)
        stderr = stderr if is_random else 0 * columns[name]
        columns |= {} if name.endswith("_halved") else {f"{name}_stderr": stderr}
    columns["noise_bound"] = noise_bound(n, p)
    codes = status.codes(
        {
            Status.rank_deficient: deficient,
            Status.heavy_tail: heavy_by_size(n, p, deficient) & is_random,
            Status.one_draw: is_random and plan.reps == 1,
        }
    )
    if alpha is not None:
        missing = np.isnan(samples["T"])
        columns["infeasible"] = missing.sum(axis=0)
        moved = [
            abs(columns[f"{name}_halved"] - columns[name]) > _LARGE_SHIFT * abs(columns[name])
            for name in "UT"
        ]
        codes |= statuses_of_T(missing, columns["train_error"] == 0)
        codes |= status.codes({Status.small_test_set: moved[0] | moved[1]})
        notes.append("U and T are exact suprema over the test set, not over the population")
    elif not is_random:
        notes += without_effect("where nothing is random", seed=plan.seed)
        notes += ["`reps` has no effect where nothing is random"] * (plan.reps > 1)
    columns["status"] = status.labels(codes)
    return Record("measure", columns, tuple(inputs), notes, samples=samples)


def _samples(
    data: Prepared, n: Array, p: Array, alpha: Array | None, plan: Plan
) -> dict[str, Array]:
    """Each quantity of `Measurement`, with the repetitions along its first axis."""
    rows, d = data.train.x.shape
    if n.max() > rows:
        raise InputError(f"`n` {n.max()}: there are only {rows} complete training rows; lower it")
    counts, size_of_row = distinct_sizes(p, n)
    for size in counts:
        data.chosen.family.check(d, size)
    alphas, alpha_of_row = (None, 0) if alpha is None else np.unique(alpha, return_inverse=True)
    task = Measurement(data.chosen.family, data.train, data.test, counts, alphas, data.centre)
    task.require_memory(plan.local_workers)
    settings = {
        "command": "measure",
        **data.chosen.settings,
        "centre": data.centre,
        "sizes": sizes_setting(counts),
        "data": [fingerprint(part) for part in (*data.train, *data.test)],
        "alpha": None if alphas is None else alphas.tolist(),
    }
    draws = run(task, math.prod(task.shape), plan, settings).reshape(plan.reps, *task.shape)
    by_quantity = np.moveaxis(draws[:, size_of_row, alpha_of_row], -1, 0)
    return dict(zip(task.quantities, by_quantity, strict=True))
