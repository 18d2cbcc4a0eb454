"""The model's arguments, as every asymptotic command takes them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from rfasym.activations.function import Function, Spec, resolve
from rfasym.activations.hermite import coefficients, nonlinear_coefficients
from rfasym.activations.notes import activation_notes
from rfasym.api.table import Table
from rfasym.core.arguments import only_one, whole
from rfasym.core.arrays import Array
from rfasym.core.errors import InputError
from rfasym.core.grid import MAX_POINTS, Numbers, make_grid
from rfasym.theory import precision

MAX_PRECISE_POINTS = 10**5

# A coefficient's relative error is amplified a few times at most, and 1e-10 is promised.
_COEFFICIENT_ACCURACY = 2e-11


@dataclass(frozen=True)
class Setting:
    """The numeric arguments on one grid, with the functions that supply the rest."""

    grid: Mapping[str, Array]
    activation: Function | None
    target: Function | None
    digits: int | None

    @classmethod
    def of(
        cls,
        numbers: Mapping[str, Any],
        activation: Spec | None,
        mu1: Numbers | None,
        mu_star: Numbers | None,
        *,
        target: Spec | None = None,
        digits: int | None = None,
        limit: int = MAX_POINTS,
    ) -> "Setting":
        if (mu1 is None) != (mu_star is None):
            raise InputError("`mu1` and `mu_star` go together; give both, or `activation` instead")
        only_one(activation=activation, mu1=mu1)
        for name in ("psi1", "psi2", "tau2"):
            if name in numbers and numbers[name] is None:
                raise InputError(f"`{name}` is missing; give a number or a range")
        if digits is not None:
            digits, limit = whole("digits", digits), min(limit, MAX_PRECISE_POINTS)
        grid = make_grid({**numbers, "mu1": mu1, "mu_star": mu_star}, limit=limit, digits=digits)
        function = (
            None if mu1 is not None else resolve("relu" if activation is None else activation)
        )
        return cls(grid, function, None if target is None else resolve(target, "target"), digits)

    def constants(self, digits: int | None = None) -> tuple[dict[str, Any], list[str]]:
        """What the activation and the target contribute to every point, and notes on them."""
        constants: dict[str, Any] = {}
        notes: list[str] = []
        for function in filter(None, (self.activation, self.target)):
            is_target = function is self.target
            found = coefficients(function) if is_target else nonlinear_coefficients(function)
            if digits is not None:
                from rfasym.activations.precise import precise_coefficients

                found = precise_coefficients(function, digits)
            notes += activation_notes(function, found)
            sizes = [abs(mu) for mu in found[1:3] if mu != 0]
            if digits is None and sizes and found.error > _COEFFICIENT_ACCURACY * min(sizes):
                notes.append(
                    f"the {function.argument}'s coefficients are good to only {found.error:.1e}"
                )
                constants["mu_star"] = np.nan
            if is_target:
                constants |= {"signal": found.mu1**2, "nonlinear": found.mu_star**2}
            else:
                constants = {"mu1": found.mu1, "mu_star": found.mu_star} | constants
        return constants, notes

    def table(
        self, command: str, solver: precision.Solver, order: tuple[str, ...], notes: list[str]
    ) -> Table:
        """Run the solver. Columns named in `order` come first, in that order."""
        shape = next(iter(self.grid.values())).shape
        inputs: dict[str, Array] = {}
        remarks: list[str] = []

        def grid_at(digits: int | None) -> dict[str, Array]:
            constants, remarks[:] = self.constants(digits)
            inputs.update(self.grid if digits is None else _as_mpmath(self.grid))
            inputs.update({n: np.broadcast_to(np.array(v), shape) for n, v in constants.items()})
            return inputs

        if self.digits is None:
            columns = precision.in_float64(solver, grid_at(None))
        else:
            columns = precision.to_digits(solver, grid_at, self.digits, _longest(self.grid))
        inputs.pop("nonlinear", None)
        given: dict[str, Any] = dict(inputs)
        given |= {f.argument: f.name for f in (self.activation, self.target) if f is not None}
        everything = given | columns
        if self.digits is not None:
            everything = {name: rounded(column, self.digits) for name, column in everything.items()}
        ordered = {name: everything[name] for name in order if name in everything} | everything
        parameters = tuple(name for name in ordered if name in given)
        return Table(command, ordered, parameters, remarks + notes, self.digits)


def _as_mpmath(grid: Mapping[str, Array]) -> dict[str, Array]:
    import mpmath

    convert = np.frompyfunc(lambda exact: mpmath.mpf(str(exact).replace("Infinity", "inf")), 1, 1)
    return {name: np.asarray(convert(column), dtype=object) for name, column in grid.items()}


def _longest(grid: Mapping[str, Array]) -> int:
    return max(len(exact.as_tuple().digits) for column in grid.values() for exact in column.flat)


def rounded(column: Any, digits: int) -> Any:
    """mpmath numbers cut to the digits that are right. Text is left alone."""
    from rfasym.io.files import from_decimals
    from rfasym.io.text import decimal

    array = np.asarray(column, dtype=object)
    if isinstance(array.flat[0], str):
        return column
    return from_decimals([decimal(value, digits) for value in array.flat], digits).reshape(
        array.shape
    )
