"""One instance against one `eigh`: `OMP_NUM_THREADS=1 python validation/benchmarks/simulate.py`."""

import tracemalloc

import numpy as np

import rfasym
from timing import best_seconds

N, REPS = 1500, 10


def simulate(reps: int) -> None:
    rfasym.simulate(d=600, N=N, n=900, tau2=0.1, alpha="1.1..5:20", reps=reps)


if __name__ == "__main__":
    matrix = np.random.default_rng(0).standard_normal((N, N))
    matrix += matrix.T
    eigh = best_seconds(lambda: np.linalg.eigh(matrix), 7)
    each = best_seconds(lambda: simulate(REPS)) / REPS
    print(
        f"an instance with 20 balls: {each:.3f} s, {each / eigh:.2f} × eigh (target: 1.2 or less)"
    )
    for reps in (1, REPS):
        tracemalloc.start()
        simulate(reps)
        print(f"{reps} reps: {tracemalloc.get_traced_memory()[1] / (8 * N * N):.1f} N×N matrices")
        tracemalloc.stop()
