"""`simulate`: U, T, A and R of the exact problem at finite d."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from rfasym.activations.function import Spec, resolve
from rfasym.activations.hermite import coefficients, nonlinear_coefficients
from rfasym.activations.notes import activation_notes
from rfasym.api.curve import curve
from rfasym.api.lagrangian import lagrangian
from rfasym.api.sampling import MAX_ROWS, function_setting, grid_settings, plan_of
from rfasym.api.table import Table
from rfasym.core import status
from rfasym.core.arguments import ball_arguments, signal_argument
from rfasym.core.arrays import Array
from rfasym.core.errors import InputError
from rfasym.core.grid import Numbers, make_grid
from rfasym.core.parameters import PARAMETERS
from rfasym.core.status import Status
from rfasym.finite.instance import FLAGS, Population, Simulation, require_memory
from rfasym.io.atomic import PathLike
from rfasym.montecarlo.runner import run
from rfasym.montecarlo.statistics import mean_and_stderr

_FREE_OF_THE_FITS_RISK = {"A", "U", "train_error", "lagrangian_U", "norm_U", "edge_U"}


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
        compare: Add each quantity's `_theory`, and its `_gap` from it in standard errors.
        reps: The number of instances.
        seed: An instance depends only on the seed, its index and its size.
        jobs: Local worker processes.
        scheduler: The address of a Dask scheduler, in place of `jobs`.
        checkpoint: A file that keeps finished repetitions, to resume or extend the run.
    """
    plan = plan_of("simulate", reps, seed, jobs, scheduler, checkpoint)
    numbers = {
        "d": d,
        "N": N,
        "n": n,
        "tau2": tau2,
        **signal_argument(signal, target),
        "ridge": ridge,
    }
    numbers["max_train_error"] = PARAMETERS["max_train_error"].numbers(max_train_error)
    grid = make_grid(numbers | ball_arguments(alpha, ball) | {"lam": lam}, limit=MAX_ROWS)
    rows: dict[str, Array] = {"signal": np.ones(grid["d"].size)} | {
        name: column.ravel() for name, column in grid.items()
    }
    for size in set(zip(*(rows[name].tolist() for name in "dNn"), strict=True)):
        require_memory(size[0], size[1], size[2], plan.local_workers)

    features, labels = resolve(activation), resolve("x" if target is None else target, "target")
    found = nonlinear_coefficients(features) if compare else coefficients(features)
    label_found = coefficients(labels)
    theory = _theory(grid, activation, target, details) if compare else {}
    shifts = (found.mu0 if centre else 0.0, label_found.mu0)
    populations = {
        size: Population(size, features, shifts[0], labels, shifts[1])
        for size in set(rows["d"].tolist())
    }
    task = Simulation(populations, rows, details)
    settings = {"command": "simulate", "centre": centre, "details": details, **grid_settings(grid)}
    settings |= {"activation": function_setting(found), "target": function_setting(label_found)}
    draws = run(task, len(task.quantities) * grid["d"].size, plan, settings)
    by_quantity = np.moveaxis(draws.reshape(plan.reps, -1, *grid["d"].shape), 1, 0)
    samples = dict(zip(task.quantities, by_quantity, strict=True))
    flags = {name: samples.pop(name).any(axis=0) for name in FLAGS}

    columns: dict[str, Any] = {**grid, "activation": features.name}
    columns |= {} if target is None else {"target": labels.name}
    columns |= {"centre": int(centre), "reps": plan.reps, "seed": plan.seed}
    parameters = tuple(columns)
    infeasible, codes = np.isnan(samples["T"]).sum(axis=0), _codes(grid, samples, flags, theory)
    for name in samples.keys() - _FREE_OF_THE_FITS_RISK:
        samples[name] = np.where(flags["ill_conditioned"], np.nan, samples[name])
    columns |= _summaries(samples, theory) | {
        "infeasible": infeasible,
        "status": status.labels(codes),
    }
    notes = activation_notes(features, found) if centre else ["μ₀ is kept, so U grows like √d"]
    notes += activation_notes(labels, label_found)
    if compare:
        notes += [f"in the theory, {why}" for why in status.explain(theory["status"].flat)]
        notes += [] if centre else ["the theory is that of the centred activation"]
        notes.append("finite d is biased, by about 1/d, so gaps of many standard errors are normal")
    return Table("simulate", columns, parameters, notes, samples=samples)


def _theory(
    grid: Mapping[str, Array], activation: Spec, target: Spec | None, details: bool
) -> dict[str, Array]:
    shared: dict[str, Any] = {name: grid[name] for name in ("tau2", "signal") if name in grid}
    shared |= {
        "psi1": grid["N"] / grid["d"],
        "psi2": grid["n"] / grid["d"],
        "activation": activation,
    }
    own: dict[str, Any] = {name: grid[name] for name in ("ridge", "alpha", "ball") if name in grid}
    own["max_train_error"] = grid.get("max_train_error", "fit")
    tables = [curve(**shared, **own, target=target, details=details)]
    if "lam" in grid:
        if target is not None:
            raise InputError("`compare` has no Lagrangians for `target`; drop `lam` or `compare`")
        tables.append(lagrangian(grid["lam"], **shared))
    return {name: table[name] for table in reversed(tables) for name in table}


def _uncounted_gaps(samples: Mapping[str, Array], name: str) -> Array:
    counted = np.isnan(samples["T"]) if name in ("T", "R_best") else False
    return np.asarray((np.isnan(samples[name]) != counted).any(axis=0))


def _summaries(samples: Mapping[str, Array], theory: Mapping[str, Array]) -> dict[str, Array]:
    columns: dict[str, Array] = {}
    for name, draws in samples.items():
        mean, stderr = mean_and_stderr(draws)
        # Only T's gaps are counted, so any other gap leaves no mean.
        gaps = _uncounted_gaps(samples, name)
        mean, stderr = np.where(gaps, np.nan, mean), np.where(gaps, np.nan, stderr)
        columns |= {name: mean, f"{name}_stderr": stderr}
        if theory:
            with np.errstate(all="ignore"):
                gap = np.where(mean == theory[name], 0, (mean - theory[name]) / stderr)
            columns |= {f"{name}_theory": theory[name], f"{name}_gap": gap}
    return columns


def _codes(
    grid: Mapping[str, Array],
    samples: Mapping[str, Array],
    flags: Mapping[str, Array],
    theory: Mapping[str, Array],
) -> Array:
    missing = np.isnan(samples["T"])
    never, exact = missing.all(axis=0), np.asarray(grid.get("max_train_error", grid["ridge"]) == 0)
    conditions = {
        Status.no_interpolator: never & exact & flags["no_interpolator"],
        Status.ball_too_small: never & exact & ~flags["no_interpolator"],
        Status.empty_set: never & ~exact,
        Status.some_infeasible: missing.any(axis=0) & ~never,
        Status.dual_bound: flags["dual_bound"],
        Status.rank_deficient: flags["rank_deficient"],
        Status.heavy_tail: (abs(grid["N"] - grid["n"]) <= 3)
        & (grid["ridge"] == 0)
        & ~flags["rank_deficient"],
        Status.one_draw: np.asarray(len(missing) == 1),
        Status.ill_conditioned: flags["ill_conditioned"],
    }
    lacking = [_uncounted_gaps(samples, name) for name in ("R_best", "edge_T") if name in samples]
    conditions[Status.needs_interpolator] = (
        np.any(lacking, axis=0) & ~conditions[Status.no_interpolator]
    )
    if theory:
        blank = [np.isnan(theory[name]) & ~np.isnan(samples[name]).all(axis=0) for name in samples]
        conditions[Status.no_theory] = np.any(blank, axis=0)
    if "lam" in grid:
        below = (samples["edge_U"] >= grid["lam"]) | (samples["edge_T"] >= grid["lam"])
        conditions[Status.below_edge] = below.any(axis=0)
    return status.codes(conditions)
