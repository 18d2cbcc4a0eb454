"""How often the 95% interval of `fit(at=...)` holds a new measurement.

python validation/benchmarks/fit_coverage.py [REPETITIONS]
"""

import sys

import numpy as np

import rfasym

BEYOND = np.array([10, 1000])
# Points, decades of x, floor, constant, exponent, noise in log y, and the argument `floor`.
CASES: list[tuple[int, int, float, float, float, float, float | str]] = [
    (8, 2, 0, 1, -0.5, 0.05, 0),
    (8, 2, 0.1, 1, -0.5, 0.05, 0.1),
    (30, 4, 0.1, 1, -0.5, 0.02, "fit"),
    (6, 2, 0.1, 1, -0.5, 0.02, "fit"),
    (12, 2, 0.02, 1, -0.3, 0.05, "fit"),
    (12, 2, 0, 1, -0.5, 0.05, "fit"),
    (12, 2, 1, -0.6, -0.3, 0.02, "fit"),
]


def main(repetitions: int) -> None:
    print(f"the standard error of a share of 0.95 is {np.sqrt(0.95 * 0.05 / repetitions):.4f}")
    for number, case in enumerate(CASES):
        points, decades, floor, constant, exponent, noise, given = case
        x = np.append(np.logspace(0, decades, points), 10**decades * BEYOND)
        rng = np.random.default_rng([0, number])
        held = np.zeros(len(BEYOND))
        for _ in range(repetitions):
            y = (floor + constant * x**exponent) * np.exp(noise * rng.standard_normal(len(x)))
            fit = rfasym.fit(x[:points], y[:points], floor=given, at=x[points:])
            held += (fit.predicted_low <= y[points:]) & (y[points:] <= fit.predicted_high)
        print(case, held / repetitions, flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1000)
