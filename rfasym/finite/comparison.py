"""A theory's tables beside the simulation. The theory is handed in, and never imported."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import numpy as np

from rfasym.core.arrays import Array
from rfasym.core.record import Record
from rfasym.core.status import Status

Theory: TypeAlias = Callable[..., Record]


def source_of(name: str, theories: Sequence[Record]) -> Record:
    return next(table for table in theories if name in table)


def statuses_in(theories: Sequence[Record], *wanted: Status) -> dict[Status, Array]:
    """Where a theory's row has each of these."""
    return {
        each: np.char.find(table["status"].astype(str), each.name) >= 0
        for table in theories
        for each in wanted
    }


def missing_theory(theories: Sequence[Record], names: Iterable[str], suffix: str = "") -> list[str]:
    """The theory's own notes would speak of columns and arguments that `simulate` lacks."""
    notes = []
    for table in theories:
        used = [name for name in names if source_of(name, theories) is table]
        gaps = {name: np.isnan(table[name]) | (table[name] == np.inf) for name in used}
        if lacking := [name + suffix for name in used if gaps[name].any()]:
            rows = np.any(list(gaps.values()), axis=0)
            codes = sorted({code for each in table["status"][rows] for code in each.split(";")})
            notes.append(
                f"in the theory, {', '.join(lacking)} may have no finite value where its status is "
                f"{', '.join(codes)}; the command {table.command} says more"
            )
    return notes
