"""`simulate` for the paper's model: its table and its checkpoint's settings."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rfasym.activations.function import Function, resolve
from rfasym.activations.hermite import coefficients
from rfasym.activations.notes import activation_notes
from rfasym.core import status
from rfasym.core.arrays import Array
from rfasym.core.record import Record
from rfasym.core.status import Status
from rfasym.finite.answers import Questions
from rfasym.finite.instance import Population, require_memory
from rfasym.finite.simulation import Simulation
from rfasym.finite.summary import summarise
from rfasym.montecarlo.runner import Plan
from rfasym.montecarlo.settings import function_setting, grid_settings

# The sphere has about d²/2 quadratic directions, which the limit takes to be far more than n.
_MOST_OF_THE_QUADRATICS = 0.25
_FINITE_D = (
    "the limit needs n ≪ d²/2. Even there finite d is biased, by a few times 1/d, so gaps of many "
    "standard errors are normal"
)


class Sphere(NamedTuple):
    activation: Function
    target: Function | None
    centre: bool


def simulate_sphere(
    model: Sphere,
    grid: Mapping[str, Array],
    asked: Questions,
    plan: Plan,
    theories: Sequence[Record],
) -> Record:
    """`grid` has the numeric arguments, and `theories` the tables to compare with, if any."""
    d, N, n = grid["d"], grid["N"], grid["n"]
    for size in set(zip(*(each.ravel().tolist() for each in (d, N, n)), strict=True)):
        require_memory(size[0], size[1], size[2], plan.local_workers)
    features, labels = model.activation, model.target or resolve("x", "target")
    found, label_found = coefficients(features), coefficients(labels)
    shift = found.mu0 if model.centre else 0.0
    populations = {
        size: Population(size, features, shift, labels, label_found.mu0)
        for size in np.unique(d).tolist()
    }
    signal = grid["signal"] if model.target is None else np.ones(d.shape)
    task = Simulation(populations, d, N, n, signal, grid["tau2"], asked)
    settings = {"command": "simulate", "centre": model.centre, "details": asked.details}
    settings |= {"activation": function_setting(found), "target": function_setting(label_found)}
    theory = {name: table[name] for table in reversed(theories) for name in table}
    summary = summarise(task, task.repeat(plan, settings | grid_settings(grid)), theory or None)

    inputs: dict[str, Any] = {**grid, "activation": features.name}
    inputs |= {} if model.target is None else {"target": labels.name}
    inputs |= {"centre": int(model.centre), "reps": plan.reps, "seed": plan.seed}
    notes = (
        activation_notes(features, found) if model.centre else ["μ₀ is kept, so U grows like √d"]
    )
    notes += activation_notes(labels, label_found)
    codes = summary.codes
    if theories:
        codes = codes | status.codes({Status.beyond_limit: n > _MOST_OF_THE_QUADRATICS * d**2 / 2})
        notes += [
            text for table in theories for text in _missing_theory(table, theory, summary.samples)
        ]
        notes += [] if model.centre else ["the theory is that of the centred activation"]
        notes.append(_FINITE_D)
    columns = inputs | summary.columns | {"status": status.labels(codes)}
    return Record("simulate", columns, tuple(inputs), notes, samples=summary.samples)


def _missing_theory(table: Record, theory: Mapping[str, Array], names: Iterable[str]) -> list[str]:
    """The theory's own notes would speak of columns and arguments that `simulate` lacks."""
    used = [name for name in names if name in table and table[name] is theory[name]]
    gaps = {
        name: gap for name in used if (gap := np.isnan(table[name]) | (table[name] == np.inf)).any()
    }
    if not gaps:
        return []
    rows = np.any(list(gaps.values()), axis=0)
    codes = sorted({code for each in table["status"][rows] for code in each.split(";")})
    return [
        f"in the theory, {', '.join(gaps)} may have no finite value where its status is "
        f"{', '.join(codes)}; the command {table.command} says more"
    ]
