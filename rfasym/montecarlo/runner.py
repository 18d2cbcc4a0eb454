"""The one Monte Carlo loop. A repetition's draws depend on the seed and its index alone."""

import hashlib
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np

from rfasym.core.arrays import Array, FloatArray
from rfasym.core.errors import RunError
from rfasym.io.atomic import PathLike
from rfasym.montecarlo import checkpoint, cluster, workers
from rfasym.montecarlo.batches import Backlog, Batch, Keep, Task
from rfasym.montecarlo.memory import require_floats
from rfasym.montecarlo.progress import progress_bar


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

    def execute(self, task: Task, indices: Array, keep: Keep) -> None:
        backlog, jobs = Backlog(indices), min(self.jobs, len(indices))

        def settle(batches: Sequence[Batch]) -> None:
            for batch in batches:
                backlog.settle(batch)
            keep(batches)

        if self.scheduler:
            cluster.on_cluster(task, self.seed, backlog, settle, self.scheduler)
        elif jobs > 1:
            workers.on_cores(task, self.seed, backlog, settle, jobs)
        else:
            workers.in_this_process(task, self.seed, backlog, settle)


def fingerprint(array: Array) -> str:
    """Stands for an array among a checkpoint's settings."""
    content = np.ascontiguousarray(array, dtype="<f8")
    return f"{content.shape} {hashlib.sha256(content.tobytes()).hexdigest()}"


def _check_same_task(task: Task, plan: Plan, stored: checkpoint.Checkpoint) -> None:
    """Settings can't describe a callable, so one stored repetition is run again."""
    if (first := stored.first()) is not None:
        index, draw = first
        found: list[Batch] = []
        plan.execute(task, np.array([index]), found.extend)
        again = found[0].draws[0]
        if again.shape != draw.shape or not np.allclose(
            again, draw, rtol=1e-7, atol=1e-20, equal_nan=True
        ):
            raise stored.refusal("its draws came from another function")


def _fill(draws: FloatArray, task: Task, plan: Plan, settings: Mapping[str, Any]) -> None:
    missing = np.ones(plan.reps, dtype=bool)
    with ExitStack() as stack:
        stored = None
        if plan.checkpoint is not None:
            everything = {**settings, "seed": plan.seed}
            stored = stack.enter_context(checkpoint.opened(plan.checkpoint, everything))
            _check_same_task(task, plan, stored)
            for index, draw in stored.read(*draws.shape):
                draws[index], missing[index] = draw, False
        todo = np.flatnonzero(missing)
        advance = stack.enter_context(
            progress_bar(settings["command"], plan.reps, plan.reps - len(todo))
        )

        def keep(batches: Sequence[Batch]) -> None:
            if stored is not None:
                stored.write(batches)
            for batch in batches:
                draws[batch.indices] = batch.draws
                advance(len(batch.indices))

        plan.execute(task, todo, keep)


def run(task: Task, width: int, plan: Plan, settings: Mapping[str, Any]) -> FloatArray:
    """The task's `width` values for each repetition, as rows."""
    require_floats(plan.reps * width, f"`reps` {plan.reps}", "use fewer repetitions or rows")
    draws = np.empty((plan.reps, width))
    try:
        _fill(draws, task, plan, settings)
    except (RunError, KeyboardInterrupt) as error:
        if plan.checkpoint is not None:
            error.add_note("The same call resumes from the checkpoint.")
        raise
    return draws
