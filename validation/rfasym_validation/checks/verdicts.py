"""What a check is, and how a table of them is judged."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

import rfasym

FALSE_ALARMS = 0.001
"""The chance that correct code fails anywhere in the table."""
DETECTABLE = 0.05
"""A check passes only if its data exclude an error of this relative size."""
_EXCLUSION_CONFIDENCE = 0.99


class Theory(NamedTuple):
    """What is on trial. The tests put wrong theories here."""

    curve: Callable[..., rfasym.Table] = rfasym.curve
    lagrangian: Callable[..., rfasym.Table] = rfasym.lagrangian
    stationary: Callable[..., rfasym.Table] = rfasym.stationary
    predict: Callable[..., rfasym.Table] = rfasym.predict


@dataclass(frozen=True)
class Check:
    name: str
    source: str
    expected: float
    measured: float
    allowance: float = 0.0
    """The tolerance for what is not chance: rounding, or what extrapolation leaves."""
    stderr: float = 0.0
    freedom: int = 1
    relation: Literal["equals", "at least", "below"] = "equals"
    scale: float | None = None
    """What a relative error is relative to, if not the expected value."""
    trusted: bool = True
    """False where the simulation is too far from d = ∞ to convict the theory."""

    def judge(self, chance_checks: int) -> tuple[float, str]:
        """The tolerance and the verdict. The table's false alarms are shared out (Bonferroni)."""
        from scipy.special import stdtrit

        errors = stdtrit(self.freedom, 1 - FALSE_ALARMS / (2 * max(chance_checks, 1)))
        tolerance, gap = self.allowance + errors * self.stderr, self.measured - self.expected
        if not self.trusted:
            return tolerance, "inconclusive"
        # How far the data lie on the wrong side of the claim.
        excess = {"equals": abs(gap), "at least": -gap, "below": gap}[self.relation]
        if not excess <= tolerance:
            return tolerance, "fail"
        if self.relation == "below":
            # The claim is strict, so the data must exclude equality.
            undecided = "inconclusive" if self.stderr else "fail"
            return tolerance, "pass" if excess < -tolerance else undecided
        largest_error = (
            excess + self.allowance + stdtrit(self.freedom, _EXCLUSION_CONFIDENCE) * self.stderr
        )
        sharp = self.stderr == 0 or largest_error < DETECTABLE * abs(self.scale or self.expected)
        return tolerance, "pass" if sharp else "inconclusive"


def exact(name: str, source: str, expected: float, measured: float, relative: float) -> Check:
    return Check(name, source, float(expected), float(measured), relative * abs(float(expected)))


def worst_of(name: str, source: str, expected: object, measured: object, relative: float) -> Check:
    """An exact check over many values, shown at the one that agrees least."""
    wanted, found = np.broadcast_arrays(
        np.asarray(expected, dtype=float), np.asarray(measured, dtype=float)
    )
    worst = np.argmax(abs(found / wanted - 1))
    return exact(name, source, wanted.flat[worst], found.flat[worst], relative)


def tabulate(checks: Sequence[Check]) -> rfasym.Table:
    chance_checks = sum(check.stderr > 0 for check in checks)
    tolerances, verdicts = zip(*(check.judge(chance_checks) for check in checks), strict=True)
    fields = {
        "check": "name",
        "source": "source",
        "measured": "measured",
        "relation": "relation",
        "expected": "expected",
    }
    columns = {
        column: [getattr(check, name) for check in checks] for column, name in fields.items()
    }
    counts = ", ".join(
        f"{verdicts.count(word)} {word}" for word in ("pass", "inconclusive", "fail")
    )
    notes = [counts]
    if "inconclusive" in verdicts:
        notes.append(
            f"inconclusive: the data fit the theory but can't exclude a {DETECTABLE:.0%} error"
        )
    return rfasym.Table(
        "validate", columns | {"tolerance": tolerances, "verdict": verdicts}, (), notes
    )
