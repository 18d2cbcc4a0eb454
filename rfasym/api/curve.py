"""`curve`: 𝒰, 𝒯, 𝒜 and ℛ in the proportional limit."""

from __future__ import annotations

import math
from typing import cast

from rfasym.activations.function import Spec, Specs
from rfasym.api.several import for_each_activation, is_several
from rfasym.api.table import Table, as_table
from rfasym.core.arguments import signal_argument
from rfasym.core.grid import Numbers
from rfasym.theory.asked import asked_with
from rfasym.theory.curve import curve_record
from rfasym.theory.setting import Setting


def curve(
    psi2: Numbers,
    *,
    psi1: Numbers = math.inf,
    d: Numbers | None = None,
    tau2: Numbers = 0.0,
    signal: Numbers | None = None,
    target: Spec | None = None,
    activation: Specs | None = None,
    mu1: Numbers | None = None,
    mu_star: Numbers | None = None,
    ridge: Numbers = 0.0,
    max_train_error: Numbers = 0.0,
    alpha: Numbers | None = None,
    ball: Numbers | None = None,
    details: bool = False,
    decompose: bool = False,
    ensemble: Numbers | None = None,
    digits: int | None = None,
) -> Table:
    """The bounds U and T, and the fit's norm A and risk R, as d → ∞ (Yang, Bai and Mei, 2021).

    Every number may be an array, and they broadcast; or a range such as "1..1e6:log61", which
    takes an axis of its own. A value that does not exist is NaN, and `status` says why.

    Args:
        psi2: Samples per dimension, n/d.
        psi1: Features per dimension, N/d. The default, inf, is the exact kernel limit.
        d: Answer at this dimension, through the model's spectrum, and not in the limit. The limit
            needs n ≪ d²/2; this does not.
        tau2: The variance of the label noise. Every risk includes it; `*_excess` do not.
        signal: ‖β‖² of the linear target. Default 1.
        target: g in y = g(⟨β,x⟩) + noise, in place of `signal`. Without `d` this is the paper's
            heuristic.
        activation: A name, a formula in x or a callable. Default "relu". It is centred. A list,
            or "relu,tanh", takes a new first axis.
        mu1: With `mu_star`, the activation's coefficients, in place of `activation`.
        mu_star: See `mu1`.
        ridge: κ in the fit's objective R̂(a) + κψ₁‖a‖², or "optimal" for the κ that minimises R.
        max_train_error: T is the worst risk in the ball at this training error or less. "fit"
            takes the fit's own. Above 0 this is our derivation, not a theorem.
        alpha: The ball is alpha times the column A. Default 1.5.
        ball: The bound on ψ₁‖a‖², in place of `alpha`.
        details: Add each bound's λ, (m₁,m₂) and edge; the fit's bias, variance and training
            error; the noise bound; `R_best`, the least risk of an interpolator in the ball; and
            `R_least`, the least risk there at `max_train_error`.
        decompose: Add `bias2` and the five variances, which sum to R − τ².
        ensemble: Add `R_ensemble`, the risk of the mean of this many fits to one sample, each with
            features of its own.
        digits: Compute in mpmath to this many correct digits, up to 200. 0.1 is then one tenth.
    """
    if is_several(activation):
        return for_each_activation(curve, locals())
    asked, rest = asked_with(ridge, max_train_error, alpha, ball, details, decompose, ensemble)
    numbers = {"d": d, "psi1": psi1, "psi2": psi2, "tau2": tau2, **signal_argument(signal, target)}
    one = cast("Spec | None", activation)
    setting = Setting.of("curve", numbers | rest, one, mu1, mu_star, target=target, digits=digits)
    return as_table(curve_record(setting, asked._replace(papers_details=True)))
