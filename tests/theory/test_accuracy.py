"""float64 against the same formulas in high precision, on the very same binary inputs."""

import os
from decimal import Decimal
from unittest.mock import patch

import mpmath
import numpy as np
import pytest

import rfasym

SIZE = 300
PROMISED = ("A", "R", "T", "U", "R_excess", "T_excess")
DETAILS = (
    "R_best",
    "bias",
    "variance",
    *(f"{n}_{b}" for n in ("lam", "m1", "m2", "edge") for b in "UT"),
)


class Draws:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def decades(self, low, high):
        return 10 ** self.rng.uniform(low, high, SIZE)

    def either(self, *options):
        return np.choose(self.rng.integers(len(options), size=SIZE), np.broadcast_arrays(*options))

    def promised_range(self):
        psi2 = self.either(self.decades(-4, 8), self.decades(-1, 1))
        return {
            "psi2": psi2,
            "psi1": psi2 * self.either(np.inf, 1 + self.decades(-4, 0), self.decades(-3, 8)),
            "tau2": self.either(0, self.decades(-8, 4)),
            "mu1": np.ones(SIZE),
            "mu_star": self.decades(-2, 1.5),
            "alpha": 1 + self.decades(-6, 4),
        }

    def far_outside(self):
        scale = self.decades(-9, 9)
        return {
            "psi2": self.either(self.decades(-14, 18), 1),
            "psi1": self.either(np.inf, self.decades(-14, 32)),
            "tau2": self.either(0, self.decades(-26, 26)),
            "signal": self.either(0, 1, self.decades(-26, 26)),
            "mu1": scale * self.either(0, self.decades(-7, 4), self.decades(-2, 2)),
            "mu_star": scale,
            "alpha": self.either(1, 1 + self.decades(-12, 4), self.decades(-13, 13)),
        }


def compare(points, columns, tolerance, **options):
    """Returns the larger share of points that either solver declined."""
    exact = {name: np.array([Decimal(float(x)) for x in column]) for name, column in points.items()}
    precise, shares = rfasym.curve(**exact, **options, digits=17), []
    assert not any("needs_digits" in status for status in precise.status)
    for solver in ("", "numpy"):
        with patch.dict(os.environ, RFASYM_SOLVER=solver):
            fast = rfasym.curve(**points, **options)
        declined = np.array(["needs_digits" in status for status in fast.status])
        assert (fast.status == precise.status)[~declined].all()
        for name in columns:
            given = ~(declined & np.isnan(fast[name]))
            np.testing.assert_allclose(
                fast[name][given], precise[name].astype(float)[given], rtol=tolerance, err_msg=name
            )
        shares.append(declined.mean())
    return max(shares)


def test_the_promised_range():
    assert compare(Draws(0).promised_range(), PROMISED, 1e-10) == 0


def test_details():
    assert compare(Draws(1).promised_range(), DETAILS, 1e-10, details=True) == 0


def test_ridge():
    draws = Draws(2)
    assert (
        compare(draws.promised_range() | {"ridge": draws.decades(-10, 4)}, PROMISED, 1e-10) < 0.01
    )


def test_optimal_ridge():
    assert compare(Draws(3).promised_range(), ("ridge", *PROMISED), 1e-10, ridge="optimal") < 0.01


def test_near_interpolators():
    draws = Draws(4)
    points = draws.promised_range() | {"max_train_error": draws.decades(-10, 4)}
    assert compare(points, ("T", "T_excess"), 1e-8) == 0


def test_far_outside_is_right_or_says_so():
    assert 0 < compare(Draws(5).far_outside(), PROMISED, 1e-10) < 0.6


@pytest.mark.parametrize(
    "setting", [{"psi2": 1e4}, {"psi2": 3, "psi1": 3, "ridge": 1e-10}, {"psi2": 1e40, "tau2": 0.1}]
)
def test_every_precision_gives_the_same_leading_digits(setting):
    best = rfasym.curve(**setting, mu1=0.5, mu_star=0.3, digits=200)
    for digits in (1, 10, 15, 20, 50):
        table = rfasym.curve(**setting, mu1=0.5, mu_star=0.3, digits=digits)
        for name in ("A", "R_excess", "U"):
            assert mpmath.nstr(table[name].item(), digits) == mpmath.nstr(best[name].item(), digits)
    assert mpmath.mp.dps == 15


@pytest.mark.parametrize(
    "setting",
    [{"psi1": "1.500000000001"}, {"alpha": "1.00000000000001", "psi2": 1e8}, {"psi2": 1e40}],
)
def test_digits_is_the_remedy_that_the_status_names(setting):
    setting = {"psi2": 1.5} | setting
    assert "needs_digits" in rfasym.curve(**setting).status.item()
    assert rfasym.curve(**setting, digits=12).status == "ok"


def test_one_tenth_means_one_tenth():
    table = rfasym.curve(0.1, tau2=0.1, signal=0, mu1=0, mu_star=1, digits=50)
    assert mpmath.nstr(table.A.item(), 50) == "0.01"


@pytest.mark.usefixtures("_either_solver")
def test_a_ball_within_rounding_of_the_least_norm():
    far = {"psi2": 1e12, "mu1": 10, "mu_star": 0.1, "ball": 0.01}
    assert rfasym.curve(**far).status == "needs_digits"
    for setting in (far, far | {"psi2": 1e45}):
        precise = rfasym.curve(**setting, digits=8)
        assert float(precise["T"] / precise.R) == pytest.approx(4)
    pasted = rfasym.curve(1.5, psi1=200, tau2=0.1, ball=rfasym.curve(1.5, psi1=200, tau2=0.1).A)
    assert pasted["T"] == pasted.R


def test_one_undecidable_column_spares_the_others():
    table = rfasym.curve(2, psi1=1, mu1=0, mu_star=1, max_train_error=0.5, ball=10, digits=5)
    assert (table.status, table.R) == ("needs_digits", 2)
    assert rfasym.curve(2, psi1=2, alpha=0).U == 0
