"""The best interpolator in the ball: 𝒯's curve continued to λ ≤ 0. Our derivation."""

import numpy as np

from rfasym.core.arrays import Array
from rfasym.theory import formulas
from rfasym.theory.bounds import interpolating_cases
from rfasym.theory.branches import Interpolating
from rfasym.theory.model import Cases, Model, Values
from rfasym.theory.roots import find_balance


def _balance(rise: Array, inverse_room: Array, mu1_sq: Array, *constants: Array) -> Array:
    """In the coordinate rise = (w − w0)/D0."""
    ratio = 1 / (1 + mu1_sq * rise)
    edge_pull, norm_pull = formulas.interpolator_pulls(-rise * ratio, ratio, *constants)
    balance: Array = edge_pull + norm_pull * inverse_room
    return balance


def _search(model: Model, room: Array, w0: Array, norm0: Array, end: Array) -> Values:
    branch = Interpolating(model, w0, norm0)
    arguments = [1 / room, *branch.constants]
    start = branch.start(arguments[0])
    rise = find_balance(_balance, arguments, start, model.math, slope=2, limit=end)
    E = 1 / ((1 + model.mu1_sq * w0) * (1 + model.mu1_sq * rise))
    return {"excess": formulas.best_excess(E, norm0 + room, *model.parameters)}


def _roomy(model: Model, room: Array, w0: Array, norm0: Array) -> Values:
    """The path ends at λ = 0, where h = ψ₁; a ball with more room than that needs is slack."""
    a, _, inv_psi1, psi2, F, tau2 = model.parameters
    kernel = inv_psi1 == 0
    w1 = model.w_at(np.where(kernel, 2 * psi2, model.psi1))
    ratio = np.where(kernel, 0, (1 + a * w0) / (1 + a * w1))
    z = np.where(kernel, -1 / a, (w0 - w1) / (1 + a * w1))
    constants = Interpolating(model, w0, norm0).constants[1:]
    edge_pull, norm_pull = formulas.interpolator_pulls(z, ratio, *constants)
    slack = formulas.slack_best_excess(
        ratio / (1 + a * w0), model.spare(psi2), inv_psi1, psi2, F, tau2
    )
    end = np.where(kernel, model.math.number(np.inf), (w1 - w0) / (1 + a * w0))
    cases = Cases(model, "excess")
    cases.set(edge_pull + norm_pull / room <= 1, excess=slack)
    cases.solve(True, _search, room, w0, norm0, end)
    return cases.values


def best_interpolator(model: Model, room: Array, least: Values) -> Values:
    """inf R − τ² over the interpolators in the ball, as `excess`."""
    cases = interpolating_cases(model, room, "excess")
    # With μ₁ = 0 the risk grows with the norm alone, so the least norm is best.
    cases.set((room == 0) | (model.mu1_sq == 0) | (least["norm"] == 0), excess=least["excess"])
    cases.solve(True, _roomy, room, least["w"], least["norm"])
    return cases.values
