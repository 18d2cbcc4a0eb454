"""`noise`: the excess risk that label noise causes in ridgeless regression, and its lower bound."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rfasym.activations.function import Spec
from rfasym.api.feature_maps import ChosenMap, Features, Widths, choose_map
from rfasym.api.sampling import MAX_ROWS, distinct_sizes, plan_of, sizes_setting
from rfasym.api.table import Table
from rfasym.core import status
from rfasym.core.arrays import Array, FloatArray
from rfasym.core.errors import InputError
from rfasym.core.grid import Numbers, make_grid
from rfasym.core.status import Status
from rfasym.io.atomic import PathLike
from rfasym.montecarlo.runner import Plan, fingerprint, run
from rfasym.ridgeless import formulas
from rfasym.ridgeless.estimator import Estimator
from rfasym.ridgeless.inputs import Inputs
from rfasym.ridgeless.maps import Coordinates
from rfasym.ridgeless.summaries import Summary, rank_columns, rank_verdict


def noise(
    features: Features,
    *,
    n: Numbers | None = None,
    p: Numbers | None = None,
    tau2: Numbers = 1.0,
    d: int | None = None,
    activation: Spec | None = None,
    widths: Widths | None = None,
    bias: bool | None = None,
    scale: float | None = None,
    degree: int | None = None,
    offset: float | None = None,
    inputs: ArrayLike | Callable[[np.random.Generator, int], Any] | None = None,
    whiten: bool = False,
    check_rank: bool = False,
    reps: int = 1000,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    checkpoint: PathLike | None = None,
) -> Table:
    """τ²·E tr((Z⁺)ᵀΣZ⁺) beside its lower bound (Holzmüller, 2021), for any feature map.

    Columns: `noise_bound`; `exact`, where a formula exists; the estimate `noise`, with
    `noise_stderr` and `noise_median`; and `deficient`, the number of rank-deficient draws.
    Defaults are those of the paper's Appendix C. The last four arguments are `simulate`'s.

    Args:
        features: "gaussian", "sphere", "onehot", "network", "ntk", "fourier-bias",
            "fourier-sincos" or "polynomial"; a file from `train`; or a callable from rows of
            inputs to rows of features, which is a random map if it takes an argument `rng`.
        n: The number of samples. With `check_rank` it defaults to 3p.
        p: The number of features. Default 30, or what the map's settings imply.
        tau2: The variance of the label noise.
        d: The input dimension.
        activation: Of "network" and "ntk". Default "tanh". It is not centred.
        widths: The hidden layers of "network" (default 256, 256) or of "ntk" (6).
        bias: Give "network" standard normal biases.
        scale: The standard deviation of the Fourier frequencies. Default 1.
        degree: m in the kernel (⟨x,x′⟩ + c)^m. Default 4.
        offset: c in that kernel, which may be 0. Default 1.
        inputs: A sampler `(rng, count) -> rows`, or an array of rows, of which those not drawn
            for training estimate Σ. Default standard Gaussian.
        whiten: Regress on Σ^(−1/2)z, as in Figure C.2.
        check_rank: Add Proposition 9's numerical test: `frk_share` and `cov_share`, the shares of
            draws in which (FRK) and (COV) hold; `inverse_condition`; and Remark 7's `effective_p`
            with its `effective_bound`.
        reps: The number of draws. 0 gives the formulas alone.
    """
    plan = plan_of("noise", reps, seed, jobs, scheduler, checkpoint)
    if check_rank and plan.reps == 0:
        raise InputError("`check_rank` needs draws, and `reps=0` makes none; raise `reps`")
    source = None if inputs is None else Inputs.given(inputs)
    chosen = choose_map(
        features,
        source,
        d=d,
        activation=activation,
        widths=widths,
        bias=bias,
        scale=scale,
        degree=degree,
        offset=offset,
    )
    if n is None and not check_rank:
        raise InputError("`n` is missing; give a number of samples or a range such as 1..256")
    grid = make_grid(
        {"tau2": tau2, "p": chosen.default_p() if p is None else p, "n": n}, limit=MAX_ROWS
    )
    samples, width, variance = grid.get("n", 3 * grid["p"]), grid["p"], grid["tau2"]
    source = source or Inputs(chosen.d or int(width.max()))
    counts, row_of = distinct_sizes(width, samples)
    for size in counts:
        chosen.family.check(source.d, size)

    columns: dict[str, Any] = {"n": samples, "p": width, "features": chosen.name, **chosen.columns}
    columns |= {"tau2": variance, "whiten": int(whiten), "reps": plan.reps, "seed": plan.seed}
    parameters = tuple(columns)
    has_formula = isinstance(chosen.family, Coordinates) and source.is_gaussian
    exact = (
        formulas.EXACT[chosen.name](samples, width) if has_formula else np.full(width.shape, np.nan)
    )
    values = {"noise_bound": formulas.noise_bound(samples, width), "exact": exact}
    conditions = {
        Status.infinite_mean: np.isinf(exact),
        Status.below_bound: exact < values["noise_bound"] * (1 - 1e-12),
    }
    extra: dict[str, Array] = {}
    if plan.reps == 0:
        conditions[Status.no_formula] = np.isnan(exact)
    else:
        task = Estimator(chosen.family, source, counts, whiten, check_rank)
        draws = _draw(task, plan, chosen)
        summary = Summary.of(draws[:, : task.traces], row_of)
        infinite, heavy = summary.tails(samples, width, exact, continuous=source.rows is None)
        values["noise"] = np.where(infinite, exact, summary.mean)
        values["noise_stderr"] = np.where(infinite, np.nan, summary.stderr)
        values["noise_median"], extra["deficient"] = summary.median, summary.deficient
        conditions |= {Status.infinite_mean: infinite, Status.heavy_tail: heavy}
        conditions |= {
            Status.rank_deficient: summary.deficient > 0,
            Status.one_draw: np.asarray(reps == 1),
        }
        if check_rank:
            extra |= rank_columns(draws[:, task.traces :], np.array(list(counts)), width)
            values["effective_bound"] = formulas.noise_bound(samples, extra["effective_p"])
    columns |= {
        name: np.where(variance == 0, 0, column) * variance for name, column in values.items()
    }
    conditions[Status.infinite_mean] = conditions[Status.infinite_mean] & (variance > 0)
    columns |= extra | {"status": status.labels(status.codes(conditions))}
    return Table("noise", columns, parameters, [rank_verdict(extra)] if check_rank else [])


def _draw(task: Estimator, plan: Plan, chosen: ChosenMap) -> FloatArray:
    rows = task.inputs.rows
    if rows is not None and task.training_rows >= len(rows):
        raise InputError(
            f"`n` {task.training_rows}: of {len(rows)} rows none is left for Σ; lower it"
        )
    task.require_memory(plan.local_workers)
    settings = {"command": "noise", **chosen.settings, "sizes": sizes_setting(task.counts)}
    settings |= {"whiten": task.whiten, "check_rank": task.check_rank}
    settings["inputs"] = task.inputs.is_gaussian if rows is None else fingerprint(rows)
    return run(task, task.width, plan, settings)
