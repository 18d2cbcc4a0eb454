"""The one Monte Carlo loop. A repetition's draws depend on the seed and its index alone."""

import hashlib
from collections.abc import Generator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any

import numpy as np

from rfasym.core.arrays import Array, FloatArray
from rfasym.io.atomic import PathLike
from rfasym.montecarlo import checkpoint, workers
from rfasym.montecarlo.memory import require_floats
from rfasym.montecarlo.progress import progress_bar
from rfasym.montecarlo.workers import Batch, Task

_BATCHES = 64
_LARGEST_BATCH = 100


@dataclass(frozen=True)
class Plan:
    reps: int
    seed: int
    jobs: int = 1
    scheduler: str | None = None
    checkpoint: PathLike | None = None

    @property
    def local_workers(self) -> int:
        return 0 if self.scheduler else min(self.jobs, self.reps)

    def execute(self, task: Task, batches: Sequence[Sequence[int]]) -> Generator[Batch, None, None]:
        if self.scheduler:
            return workers.on_cluster(task, self.seed, batches, self.scheduler)
        return workers.on_cores(task, self.seed, batches, min(self.jobs, max(len(batches), 1)))


def fingerprint(array: Array) -> str:
    """Stands for an array among a checkpoint's settings."""
    content = np.ascontiguousarray(array, dtype="<f8")
    return f"{content.shape} {hashlib.sha256(content.tobytes()).hexdigest()}"


def _check_same_task(task: Task, plan: Plan, stored: checkpoint.Checkpoint) -> None:
    """Settings can't describe a callable, so one stored repetition is run again."""
    if (first := stored.first()) is not None:
        ((_, again),) = plan.execute(task, [[first[0]]])
        if again[0].shape != first[1].shape or not np.allclose(
            again[0], first[1], rtol=1e-7, atol=1e-20, equal_nan=True
        ):
            raise stored.refusal("its draws came from another function")


def run(task: Task, width: int, plan: Plan, settings: Mapping[str, Any]) -> FloatArray:
    """The task's `width` values for each repetition, as rows."""
    require_floats(plan.reps * width, f"`reps` {plan.reps}", "use fewer repetitions or rows")
    draws = np.empty((plan.reps, width))
    missing = np.ones(plan.reps, dtype=bool)
    with ExitStack() as stack:
        stored = None
        if plan.checkpoint is not None:
            everything = {**settings, "seed": plan.seed}
            stored = stack.enter_context(checkpoint.opened(plan.checkpoint, everything))
            _check_same_task(task, plan, stored)
            for index, draw in stored.read(plan.reps, width):
                draws[index], missing[index] = draw, False
        todo = np.flatnonzero(missing).tolist()
        size = min(1 + len(todo) // _BATCHES, _LARGEST_BATCH)
        batches = [todo[start : start + size] for start in range(0, len(todo), size)]
        advance = stack.enter_context(
            progress_bar(settings["command"], plan.reps, plan.reps - len(todo))
        )
        for indices, values in stack.enter_context(closing(plan.execute(task, batches))):
            draws[indices] = values
            if stored is not None:
                stored.write(indices, values)
            advance(len(indices))
    return draws
