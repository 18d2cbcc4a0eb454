"""The settings in which the theory meets simulation."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

import rfasym
from rfasym_validation.checks.ladders import Effort, Ladder, Study
from rfasym_validation.checks.verdicts import Check

OURS = "our derivation"
_FIT = dict.fromkeys("AR", "YBM (8), (9)")
MAIN = dict.fromkeys("UT", "YBM Theorem 1") | _FIT
_DETAILS = {"variance": "YBM (9)", "R_best": OURS}
_DUALS = {
    f"{name}_{bound}": "YBM Assumption 4" if name == "edge" else "YBM Proposition 2"
    for name in ("lagrangian", "norm", "edge")
    for bound in "UT"
}
# Far enough above the edge that no instance's own edge reaches it, even at d = 24.
_LAM_OVER_EDGE = 1.4
_RIDGE_MODEL: dict[str, Any] = {"activation": "relu", "tau2": 0.5}


def duals(label: str, psi1: float, psi2: float, model: Mapping[str, Any], share: float) -> Study:
    edge = float(rfasym.lagrangian(1.0, psi1=psi1, psi2=psi2, **model).edge_U)
    quantities = {
        name: source for name, source in _DUALS.items() if psi1 > psi2 or name.endswith("U")
    }
    return Study(label, psi1, psi2, model, quantities, share, {"lam": _LAM_OVER_EDGE * edge})


def standard_studies() -> list[Study]:
    noisy = {"tau2": 0.1}
    near = {"T": OURS}
    optimum = float(rfasym.curve(1.5, psi1=2.5, ridge="optimal", **_RIDGE_MODEL).ridge)
    heuristic = dict.fromkeys("UTAR", "YBM's heuristic")
    return [
        Study("Figure 2", 2.5, 1.5, {}, MAIN),
        Study("relu, noisy", 2.5, 1.5, noisy, MAIN | _DETAILS, 0.6, {"details": True}),
        Study("tanh, noisy", 2.0, 1.0, noisy | {"activation": "tanh"}, MAIN),
        Study("psi1 < psi2", 0.5, 1.5, noisy, MAIN, 2.0),
        duals("relu, noisy", 2.5, 1.5, noisy, 0.5),
        Study("target tanh(2*x)", 2.0, 1.0, noisy | {"target": "tanh(2*x)"}, heuristic),
        Study("error 0.2", 2.0, 1.0, noisy | {"ball": 12, "max_train_error": 0.2}, near, 0.08),
        Study(
            "error 1.5, psi1 < psi2",
            0.5,
            1.5,
            noisy | {"ball": 4, "max_train_error": 1.5},
            near,
            0.3,
        ),
        Study(
            "error 1.5, slack ball",
            0.5,
            1.5,
            noisy | {"ball": 100, "max_train_error": 1.5},
            near,
            0.3,
        ),
        Study(
            "the fit's error",
            2.0,
            1.0,
            noisy | {"ridge": 0.02, "max_train_error": "fit"},
            near,
            0.15,
        ),
        Study(
            "optimal ridge",
            2.5,
            1.5,
            _RIDGE_MODEL | {"ridge": optimum},
            dict.fromkeys("AR", OURS),
            0.2,
        ),
    ]


def optimal_ridge_is_best(effort: Effort) -> Iterator[Check]:
    """Paired on the same instances, so that a small difference in risk shows."""
    ridges = rfasym.curve(1.5, psi1=2.5, ridge="optimal", **_RIDGE_MODEL).ridge * np.array(
        [1, 1 / 2, 2]
    )
    d, reps = effort.d[-1], 60
    risks = rfasym.simulate(
        d=d, N=5 * d // 2, n=3 * d // 2, ridge=ridges, reps=reps, **_RIDGE_MODEL, **effort.runner
    ).samples["R"]
    for column, name in ((1, "half"), (2, "twice")):
        stderr = float(np.std(risks[:, 0] - risks[:, column], ddof=1) / np.sqrt(reps))
        means = risks.mean(axis=0)
        yield Check(
            f"R at the optimal ridge, against {name} it",
            OURS,
            means[column],
            means[0],
            0,
            stderr,
            reps - 1,
            "below",
        )


def noise_above_finite_bound(ladder: Ladder) -> Iterator[Check]:
    for table in ladder.tables if "variance" in ladder.study.quantities else ():
        bound = float(rfasym.noise("gaussian", n=table.n, p=table.N, reps=0).noise_bound)
        name = f"variance at d = {table.d} above the bound"
        stderr, freedom = float(table.variance_stderr), int(table.reps) - 1
        yield Check(
            name,
            "Holzmüller Corollary 4",
            bound,
            float(table.variance),
            0,
            stderr,
            freedom,
            "at least",
        )
