"""𝒰, 𝒯 and their spectral edges: the dual minimisation, and the cases that need no search."""

from functools import partial

import numpy as np

from rfasym.core.arrays import Array
from rfasym.theory import formulas
from rfasym.theory.branches import Branch, Interpolating, Uniform
from rfasym.theory.model import Cases, Model, Values, withhold
from rfasym.theory.roots import find_balance, is_sharp

_DETAILS = ("lam", "m1", "m2")


def _runs_to_far_end(model: Model, ball: Array) -> Array:
    """Where the balance stays below 1, so that the minimum is at x = ∞. The same for 𝒰 and 𝒯."""
    a, b, inv_psi1, psi2, F, tau2 = model.parameters
    flat = a == 0
    possible: Array = flat | ((F == 0) & (inv_psi1 == 0))
    if possible.any():
        # With μ₁ = 0 the limit is reached from A = 𝒜 on, and rounding must not lose α = 1.
        capacity = np.where(
            flat, b * model.spare(psi2) * (1 + 32 * model.math.rounding), a * (1 - psi2)
        )
        possible &= psi2 * (F + tau2) / ball <= capacity
    return possible


def _far_end(model: Model, ball: Array) -> Values:
    lam = formulas.far_end(model.mu1_sq, model.mu_star_sq, model.inv_psi1)
    excess = model.F + lam * ball
    flat = model.mu1_sq == 0
    m1 = np.where(flat, model.math.number(-np.inf), -1 / np.where(flat, 1, model.mu1_sq))
    m2 = model.math.full(model.size, 0)
    return {"bound": excess + model.tau2, "excess": excess, "lam": lam, "m1": m1, "m2": m2}


def _minimise(branch: Branch, room: Array, details: bool) -> tuple[Values, Array]:
    """The stationary point for this much norm, and where its own digits are in doubt."""
    math, inverse_room = branch.model.math, 1 / room
    arguments = [inverse_room, *branch.constants]
    start = branch.start(inverse_room)
    y = find_balance(
        branch.balance, arguments, start, math, slope=branch.power, half_digits=not details
    )
    blunt = ~is_sharp(branch.balance, arguments, y, math) if details else np.zeros(0, dtype=bool)
    return branch.point(y), blunt


def _search_uniform(model: Model, ball: Array, details: bool) -> Values:
    point, blunt = _minimise(Uniform(model), ball, details)
    penalty = point["lam"] * ball
    point |= {"bound": point["value"] + penalty, "excess": point["excess"] + penalty}
    return withhold(point, blunt, model.math, *_DETAILS)


def uniform_bound(model: Model, ball: Array, details: bool) -> Values:
    """𝒰 as `bound`, 𝒰 − τ² as `excess` and, with `details`, the optimal λ and (m₁,m₂)."""
    cases = Cases(model, "bound", "excess", *_DETAILS[: 3 * details])
    cases.set(ball != ball)
    cases.set(ball == 0, bound=0, excess=-model.tau2, lam=np.inf, m1=0, m2=1)
    cases.set(ball == np.inf, bound=np.inf, excess=np.inf)
    cases.solve(_runs_to_far_end(model, np.where(cases.open, ball, 1)), _far_end, ball)
    cases.solve(True, partial(_search_uniform, details=details), ball)
    return cases.values


def _search_interpolating(
    model: Model, room: Array, blur: Array, w0: Array, norm0: Array, excess0: Array, details: bool
) -> Values:
    point, blunt = _minimise(Interpolating(model, w0, norm0), room, details)
    point["excess"] = excess0 + point["gain"] + point["lam"] * room
    withhold(point, blunt, model.math, *_DETAILS)
    # λ is d𝒯/dA, so this is what the room's own error does to 𝒯.
    return withhold(point, point["lam"] * blur > model.math.accuracy * point["excess"], model.math)


def interpolating_cases(model: Model, room: Array, *names: str) -> Cases:
    """The cases in which the ball holds no interpolator, or only a = 0, already settled."""
    cases = Cases(model, *names)
    narrow = model.psi1 <= model.psi2
    if narrow.any():
        only_zero = narrow & (model.F == 0) & (model.tau2 == 0)
        cases.set(only_zero, "only_zero" if "lam" in names else None, excess=0)
        cases.set(narrow, "no_interpolator")
    cases.set(room != room, "needs_digits")
    cases.set(room < 0, "ball_too_small")
    return cases


def interpolator_bound(
    model: Model, room: Array, blur: Array, least: Values, details: bool
) -> Values:
    """𝒯 − τ² as `excess`, for a ball `room` ± `blur` above the ridgeless fit `least`."""
    cases = interpolating_cases(model, room, "excess", *_DETAILS[: 3 * details])
    cases.set(room == 0, excess=least["excess"], lam=np.inf, m1=0, m2=np.inf)
    ball = np.where(cases.open, least["norm"] + room, 1)
    cases.solve((model.mu1_sq == 0) | _runs_to_far_end(model, ball), _far_end, ball)
    search = partial(_search_interpolating, details=details)
    cases.solve(True, search, room, blur, least["w"], least["norm"], least["excess"])
    return cases.values


def _edge_of(branch: Branch) -> Values:
    no_norm_pull = branch.model.math.full(branch.model.size, 0)
    arguments = [no_norm_pull, *branch.constants]
    start = branch.start(no_norm_pull)
    y = find_balance(branch.balance, arguments, start, branch.model.math, slope=branch.power)
    return {"edge": branch.point(y)["lam"], "y": y}


def _edge_cases(model: Model, cases: Cases) -> Cases:
    """Where λ falls for ever, its limit is the edge."""
    a, b, inv_psi1, psi2, *_ = model.parameters
    endless = np.where(a == 0, model.psi1 >= psi2, (inv_psi1 == 0) & (psi2 <= 1))
    cases.set(endless, edge=formulas.far_end(a, b, inv_psi1), y=np.inf)
    return cases


def uniform_edge(model: Model) -> Values:
    """λ_U of Assumption 4 as `edge`, and its coordinate `y`."""
    cases = _edge_cases(model, Cases(model, "edge", "y"))
    cases.solve(True, lambda part: _edge_of(Uniform(part)))
    return cases.values


def interpolator_edge(model: Model) -> Values:
    """λ_T likewise. It does not depend on the target, so no norm is needed."""
    cases = Cases(model, "edge", "y")
    cases.set(model.psi1 <= model.psi2)
    _edge_cases(model, cases).solve(
        True, lambda part: _edge_of(Interpolating(part, part.w_at(part.psi2), 0 * part.psi2))
    )
    return cases.values
