"""`noise`: the excess risk that label noise causes in ridgeless regression, and its lower bound."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rfasym.activations.function import Spec
from rfasym.api.table import Table, as_table
from rfasym.core.arguments import require
from rfasym.core.grid import Numbers, make_grid
from rfasym.io.atomic import PathLike
from rfasym.montecarlo.settings import MAX_ROWS, plan_of
from rfasym.ridgeless.choice import Features, Widths, choose_map
from rfasym.ridgeless.inputs import Inputs
from rfasym.ridgeless.noise import noise_record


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
    require(tau2=tau2, **({} if check_rank else {"n": n}))
    sizes = {"p": chosen.default_p() if p is None else p, "n": n}
    grid = make_grid({"tau2": tau2, **sizes}, limit=MAX_ROWS)
    numbers = 3 * grid["p"] if n is None else grid["n"], grid["p"], grid["tau2"]
    return as_table(
        noise_record(chosen, source, *numbers, plan, whiten=whiten, check_rank=check_rank)
    )
