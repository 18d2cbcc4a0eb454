"""One repetition of `measure`: a draw of the feature map, and an order of the training rows."""

from dataclasses import dataclass

import numpy as np

from rfasym.core.arrays import Array, FloatArray
from rfasym.empirical.cleaning import Data
from rfasym.finite.design import Design
from rfasym.finite.problem import Problem
from rfasym.finite.trust_region import Quadratic
from rfasym.montecarlo.memory import require_floats
from rfasym.montecarlo.workers import stream
from rfasym.ridgeless.estimator import features_of, sample_root
from rfasym.ridgeless.maps import Coordinates, Family
from rfasym.ridgeless.traces import prefix_traces, triangular_factor

FIT = ("A", "R", "train_error", "noise", "rank_deficient")
SUPREMA = ("T", "U", "T_halved", "U_halved")
# Up to here p × p matrices are cheap, and a change of basis would only add rounding.
_FEW_FEATURES = 1000


def _risk(test: Data) -> Quadratic:
    size = len(test.y)
    return Quadratic(
        np.asfortranarray(test.x.T @ test.x / size),
        -(test.y @ test.x) / size,
        float(np.mean(test.y**2)),
    )


def _dimension(p: int, rows: int) -> int:
    """Of the space in which fits and suprema are sought."""
    return rows if p > max(rows, _FEW_FEATURES) else p


def _in_row_space(train: Data, test: Data) -> tuple[Data, Data]:
    """The rows in an orthonormal basis of their span. No other direction changes a prediction."""
    x = triangular_factor(np.vstack([train.x, test.x]).T).T
    return Data(x[: len(train.y)], train.y), Data(x[len(train.y) :], test.y)


@dataclass(frozen=True)
class Measurement:
    """The runner's task. Its values have the shape (size, alpha, quantity), flattened."""

    family: Family
    train: Data
    test: Data
    counts: dict[int, Array]
    alphas: FloatArray | None
    centre: bool

    @property
    def quantities(self) -> tuple[str, ...]:
        return FIT if self.alphas is None else FIT + SUPREMA

    @property
    def shape(self) -> tuple[int, int, int]:
        balls = 1 if self.alphas is None else len(self.alphas)
        return sum(map(len, self.counts.values())), balls, len(self.quantities)

    def require_memory(self, workers: int) -> None:
        p, rows = max(self.counts), len(self.train.y) + len(self.test.y)
        d = self.train.x.shape[1]
        floats = 12 * _dimension(p, rows) ** 2 + 5 * rows * (p + self.family.hidden_width + d)
        floats += 2 * self.family.weight_count(d, p)
        require_floats(workers * floats, f"`p` {p} on {rows:,} rows", "lower `p` or `jobs`")

    def __call__(self, seed: np.random.SeedSequence) -> FloatArray:
        rows = stream(seed, 1).permutation(len(self.train.y))[
            : max(n[-1] for n in self.counts.values())
        ]
        half = stream(seed, 2).permutation(len(self.test.y)) % 2 == 0
        widest = self._features(seed, rows, max(self.counts)) if self.family.nested else None
        results = []
        for p, counts in self.counts.items():
            train, test = (Data(x[:, :p], y) for x, y in widest or self._features(seed, rows, p))
            results += self._one_width(train, test, counts, half)
        return np.ravel(results)

    def _features(self, seed: np.random.SeedSequence, rows: Array, p: int) -> tuple[Data, Data]:
        drawn = self.family.draw(stream(seed, 0), self.train.x.shape[1], p)
        features = features_of(drawn, np.vstack([self.train.x[rows], self.test.x]))
        labels = np.concatenate([self.train.y[rows], self.test.y])
        if self.centre:
            # The population's mean, as μ₀ is. The training mean would cost Z a rank and shift U.
            features, labels = (
                features - features[len(rows) :].mean(axis=0),
                labels - self.test.y.mean(),
            )
        return Data(features[: len(rows)], labels[: len(rows)]), Data(
            features[len(rows) :], labels[len(rows) :]
        )

    def _one_width(self, train: Data, test: Data, counts: Array, half: Array) -> list[FloatArray]:
        p = train.x.shape[1]
        psi1 = 1.0 if isinstance(self.family, Coordinates) else p / self.train.x.shape[1]
        noise, ranks = prefix_traces(train.x[: counts[-1]], sample_root(test.x), counts)
        if _dimension(p, len(train.y) + len(test.y)) < p:
            train, test = _in_row_space(train, test)
        parts: list[slice | Array] = [] if self.alphas is None else [slice(None), half, ~half]
        risks = [_risk(Data(test.x[part], test.y[part])) for part in parts]
        results = []
        for n, sensitivity, rank in zip(counts, noise, ranks, strict=True):
            design = Design(np.ascontiguousarray(train.x[:n]), reduced_from=p)
            a, train_error = design.fit(train.y[:n], 0.0)
            norm_sq = float(a @ a)
            # From the residuals: the quadratic form would cancel where the risk is near 0.
            risk = np.mean((test.y - test.x @ a) ** 2)
            values = [psi1 * norm_sq, risk, train_error, sensitivity, rank < min(n, p)]
            if self.alphas is not None:
                radii_sq = self.alphas * norm_sq
                problems = [Problem(design, train.y[:n], each) for each in risks]
                suprema = np.array(
                    [
                        [
                            each.worst_within(radii_sq, 0 * radii_sq)[0],
                            each.uniform(radii_sq.tolist()),
                        ]
                        for each in problems
                    ]
                )
                values += [*suprema[0], *suprema[1:].mean(axis=0)]
            results.append(np.column_stack(np.broadcast_arrays(*values)))
        return results
