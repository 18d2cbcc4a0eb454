"""`simulate`: U, T, A and R of the exact problem at finite d."""

from collections.abc import Mapping
from typing import Any

from rfasym.activations.function import Spec, resolve
from rfasym.api.curve import curve
from rfasym.api.lagrangian import lagrangian
from rfasym.api.table import Table, as_table
from rfasym.core.arguments import ball_arguments, require, signal_argument
from rfasym.core.arrays import Array
from rfasym.core.errors import InputError
from rfasym.core.grid import Numbers, make_grid
from rfasym.core.parameters import declared
from rfasym.finite.answers import Questions
from rfasym.finite.on_sphere import Sphere, simulate_sphere
from rfasym.io.atomic import PathLike
from rfasym.montecarlo.settings import MAX_ROWS, plan_of


def simulate(
    *,
    d: Numbers,
    N: Numbers,
    n: Numbers,
    tau2: Numbers = 0.0,
    signal: Numbers | None = None,
    target: Spec | None = None,
    activation: Spec = "relu",
    centre: bool = True,
    ridge: Numbers = 0.0,
    max_train_error: Numbers = 0.0,
    alpha: Numbers | None = None,
    ball: Numbers | None = None,
    lam: Numbers | None = None,
    details: bool = False,
    compare: bool = False,
    reps: int = 20,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    checkpoint: PathLike | None = None,
) -> Table:
    """Means of A, R, T and U, each with `_stderr`, over random instances on the sphere.

    The population risk is exact, and U and T are global maxima. `samples["U"]` holds each
    repetition's values along its first axis. `infeasible` counts the repetitions in which T does
    not exist; T averages the others. Arguments not listed here are `curve`'s.

    Args:
        d: The input dimension.
        N: The number of features.
        n: The number of samples.
        centre: Subtract μ₀ from the activation. Without it U grows like √d.
        alpha: The ball is alpha times each instance's own A. Default 1.5.
        lam: Add the Lagrangians (20) and (21) at this multiplier, their norms and their edges.
        details: Add `train_error`, `variance` and `R_best`.
        compare: Add each quantity's `_theory`, and its `_gap` from it in standard errors. The
            theory needs n ≪ d²/2; other rows have the status `beyond_limit`.
        reps: The number of instances.
        seed: An instance depends only on the seed, its index and its size.
        jobs: Local worker processes.
        scheduler: The address of a Dask scheduler, in place of `jobs`.
        checkpoint: A file that keeps finished repetitions, to resume or extend the run.
    """
    plan = plan_of("simulate", reps, seed, jobs, scheduler, checkpoint)
    numbers = {"d": d, "N": N, "n": n, "tau2": tau2, **signal_argument(signal, target)}
    numbers["ridge"] = ridge
    numbers["max_train_error"] = error = declared("max_train_error").numbers(max_train_error)
    require(d=d, N=N, n=n, tau2=tau2, ridge=ridge)
    grid = make_grid(numbers | ball_arguments(alpha, ball) | {"lam": lam}, limit=MAX_ROWS)
    asked = Questions(
        ridge=grid["ridge"],
        ball=grid["alpha" if ball is None else "ball"],
        ball_is_relative=ball is None,
        max_train_error=None if error is None else grid["max_train_error"],
        lam=None if lam is None else grid["lam"],
        details=details,
    )
    model = Sphere(
        resolve(activation), None if target is None else resolve(target, "target"), centre
    )
    theories = _theories(grid, asked, activation, target) if compare else []
    return as_table(simulate_sphere(model, grid, asked, plan, theories))


def _theories(
    grid: Mapping[str, Array], asked: Questions, activation: Spec, target: Spec | None
) -> list[Table]:
    model: dict[str, Any] = {"psi1": grid["N"] / grid["d"], "psi2": grid["n"] / grid["d"]}
    model |= {"tau2": grid["tau2"], "activation": activation}
    model |= {"signal": grid["signal"]} if target is None else {"target": target}
    fit: dict[str, Any] = {"alpha" if asked.ball_is_relative else "ball": asked.ball}
    fit["max_train_error"] = "fit" if asked.max_train_error is None else asked.max_train_error
    tables = [curve(**model, **fit, ridge=asked.ridge, details=asked.details)]
    if asked.lam is not None and target is not None:
        raise InputError("`compare` has no Lagrangians for `target`; drop `lam` or `compare`")
    return tables if asked.lam is None else [*tables, lagrangian(asked.lam, **model)]
