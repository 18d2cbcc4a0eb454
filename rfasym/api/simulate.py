"""`simulate`: U, T, A and R of the exact problem, on the sphere or for a finite spectrum."""

from __future__ import annotations

from functools import partial
from typing import Any, cast

from rfasym.activations.function import Spec, Specs, resolve
from rfasym.api import between
from rfasym.api.curve import curve
from rfasym.api.lagrangian import lagrangian
from rfasym.api.predict import predict
from rfasym.api.several import for_each_activation, is_several
from rfasym.api.table import Table, as_table
from rfasym.core.arguments import signal_argument
from rfasym.core.grid import Numbers
from rfasym.finite.choice import is_sphere, spectrum_sizes, sphere_sizes
from rfasym.finite.on_spectrum import Spectra, simulate_spectrum
from rfasym.finite.on_sphere import Sphere, Theories, simulate_sphere
from rfasym.finite.request import Request, fit_arguments
from rfasym.io.atomic import PathLike
from rfasym.montecarlo.settings import plan_of
from rfasym.spectra.choice import choose_spectrum
from rfasym.spectra.files import as_record
from rfasym.spectra.power import power_law


def simulate(
    *,
    d: Numbers | None = None,
    N: Numbers | None = None,
    n: Numbers | None = None,
    psi1: Numbers | None = None,
    psi2: Numbers | None = None,
    spectrum: Any = None,
    decimal: str | None = None,
    decay: Numbers | None = None,
    target_decay: Numbers | None = None,
    size: Numbers | None = None,
    tau2: Numbers = 0.0,
    signal: Numbers | None = None,
    target: Spec | None = None,
    activation: Specs = "relu",
    centre: bool = True,
    ridge: Numbers = 0.0,
    max_train_error: Numbers = 0.0,
    alpha: Numbers | None = None,
    ball: Numbers | None = None,
    lam: Numbers | None = None,
    details: bool = False,
    compare: bool = False,
    reps: int = 20,
    seed: int = 0,
    jobs: int = 1,
    scheduler: str | None = None,
    checkpoint: PathLike | None = None,
) -> Table:
    """Means of A, R, T and U, each with `_stderr`, over random instances.

    The model is `curve`'s at a given `d`, or `predict`'s for a finite spectrum with whole
    multiplicities. The population risk is exact, and U and T are global maxima. Arguments not
    listed here are those functions'.

    Args:
        d: The input dimension.
        N: The number of features. With a spectrum the default is inf, the kernel itself.
        n: The number of samples.
        psi1: N/d, in place of `N`. The table shows the rounded count.
        psi2: n/d, in place of `n`, likewise.
        spectrum: In place of `d`; or give `decay`, `target_decay` and `size`.
        centre: Subtract μ₀ from the activation. Without it U grows like √d.
        ridge: "optimal" takes the optimum of `curve`'s limit, or of `predict`, for all instances.
        alpha: The ball is alpha times each instance's own A. Default 1.5.
        lam: On the sphere, add the Lagrangians (20) and (21) at this multiplier, their norms and
            their edges.
        details: Add `train_error`, `variance`, `R_best` and `R_least`.
        compare: Add each quantity's `_theory`, and its `_gap` from it in standard errors. On the
            sphere that is the limit, which needs n ≪ d²/2; other rows have the status
            `beyond_limit`. `A_at_d`, `R_at_d`, `T_at_d` and `U_at_d` are `curve` at this `d`.
        reps: The number of instances.
        seed: An instance depends only on the seed, its index, its model and its size.
        jobs: Local worker processes.
        scheduler: The address of a Dask scheduler, in place of `jobs`.
        checkpoint: A file that keeps finished repetitions, to resume or extend the run. Of several
            activations, which share their draws, the second uses that name with -2, and so on.

    Returns:
        The parameters, the means, `infeasible` and `status`. `infeasible` counts the repetitions
        in which T does not exist; T averages the others. `samples["U"]` holds each repetition's
        values along its first axis.

    Raises:
        InputError: For bad input, and for sizes that memory or float64 can't hold.
    """
    if is_several(activation) and d is not None:
        table = for_each_activation(simulate, locals())
        return between.on_sphere(table, activation, target, details)
    plan = plan_of("simulate", reps, seed, jobs, scheduler, checkpoint)
    fit = fit_arguments(ridge, max_train_error, alpha, ball)
    law = {"decay": decay, "target_decay": target_decay, "size": size}
    of_sphere: dict[str, Any] = {
        "d": d,
        "psi1": psi1,
        "psi2": psi2,
        "signal": signal,
        "target": target,
    }
    of_sphere |= {"activation": activation, "centre": centre, "lam": lam}
    if not is_sphere(of_sphere, {"spectrum": spectrum, **law, "decimal": decimal}):
        chosen = choose_spectrum(spectrum, None, decimal, decay, target_decay, size)
        numbers = chosen.power_law | spectrum_sizes(N, n, tau2) | fit
        spectra = Spectra(chosen.spectrum, power_law, chosen.names, chosen.notes)
        theory = partial(predict, spectrum=chosen.spectrum and as_record(chosen.spectrum))
        record = simulate_spectrum(spectra, Request.of(numbers, details, compare, plan), theory)
        return between.on_spectrum(as_table(record), theory.keywords["spectrum"], details)
    numbers = sphere_sizes(d, N, n, psi1, psi2, tau2) | signal_argument(signal, target) | fit
    request = Request.of(numbers | {"lam": lam}, details, compare, plan)
    labels = None if target is None else resolve(target, "target")
    one = cast("Spec", activation)
    theories = Theories(
        partial(curve, activation=one, target=target), partial(lagrangian, activation=one)
    )
    record = simulate_sphere(Sphere(resolve(one), labels, centre), request, theories)
    return between.on_sphere(as_table(record), one, target, details)
