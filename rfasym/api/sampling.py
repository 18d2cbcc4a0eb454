"""The arguments that every Monte Carlo command shares."""

from collections.abc import Mapping

from rfasym.activations.function import Function
from rfasym.activations.hermite import coefficients
from rfasym.api.grid import whole
from rfasym.arrays import Array
from rfasym.errors import InputError
from rfasym.montecarlo.runner import Plan, fingerprint
from rfasym.tables.atomic import PathLike

MAX_ROWS = 10**5


def plan_of(
    reps: int,
    seed: int,
    jobs: int,
    scheduler: str | None,
    checkpoint: PathLike | None,
    fewest: int = 1,
) -> Plan:
    if scheduler is not None and jobs != 1:
        raise InputError("--jobs and --scheduler both choose the workers; give only one of them")
    numbers = (
        whole("reps", reps, fewest, 10**8),
        whole("seed", seed, 0, 2**63),
        whole("jobs", jobs, 1, 1024),
    )
    return Plan(*numbers, scheduler, checkpoint)


def grid_settings(grid: Mapping[str, Array]) -> dict[str, str]:
    return {name: fingerprint(column.ravel()) for name, column in grid.items()}


def function_setting(function: Function | None) -> list[str] | None:
    """Stands for a function among a checkpoint's settings, however it was spelt."""
    return None if function is None else [f"{mu:.10g}" for mu in coefficients(function)[:3]]
