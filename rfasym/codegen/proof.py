"""Exact proofs that two rational expressions are equal."""

import operator
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from typing import Any

import sympy
from sympy.polys.fields import field

Step = tuple[sympy.Symbol, sympy.Expr]
Claim = tuple[sympy.Expr, sympy.Expr]


class ProofError(Exception):
    """A claimed identity is false."""


def evaluate(
    expression: sympy.Expr, values: Mapping[sympy.Expr, Any], constant: Callable[[Any], Any]
) -> Any:
    """A rational expression's value in any ring whose elements have Python's operators."""
    if expression in values:
        return values[expression]
    if expression.is_Rational:
        return constant(expression)
    if expression.is_Pow and expression.exp.is_Integer:
        return evaluate(expression.base, values, constant) ** int(expression.exp)
    if expression.is_Add or expression.is_Mul:
        parts = (evaluate(part, values, constant) for part in expression.args)
        return reduce(operator.add if expression.is_Add else operator.mul, parts)
    raise ProofError(f"{expression} is not a rational function of the given symbols")


def prove(name: str, definitions: Iterable[Step], claims: Iterable[Claim]) -> None:
    """Check that each claim's sides are one rational function of the symbols left undefined."""
    definitions = [(symbol, sympy.sympify(value, strict=True)) for symbol, value in definitions]
    claims = [(left, sympy.sympify(right, strict=True)) for left, right in claims]
    defined = [symbol for symbol, _ in definitions]
    if len(set(defined)) != len(defined):
        raise ProofError(f"{name}: a symbol is defined twice")
    used = {s for pair in definitions + claims for side in pair for s in side.free_symbols}
    free = sorted(used - set(defined), key=str)
    rationals, *generators = field(free, sympy.QQ)
    values = dict(zip(free, generators, strict=True))
    for symbol, value in definitions:
        values[symbol] = evaluate(value, values, rationals)
    for left, right in claims:
        if evaluate(left - right, values, rationals) != 0:
            raise ProofError(f"{name}: {left} is not {right}")
