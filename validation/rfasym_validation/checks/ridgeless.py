"""Holzmüller's bound against feature maps, and against the engine."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import rfasym
from rfasym.ridgeless.traces import prefix_traces
from rfasym_validation.checks.ladders import Effort
from rfasym_validation.checks.verdicts import Check, Theory, exact, worst_of

_THEOREM = "Holzmüller Theorem 3"
_FULL_RANK_MAPS = (
    "gaussian",
    "sphere",
    "network",
    "ntk",
    "fourier-bias",
    "fourier-sincos",
    "polynomial",
)
_SAMPLES = [3, 15, 55, 120]


def _against_bound(name: str, source: str, table: rfasym.Table, rows: Any = slice(None)) -> Check:
    """At the n where the estimate comes closest to the bound, in standard errors."""
    noise, bound, stderr = (
        table[column][rows] for column in ("noise", "noise_bound", "noise_stderr")
    )
    row = np.argmin((noise - bound) / stderr)
    label = f"{name}, n = {table.n[rows][row]}"
    return Check(
        label,
        source,
        bound[row],
        noise[row],
        0,
        stderr[row],
        int(table.reps.flat[0]) - 1,
        "at least",
    )


def _label_noise(rng: np.random.Generator) -> Check:
    """(I): fit pure noise, and measure the risk, on features of a known uneven Σ."""
    root, counts, draws = np.diag(np.geomspace(1, 0.1, 12)), np.array([5]), 4000
    measured, traces = np.empty(draws), np.empty(draws)
    for draw in range(draws):
        Z = rng.standard_normal((5, 12)) @ root
        fitted = np.linalg.lstsq(Z, rng.standard_normal((5, 8)))[0]
        measured[draw], traces[draw] = (
            np.sum((root @ fitted) ** 2) / 8,
            prefix_traces(Z, root, counts)[0][0],
        )
    stderr = float(np.std(measured - traces, ddof=1) / np.sqrt(draws))
    return Check(
        "(I) fitted noise equals the trace",
        _THEOREM,
        traces.mean(),
        measured.mean(),
        0,
        stderr,
        draws - 1,
    )


def _distances(rng: np.random.Generator) -> Check:
    W = rng.standard_normal((8, 13)) ** 3
    misses = [np.linalg.lstsq(np.delete(W, row, axis=0).T, W[row])[1][0] for row in range(len(W))]
    trace = prefix_traces(W, np.eye(13), np.array([8]))[0][0]
    return exact(
        "trace as a sum over distances",
        "Holzmüller Lemma G.2",
        sum(1 / miss for miss in misses),
        trace,
        1e-10,
    )


def sampled_checks(effort: Effort) -> Iterator[Check]:
    runner: dict[str, Any] = effort.runner | {"reps": max(effort.reps[0] // 5, 100)}
    tables = {kind: rfasym.noise(kind, n=_SAMPLES, **runner) for kind in _FULL_RANK_MAPS}
    for kind, table in tables.items():
        yield _against_bound(f"{kind} above the bound", "Holzmüller Corollary 4", table)
    onehot = rfasym.noise("onehot", n=20, **runner)
    bound, noise, stderr = (
        float(onehot[name]) for name in ("noise_bound", "noise", "noise_stderr")
    )
    yield Check(
        "onehot below the bound, n = 20",
        "Holzmüller Example D.1",
        bound,
        noise,
        0,
        stderr,
        runner["reps"] - 1,
        "below",
    )

    rng = np.random.default_rng(effort.seed)
    yield _label_noise(rng)
    # The same seed and an exact Σ give the same draws, so (II) and (III) hold without chance.
    plain = rfasym.noise("fourier-bias", n=_SAMPLES, scale=0.2, **runner)
    white = rfasym.noise("fourier-bias", n=_SAMPLES, scale=0.2, whiten=True, **runner)
    yield Check(
        "(II) whitening lowers it, n = 15",
        _THEOREM,
        white.noise[1],
        plain.noise[1],
        relation="at least",
    )
    yield worst_of("(III) but not for n > p", _THEOREM, white.noise[2:], plain.noise[2:], 1e-8)
    yield _against_bound("(IV) whitened", _THEOREM, white, slice(2))
    yield _against_bound("(V) whitened", _THEOREM, white, slice(2, None))
    yield _distances(rng)


def engine_checks(theory: Theory) -> Iterator[Check]:
    grid = theory.curve(
        "0.013..130:log30", psi1="0.01..1000:log31", mu1="0,0.1,1,10", mu_star=0.3, details=True
    )
    limit = np.minimum(grid.psi1, grid.psi2) / abs(grid.psi1 - grid.psi2)
    narrow = grid.psi1 < grid.psi2
    source = "Holzmüller section 6"
    closest = np.argmin(np.where(narrow, np.inf, grid.variance / limit))
    bound = limit.flat[closest]
    yield Check(
        "variance above the limit, psi1 > psi2",
        source,
        bound,
        grid.variance.flat[closest],
        1e-10 * bound,
        relation="at least",
    )
    yield worst_of(
        "variance at the limit, psi1 < psi2", source, limit[narrow], grid.variance[narrow], 1e-10
    )
