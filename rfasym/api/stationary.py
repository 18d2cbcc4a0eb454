"""`stationary`: the general variational problem (22)."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from rfasym.activations.function import Spec
from rfasym.api.table import Table, as_table
from rfasym.core.grid import Numbers
from rfasym.theory.setting import Setting
from rfasym.theory.stationary import parse_q, stationary_record

_MAX_POINTS = 10**6


def stationary(
    q: Sequence[float] | str,
    *,
    psi1: Numbers,
    psi2: Numbers,
    xi: ArrayLike | str = 0.0,
    activation: Spec | None = None,
    mu1: Numbers | None = None,
    mu_star: Numbers | None = None,
) -> Table:
    """The stationary point (m₁,m₂) of (22), g₀ and its gradient in q, to 1e-10.

    They are continued from ξ = i∞, which fixes the branch. Each is given as `_re` and `_im`.
    At a real ξ, (m1_im + m2_im)/π is the density of the block matrix's eigenvalues, divided by d.

    Args:
        q: (s₁, s₂, t₁, t₂, p) of Definition 1.
        psi1: N/d, which must be finite here.
        psi2: n/d.
        xi: The spectral argument, with Im ξ ≥ 0; a real one is approached from above. As text:
            "0.5+0.1i", "1i,2i", or a real range.
        activation: As in `curve`, or `mu1` with `mu_star`.
        mu1: See `activation`.
        mu_star: See `activation`.
    """
    components = parse_q(q)
    numbers = {"psi1": psi1, "psi2": psi2, "xi": np.nan if xi is None else xi}
    setting = Setting.of("stationary", numbers, activation, mu1, mu_star, limit=_MAX_POINTS)
    return as_table(stationary_record(components, setting))
