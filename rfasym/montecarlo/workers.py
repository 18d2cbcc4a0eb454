"""Where repetitions run: here, on local cores, or on a Dask cluster."""

from collections.abc import Callable, Generator, Sequence
from typing import TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from rfasym.core.arrays import FloatArray
from rfasym.core.errors import InputError, quoted

Task: TypeAlias = Callable[[np.random.SeedSequence], FloatArray]
Batch: TypeAlias = tuple[Sequence[int], FloatArray]

_CONNECT_SECONDS = 10


def stream(seed: np.random.SeedSequence, *key: int) -> np.random.Generator:
    """An independent generator for one named part of a repetition."""
    return np.random.default_rng(
        np.random.SeedSequence(seed.entropy, spawn_key=(*seed.spawn_key, *key))
    )


def _repeat(task: Task, seed: int, indices: Sequence[int]) -> Batch:
    draws = [task(np.random.SeedSequence(seed, spawn_key=(index,))) for index in indices]
    return indices, np.array(draws)


def _repeat_on_one_thread(task: Task, seed: int, indices: Sequence[int]) -> Batch:
    """More BLAS threads would oversubscribe the cores, and change the sums' rounding."""
    with threadpool_limits(1):
        return _repeat(task, seed, indices)


def _repeat_on_cluster(indices: Sequence[int], task: Task, seed: int) -> Batch:
    # Not restored afterwards: another of this worker's threads may be in mid-repetition.
    threadpool_limits(1)
    return _repeat(task, seed, indices)


def on_cores(
    task: Task, seed: int, batches: Sequence[Sequence[int]], jobs: int
) -> Generator[Batch, None, None]:
    if jobs == 1:
        with threadpool_limits(1):
            yield from (_repeat(task, seed, batch) for batch in batches)
        return
    from joblib import Parallel, delayed

    work = (delayed(_repeat_on_one_thread)(task, seed, batch) for batch in batches)
    yield from Parallel(jobs, return_as="generator_unordered", batch_size=1)(work)


def on_cluster(
    task: Task, seed: int, batches: Sequence[Sequence[int]], address: str
) -> Generator[Batch, None, None]:
    try:
        import distributed
    except ImportError:
        raise InputError(
            '`scheduler` needs Dask; in the checkout run pip install ".[cluster]"'
        ) from None
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"`scheduler` {quoted(address)}: no Dask scheduler answers ({error}); check the address"
        ) from error
    with client:
        futures = client.map(_repeat_on_cluster, batches, task=task, seed=seed, pure=False)
        for future in distributed.as_completed(futures, loop=client.loop):
            yield future.result()
            future.release()
