"""From the estimator's draws to columns, with what can honestly be said of each."""

from typing import NamedTuple

import numpy as np

from rfasym.core.arrays import Array, FloatArray
from rfasym.montecarlo.statistics import is_heavy_tailed, mean_and_stderr
from rfasym.ridgeless.formulas import noise_bound


class Summary(NamedTuple):
    mean: Array
    stderr: Array
    median: Array
    deficient: Array
    looks_heavy: Array

    @classmethod
    def of(cls, signed_traces: FloatArray, rows: Array) -> "Summary":
        """A column at a time, so that no second copy of the draws is ever made."""
        found = []
        for signed in signed_traces.T:
            draws = abs(signed)
            deficient = np.signbit(signed).sum()
            found.append(
                (*mean_and_stderr(draws), np.median(draws), deficient, is_heavy_tailed(draws))
            )
        return cls(*(np.array(column)[rows] for column in zip(*found, strict=True)))

    def tails(self, n: Array, p: Array, exact: Array, continuous: bool) -> tuple[Array, Array]:
        """Where the mean is infinite, and where else a few draws carry it.

        Near the peak P(trace > t) falls like t^−(|n − p| + 1)/2, whatever a sample suggests. That
        is a theorem for Gaussian features, and holds for others that can come arbitrarily close
        to losing rank, as continuous ones generically do.
        """
        # The bound is attained only where the trace is a constant.
        generic = (self.deficient == 0) & (exact != noise_bound(n, p))
        # One row or column may well be bounded away from 0, and finitely many inputs have a mean.
        unbounded = generic & np.isnan(exact) & (np.minimum(n, p) > 1) & continuous
        infinite = np.isinf(exact) | (unbounded & (abs(n - p) <= 1))
        return infinite, ~infinite & (self.looks_heavy | (generic & (abs(n - p) <= 3)))


def rank_columns(checks: FloatArray, sizes: Array, p: Array) -> dict[str, Array]:
    """From the estimator's rank checks, for the distinct `sizes`, to the rows of `p`."""
    inverse_condition, full_rank, dimension = np.moveaxis(
        checks.reshape(len(checks), len(sizes), -1), -1, 0
    )
    by_size = {
        "frk_share": full_rank.mean(axis=0),
        "cov_share": (dimension == sizes).mean(axis=0),
        "inverse_condition": inverse_condition.max(axis=0),
        "effective_p": dimension.max(axis=0).astype(int),
    }
    return {name: column[np.searchsorted(sizes, p)] for name, column in by_size.items()}


def rank_verdict(columns: dict[str, Array]) -> str:
    def outcome(share: Array) -> str:
        if (share == 1).all():
            return "held in every draw"
        return "failed in some draws" if share.any() else "failed in every draw"

    return (
        f"(FRK) {outcome(columns['frk_share'])} and (COV) {outcome(columns['cov_share'])}. For an "
        "analytic map on inputs with a density, an inverse_condition far above 1e-16 shows both "
        "(Proposition 9); otherwise the bound holds with effective_p (Remark 7)"
    )
