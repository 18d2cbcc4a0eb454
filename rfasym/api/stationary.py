"""`stationary`: the general variational problem (22)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from rfasym.activations.function import Spec
from rfasym.api.setting import Setting
from rfasym.api.table import Table
from rfasym.core.errors import InputError, quoted
from rfasym.core.grid import Numbers
from rfasym.theory.continuation import RESULTS, follow

_MAX_POINTS = 10**4
_Q_NAMES = ("s1", "s2", "t1", "t2", "p")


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
    components = _parse_q(q)
    numbers = {"psi1": psi1, "psi2": psi2, "xi": np.nan if xi is None else xi}
    setting = Setting.of(numbers, activation, mu1, mu_star, limit=_MAX_POINTS)
    if np.isinf(setting.grid["psi1"]).any():
        raise InputError("`psi1` 'inf': g₀ is infinite there; give a finite number")
    constants, notes = setting.constants()
    inputs = dict(zip(_Q_NAMES, components, strict=True)) | dict(setting.grid) | constants
    points = np.broadcast(
        *(inputs[name] for name in ("xi_re", "xi_im", "mu1", "mu_star", "psi1", "psi2"))
    )
    solved = [follow(components, *map(float, point)) for point in points]
    values = np.array([values for values, _ in solved]).reshape(*points.shape, len(RESULTS))
    columns = dict(inputs)
    for name, column in zip(RESULTS, np.moveaxis(values, -1, 0), strict=True):
        columns |= {f"{name}_re": column.real, f"{name}_im": column.imag}
    columns["status"] = np.array([code for _, code in solved], dtype=object).reshape(points.shape)
    return Table("stationary", columns, tuple(inputs), notes)


def _parse_q(q: Sequence[float] | str) -> list[float]:
    try:
        components = [float(part) for part in (q.split(",") if isinstance(q, str) else q)]
    except (TypeError, ValueError):
        components = []
    if len(components) != len(_Q_NAMES) or not np.isfinite(components).all():
        raise InputError(f"`q` {quoted(q)}: give five finite numbers, s1,s2,t1,t2,p")
    return components
