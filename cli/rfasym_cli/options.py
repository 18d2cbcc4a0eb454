"""Flags that several commands share, so that a name means one thing everywhere."""

from collections.abc import Callable
from typing import Any, TypeAlias

import click

from rfasym_cli.messages import flag

Decorator: TypeAlias = Callable[[Callable[..., Any]], Callable[..., Any]]


def _range(help: str) -> dict[str, Any]:
    return {"metavar": "RANGE", "help": help}


# Defaults live in the library: a flag that is not given is not passed.
_SHARED: dict[str, dict[str, Any]] = {
    "psi2": _range("Samples per dimension, n/d."),
    "psi1": _range("Features per dimension, N/d.  [default: inf, the kernel limit]"),
    "tau2": _range("Variance of the label noise.  [default: 0]"),
    "signal": _range("Squared norm of the linear target.  [default: 1]"),
    "target": {"metavar": "FORMULA", "help": "g in y = g(<beta,x>) + noise, in place of --signal."},
    "activation": {"metavar": "SPEC", "help": "A name or a formula in x.  [default: relu]"},
    "mu1": _range("With --mu-star, in place of --activation."),
    "mu_star": _range("The size of the activation's nonlinear part."),
    "ridge": _range("The fit's penalty on psi1*|a|^2.  [default: 0]"),
    "max_train_error": _range(
        "T allows this training error; 'fit' takes the fit's own.  [default: 0]"
    ),
    "alpha": _range("The ball is alpha times column A.  [default: 1.5]"),
    "ball": _range("The bound on psi1*|a|^2, in place of --alpha."),
    "lam": _range("The Lagrange multiplier of the ball."),
    "digits": {"type": int, "help": "Compute this many correct digits, up to 200."},
    "n": _range("Number of samples."),
    "p": _range("Number of features."),
    "features": {
        "metavar": "KIND",
        "help": "gaussian, sphere, onehot, network, ntk, fourier-bias, fourier-sincos, "
        "polynomial, or a file from 'rfasym train'.",
    },
    "widths": {"metavar": "LIST", "help": "Hidden layers, or 'none'.  [default: 256,256; ntk 6]"},
    "bias": {"is_flag": True, "default": None, "help": "Give the network standard normal biases."},
    "scale": {"metavar": "NUMBER", "help": "Standard deviation of the frequencies.  [default: 1]"},
    "degree": {"type": int, "help": "Of the polynomial kernel.  [default: 4]"},
    "offset": {"metavar": "NUMBER", "help": "The polynomial kernel's constant.  [default: 1]"},
    "reps": {"type": int, "help": "Repetitions.  [default: 20]"},
    "seed": {"type": int, "help": "[default: 0]"},
    "jobs": {"type": int, "help": "Local worker processes.  [default: 1]"},
    "scheduler": {"metavar": "ADDRESS", "help": "Run on a Dask cluster, in place of --jobs."},
    "checkpoint": {"metavar": "FILE", "help": "Keep finished repetitions, to resume or extend."},
    "decimal": {"metavar": "point|comma", "help": "For a file whose numbers are ambiguous."},
    "latex": {"is_flag": True, "help": "Print the formulas as LaTeX."},
}


def option(name: str, **settings: Any) -> Decorator:
    """The flag for a library argument. Naming the argument keeps --N and --n apart."""
    return click.option(flag(name), name, **(_SHARED.get(name, {}) | settings))


def options(*names: str, **settings: Any) -> Decorator:
    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        for name in reversed(names):
            command = option(name, **settings)(command)
        return command

    return decorate


runner_options = options("seed", "jobs", "scheduler", "checkpoint")


def map_options(command: Callable[..., Any]) -> Callable[..., Any]:
    activation = option("activation", help="Of network and ntk.  [default: tanh]")
    return activation(options("widths", "bias", "scale", "degree", "offset")(command))


def given(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value not in (None, ())}
