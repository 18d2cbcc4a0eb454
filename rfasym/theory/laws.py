"""The table of `laws`, and its formulas."""

from typing import Any

import numpy as np
import sympy

from rfasym.core import status
from rfasym.core.errors import InputError
from rfasym.core.record import Record
from rfasym.core.status import Status
from rfasym.symbolic.display import equation
from rfasym.theory.law_cases import QUANTITIES, Curve, Expansion, LawCase
from rfasym.theory.setting import PARAMETER_ORDER, Setting


def laws_record(curve: Curve, versus: str, setting: Setting) -> Record:
    given = {**setting.grid, **setting.constants(), **setting.names}
    inputs = {name: given[name] for name in (*PARAMETER_ORDER, "ball_exponent") if name in given}
    columns = {"versus": versus} | {name: np.expand_dims(each, -1) for name, each in inputs.items()}
    points = Record("laws", columns | {"quantity": np.array(QUANTITIES)})
    rows = [case.row(quantity) for case in _cases(curve, points) for quantity in QUANTITIES]
    found = {
        name: np.reshape(column, points.shape)
        for name, column in zip(Expansion._fields, zip(*rows, strict=True), strict=True)
    }
    found["status"] = status.labels(found["status"] | setting.status)
    remark = "these laws are our derivations; the paper fits their exponents"
    return Record("laws", {**points, **found}, tuple(columns), [*setting.notes, remark])


def _cases(curve: Curve, table: Record) -> list[LawCase]:
    """A table may come from a file, so its columns are all that is known of its points."""

    def at(row: int, name: str) -> float:
        return float(table[name].flat[row])

    fixed_ball = "ball" in table
    return [
        LawCase(
            curve,
            **{name: at(row, name) for name in ("tau2", "signal", "mu1", "mu_star")},
            psi2=at(row, "psi2") if table["versus"].flat[0] == "psi1" else None,
            ball=at(row, "ball" if fixed_ball else "alpha"),
            fixed_ball=fixed_ball,
            ball_exponent=at(row, "ball_exponent") if "ball_exponent" in table else 0.0,
        )
        for row in range(0, len(table), len(QUANTITIES))
    ]


def formulas_of(curve: Curve, table: Record) -> dict[str, Any]:
    if table.command != "laws" or len(table) != len(QUANTITIES):
        raise InputError("formulas need the laws at one point; give single values, not ranges")
    (case,) = _cases(curve, table)
    psi, formulas = sympy.Symbol(table["versus"].flat[0]), {}
    for row, quantity in enumerate(QUANTITIES):
        law = case.law(quantity)
        if isinstance(law, Status):
            continue
        exponents = (table["exponent"].flat[row], table["next_exponent"].flat[row])
        terms = [
            constant * psi**exponent
            for exponent, constant in law.terms
            if float(exponent) in exponents
        ]
        formulas[quantity] = equation(quantity, *([law.limit] if law.limit != 0 else []), *terms)
        for symbol, value in sorted(case.roots(quantity, law).items(), key=str):
            formulas[f"{quantity}: {symbol}"] = equation(law.roots[symbol], 0)
            formulas[f"{quantity}: {symbol} value"] = equation(symbol, sympy.Float(value, 15))
    return formulas
