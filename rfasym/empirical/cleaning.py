"""What real data has and the theory does not: gaps, constant columns and repeated rows."""

from typing import NamedTuple

import numpy as np

from rfasym.core.arrays import FloatArray
from rfasym.core.errors import InputError, quoted

# Columns further apart in size than this can't both keep their digits in one factorisation.
_WIDEST_SCALES = 1e10


class Data(NamedTuple):
    x: FloatArray
    y: FloatArray


def _complete(data: Data) -> Data:
    whole = np.isfinite(data.x).all(axis=1) & np.isfinite(data.y)
    return Data(data.x[whole], data.y[whole])


def clean(train: Data, test: Data, keep_intercept: bool) -> tuple[Data, Data, list[str]]:
    """The usable data, and a note for each finding. Repeats stay: least squares weighs them."""
    filled = np.isfinite(train.x).any(axis=0)
    complete, kept = (_complete(Data(x[:, filled], y)) for x, y in (train, test))
    if len(complete.y) < 2 or len(kept.y) < 4:
        raise InputError("too few complete rows; give at least 2 to train on and 4 to test on")
    varying = np.ptp(complete.x, axis=0) > 0
    if not varying.any():
        raise InputError(
            "every feature column is constant in the training rows; give some that vary"
        )
    used = varying | (keep_intercept & (complete.x[0] != 0))
    complete, kept = (Data(x[:, used], y) for x, y in (complete, kept))
    seen = {row.tobytes() for row in complete.x}
    findings = {
        "training rows with a missing or infinite value were left out": len(train.y)
        - len(complete.y),
        "test rows with a missing or infinite value were left out": len(test.y) - len(kept.y),
        "empty columns were left out": int((~filled).sum()),
        "constant columns were left out": int((~used).sum()),
        "training rows repeat an earlier one: each costs a wide fit one rank and, if its label "
        "differs, every interpolator": len(complete.y) - len(seen),
        "test rows repeat a training row, which flatters R": sum(
            row.tobytes() in seen for row in kept.x
        ),
    }
    return complete, kept, [f"{count} {what}" for what, count in findings.items() if count]


def check_scales(train: Data, names: list[str], centre: bool) -> None:
    x = np.ma.masked_invalid(train.x)
    spreads = np.ma.ptp(x, axis=0).filled(0)
    sizes = np.ma.masked_where(spreads == 0, spreads if centre else abs(x).max(axis=0))
    if sizes.count() and sizes.max() > _WIDEST_SCALES * sizes.min():
        raise InputError(
            f"{quoted(names[sizes.argmax()])} is {sizes.max() / sizes.min():.0e} times as large as "
            f"{quoted(names[sizes.argmin()])}, too much for float64; rescale it, or use `drop`"
        )


def standardised(train: Data, test: Data) -> tuple[Data, Data]:
    """The feature maps' scales are made for inputs of mean 0 and variance 1."""
    mean, spread = train.x.mean(axis=0), train.x.std(axis=0)
    return Data((train.x - mean) / spread, train.y), Data((test.x - mean) / spread, test.y)
