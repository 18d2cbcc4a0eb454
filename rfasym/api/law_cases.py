"""Which derived law holds at one point of parameter space, and its numbers there."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import mpmath
import numpy as np
import sympy

from rfasym.api.curve import curve
from rfasym.api.table import Table
from rfasym.core.arrays import FloatArray
from rfasym.symbolic import symbols
from rfasym.symbolic.bound_kernels import w0
from rfasym.symbolic.law import Law
from rfasym.symbolic.sample_laws import against_samples, v
from rfasym.symbolic.width_laws import against_width

QUANTITIES = ("A", "R", "T", "U")
NUMBERS = ("limit", "exponent", "constant", "next_exponent", "next_constant", "onset")

_DIGITS = 40
_WITHIN = 0.01


@cache
def _function(expression: sympy.Expr) -> Any:
    arguments = sorted(expression.free_symbols, key=str)
    compiled = sympy.lambdify(arguments, expression, "mpmath")
    return lambda values: compiled(*(values[symbol] for symbol in arguments))


@dataclass(frozen=True)
class LawCase:
    """`point` holds `curve`'s arguments. With ψ₂ the laws are against ψ₁; without, against ψ₂."""

    point: Mapping[str, float]
    ball_exponent: float

    @property
    def against_width(self) -> bool:
        return "psi2" in self.point

    @cached_property
    def _values(self) -> dict[sympy.Symbol, Any]:
        with mpmath.workdps(_DIGITS):
            exact = {name: mpmath.mpf(repr(value)) for name, value in self.point.items()}
            exact |= {
                "F": exact["signal"],
                "mu1_sq": exact["mu1"] ** 2,
                "mu_star_sq": exact["mu_star"] ** 2,
            }
        return {sympy.Symbol(name): value for name, value in exact.items()}

    @cached_property
    def _kernel_limit(self) -> Table:
        arguments: dict[str, Any] = dict(self.point)
        return curve(**arguments, details=True, digits=_DIGITS)

    def law(self, quantity: str) -> Law | str:
        """The law, or the status that says why there is none."""
        point = self.point
        if point["mu_star"] != point["mu_star"]:
            return "needs_digits"
        if point["mu1"] == 0 or (quantity == "U" and point.get("alpha", point.get("ball")) == 0):
            return "not_covered"
        if quantity == "T" and point.get("alpha", 2) <= 1:
            return self.law("R") if point["alpha"] == 1 else "ball_too_small"
        if self.against_width:
            return self._width_law(quantity)
        exponent = sympy.Rational(repr(self.ball_exponent)) if "ball" in point else None
        law = against_samples(point["signal"] > 0, point["tau2"] > 0, exponent).get(quantity)
        if law is None:
            return "not_covered"
        with mpmath.workdps(_DIGITS):
            room = _function(law.needs_positive)(self._values)
        if abs(room) <= 1e-13 * point.get("ball", 0):
            return "not_covered"
        return law if room > 0 else "ball_too_small"

    def _width_law(self, quantity: str) -> Law | str:
        limit = self._kernel_limit
        if quantity in "AR":
            return against_width("ball" in self.point)[quantity] if limit.A > 0 else "not_covered"
        if limit[quantity] != limit[quantity]:
            return "ball_too_small"
        # At either end of the curve the minimum is not stationary, and the exponent is not −1.
        if limit[f"m2_{quantity}"] == 0 or limit[f"m1_{quantity}"] == 0:
            return "not_covered"
        return against_width("ball" in self.point)[quantity]

    def roots(self, quantity: str, law: Law) -> dict[sympy.Symbol, Any]:
        """The values of the law's algebraic constants."""
        values, roots = self._values, {}
        with mpmath.workdps(_DIGITS):
            for symbol in law.roots.keys() & {v, w0}:
                equation, low, high = (
                    _function(law.roots[symbol]),
                    mpmath.mpf(-200),
                    mpmath.mpf(200),
                )
                for _ in range(mpmath.mp.prec + 10):
                    middle = (low + high) / 2
                    below = equation(values | {symbol: mpmath.exp(middle)}) < 0
                    low, high = (middle, high) if below else (low, middle)
                roots[symbol] = mpmath.exp(high)
            if symbols.w in law.roots:
                m1, m2 = (self._kernel_limit[f"{m}_{quantity}"].item() for m in ("m1", "m2"))
                roots[symbols.w] = m1 * (1 - m2)
        return roots

    def row(self, quantity: str) -> tuple[list[float], str]:
        """The values of NUMBERS, and a status."""
        law = self.law(quantity)
        if isinstance(law, str):
            return [np.nan] * len(NUMBERS), law
        with mpmath.workdps(_DIGITS):
            limit, terms = law.numbers(self._values | self.roots(quantity, law))
        found = [
            float(number) for number in (limit, *terms[0], *(terms[1:] or [(np.nan, np.nan)])[0])
        ]
        onset = self._onset(quantity, *found[:3])
        problems = ["no_next_term"] * (len(terms) < 2) + ["no_onset"] * (onset != onset)
        return [*found, onset], ";".join(problems) or "ok"

    def _above_limit(self, quantity: str, limit: float, psi: FloatArray) -> FloatArray:
        arguments: dict[str, Any] = dict(self.point)
        if self.against_width:
            return np.asarray(curve(**arguments, psi1=psi)[quantity] - limit)
        if "ball" in arguments:
            arguments["ball"] = (
                np.exp(np.clip(self.ball_exponent * np.log(psi), -300, 300)) * arguments["ball"]
            )
        return curve(psi, **arguments)[f"{quantity}_excess" if limit else quantity]

    def _onset(self, quantity: str, limit: float, exponent: float, constant: float) -> float:
        """The last ψ at which the leading term is off by 1%: a scan, then zooms on that step."""
        low, high = 1e-6, 1e16
        if self.against_width:
            # Stop where the difference from the kernel value would run out of float64's digits.
            low = 1e-3 * self.point["psi2"]
            high = max(1e10 * abs(constant / limit), 10 * low)
        for zoom in range(4):
            psi = np.geomspace(low, high, 200)
            with np.errstate(all="ignore"):
                ratio = constant * psi**exponent / self._above_limit(quantity, limit, psi)
            known = np.flatnonzero(np.isfinite(ratio))
            off = (
                np.flatnonzero(~(abs(ratio - 1) <= _WITHIN)[: known[-1] + 1])
                if len(known)
                else known
            )
            if not len(known) or (len(off) and off[-1] == known[-1]):
                return float(high) if zoom else np.nan
            if not len(off):
                return float(low)
            low, high = psi[off[-1]], psi[off[-1] + 1]
        return float(f"{high:.6g}")
