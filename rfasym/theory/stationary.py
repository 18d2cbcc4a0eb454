"""The table of `stationary`."""

from collections.abc import Sequence

import numpy as np

from rfasym.core.errors import InputError, quoted
from rfasym.core.record import Record
from rfasym.core.status import labels
from rfasym.theory.continuation import RESULTS, follow
from rfasym.theory.setting import Setting

_Q_NAMES = ("s1", "s2", "t1", "t2", "p")


def stationary_record(q: Sequence[float], setting: Setting) -> Record:
    numbers = {**setting.grid, **setting.constants()}
    if np.isinf(numbers["psi1"]).any():
        raise InputError("`psi1` 'inf': g₀ is infinite there; give a finite number")
    inputs = {**dict(zip(_Q_NAMES, q, strict=True)), **numbers}
    points = np.broadcast(
        *(inputs[name] for name in ("xi_re", "xi_im", "mu1", "mu_star", "psi1", "psi2"))
    )
    values, codes = zip(*(follow(q, *map(float, point)) for point in points), strict=True)
    columns = dict(inputs)
    for name, column in zip(RESULTS, np.transpose(values).reshape(-1, *points.shape), strict=True):
        columns |= {f"{name}_re": column.real, f"{name}_im": column.imag}
    columns["status"] = labels(np.reshape(codes, points.shape) | setting.status)
    return Record("stationary", columns, tuple(inputs), setting.notes)


def parse_q(q: Sequence[float] | str) -> list[float]:
    try:
        components = [float(part) for part in (q.split(",") if isinstance(q, str) else q)]
    except (TypeError, ValueError):
        components = []
    if len(components) != len(_Q_NAMES) or not np.isfinite(components).all():
        raise InputError(f"`q` {quoted(q)}: give five finite numbers, s1,s2,t1,t2,p")
    return components
