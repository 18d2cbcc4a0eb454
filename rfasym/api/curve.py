"""`curve`: 𝒰, 𝒯, 𝒜 and ℛ in the proportional limit."""

import math

from rfasym.activations.function import Spec
from rfasym.api.setting import Setting
from rfasym.api.table import Table
from rfasym.core.arguments import ball_arguments, signal_argument
from rfasym.core.grid import Numbers
from rfasym.core.parameters import PARAMETERS
from rfasym.theory.quantities import CurveColumns

PARAMETER_ORDER = (
    *("psi1", "psi2", "tau2", "signal", "target", "activation", "mu1", "mu_star"),
    *("ridge", "max_train_error", "alpha", "ball", "lam"),
)


def curve(
    psi2: Numbers,
    *,
    psi1: Numbers = math.inf,
    tau2: Numbers = 0.0,
    signal: Numbers | None = None,
    target: Spec | None = None,
    activation: Spec | None = None,
    mu1: Numbers | None = None,
    mu_star: Numbers | None = None,
    ridge: Numbers = 0.0,
    max_train_error: Numbers = 0.0,
    alpha: Numbers | None = None,
    ball: Numbers | None = None,
    details: bool = False,
    digits: int | None = None,
) -> Table:
    """The bounds U and T, and the fit's norm A and risk R, as d → ∞ (Yang, Bai and Mei, 2021).

    Every number may be an array, and they broadcast; or a range such as "1..1e6:log61", which
    takes an axis of its own. A value that does not exist is NaN, and `status` says why.

    Args:
        psi2: Samples per dimension, n/d.
        psi1: Features per dimension, N/d. The default, inf, is the exact kernel limit.
        tau2: The variance of the label noise. Every risk includes it; `*_excess` do not.
        signal: ‖β‖² of the linear target. Default 1.
        target: g in y = g(⟨β,x⟩) + noise, in place of `signal`. The paper's heuristic.
        activation: A name, a formula in x or a callable. Default "relu". It is centred.
        mu1: With `mu_star`, the activation's coefficients, in place of `activation`.
        mu_star: See `mu1`.
        ridge: κ in the fit's objective R̂(a) + κψ₁‖a‖², or "optimal" for the κ that minimises R.
        max_train_error: T is the worst risk in the ball at this training error or less. "fit"
            takes the fit's own. Above 0 this is our derivation, not a theorem.
        alpha: The ball is alpha times the column A. Default 1.5.
        ball: The bound on ψ₁‖a‖², in place of `alpha`.
        details: Add each bound's λ, (m₁,m₂) and edge; the fit's bias, variance and training
            error; the noise bound; and the best interpolator's risk.
        digits: Compute in mpmath to this many correct digits, up to 200. 0.1 is then one tenth.
    """
    numbers = {"psi1": psi1, "psi2": psi2, "tau2": tau2, **signal_argument(signal, target)}
    numbers["ridge"] = PARAMETERS["ridge"].numbers(ridge)
    numbers["max_train_error"] = PARAMETERS["max_train_error"].numbers(max_train_error)
    numbers |= ball_arguments(alpha, ball)
    setting = Setting.of(numbers, activation, mu1, mu_star, target=target, digits=digits)
    notes = []
    if target is not None:
        notes.append("`target` follows the paper's heuristic: its nonlinear part acts as noise")
    if "max_train_error" not in setting.grid or setting.grid["max_train_error"].any():
        notes.append("T at a training error above 0 is our derivation, not a theorem of the paper")
    if details:
        notes.append("R_best is our derivation, not a theorem of the paper")
    return setting.table("curve", CurveColumns(details), PARAMETER_ORDER, notes)
