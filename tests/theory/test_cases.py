"""The degenerate cases, the invariants, and the quantities past the paper."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013
from scipy.optimize import minimize_scalar

import rfasym

SLACK = 1 + 1e-12


def decades(low, high):
    return st.floats(low, high).map(lambda exponent: 10**exponent)


@st.composite
def models(draw, wide=True):
    psi2 = draw(decades(-3, 5))
    ratio = draw(
        st.just(np.inf) | decades(-3, 3).map(lambda x: 1 + x) if wide else decades(-2, -0.01)
    )
    tau2 = draw(st.just(0.0) | decades(-4, 2))
    return {
        "psi2": psi2,
        "psi1": psi2 * ratio,
        "tau2": tau2,
        "mu1": 1.0,
        "mu_star": draw(decades(-1.5, 1)),
    }


@given(models(), decades(-5, 3))
def test_the_chain(model, room):
    t = rfasym.curve(**model, alpha=1 + room, details=True)
    chain = np.array([t.tau2 + t.noise_bound, t.R_best, t.R, t["T"], t.U])
    assert (chain[:-1] <= chain[1:] * SLACK).all()
    assert t.lam_U > t.edge_U
    assert t.lam_T > t.edge_T


@given(models())
def test_bounds_are_concave_and_rising_in_the_ball(model):
    table = rfasym.curve(**model, alpha=np.linspace(1, 9, 9))
    for name in ("U", "T"):
        steps = np.diff(table[name])
        assert (steps > 0).all()
        assert (np.diff(steps) <= 1e-12 * table[name][-1]).all()


@given(st.lists(models() | models(wide=False), min_size=2, max_size=6), st.sampled_from([0, 0.01]))
def test_a_batch_equals_its_points(points, ridge):
    batch = rfasym.curve(**{name: [p[name] for p in points] for name in points[0]}, ridge=ridge)
    for row, point in enumerate(points):
        single = rfasym.curve(**point, ridge=ridge)
        for name in ("A", "R", "T", "U", "status"):
            np.testing.assert_array_equal(batch[name][row], single[name])


@given(models() | models(wide=False), decades(-4, 2))
def test_a_fit_in_the_ball_obeys_the_bounds(model, ridge):
    t = rfasym.curve(**model, ridge=ridge, max_train_error="fit")
    assert (t.U + t.max_train_error) * SLACK >= t.R
    if t.status == "ok":
        assert t.R / SLACK <= t["T"] <= (t.U + t.max_train_error) * (1 + 1e-8)


@given(models() | models(wide=False))
def test_no_ridge_beats_the_optimal_one(model):
    best = rfasym.curve(**model, ridge="optimal").R_excess
    assert best <= rfasym.curve(**model, ridge="0,1e-9..1e5:log200").R_excess.min() * SLACK


def test_the_optimal_ridge_may_be_zero_or_infinite():
    ridges = rfasym.curve(2, tau2=[0, 5, 1], signal=[1, 1, 0], ridge="optimal").ridge
    assert ridges[0] == 0 < ridges[1] < ridges[2] == np.inf


@pytest.mark.parametrize("psi1", [np.inf, 2.5])
def test_a_vanishing_error_gives_t_and_a_huge_one_the_worst_of_the_ball(psi1):
    table = rfasym.curve(1.5, psi1=psi1, tau2=0.1, ball=20, max_train_error=[0, 1e-18, 1e3, 1e6])
    assert table["T"][1] == approx(table["T"][0], rel=1e-8)
    assert table["T"][2] == table["T"][3]
    if psi1 == np.inf:
        assert table["T"][3] == approx(0.1 + (1 + 0.5 * 20**0.5) ** 2)


@pytest.mark.parametrize(("psi1", "ridge"), [(2.5, 0.05), (1.5, 0.05), (0.5, 0.05), (0.5, 0)])
def test_the_set_empties_at_the_fit(psi1, ridge):
    model = {"psi2": 1.5, "psi1": psi1, "tau2": 0.1, "ridge": ridge, "alpha": 1}
    fit = rfasym.curve(**model, max_train_error="fit")
    assert fit["T"] == fit.R
    around = rfasym.curve(**model, max_train_error=fit.max_train_error * np.array([0.9999, 1.0001]))
    assert around.status.tolist() == ["empty_set", "ok"]
    assert fit.R < around["T"][1] < 1.1 * fit.R


def test_a_nonlinear_target_is_signal_plus_noise():
    table = rfasym.curve(2, psi1=5, tau2=0.1, target="2*x + x^2 + 7")
    same = rfasym.curve(2, psi1=5, tau2=2.1, signal=4)
    assert [table[name] for name in "ARTU"] == approx(
        [float(same[name]) for name in "ARTU"], rel=1e-12
    )
    assert table.R_excess == approx(table.R - 0.1)
    assert "heuristic" in " ".join(table.notes)


@pytest.fixture(params=[None, 20])
def curve(request):
    def run(psi2, **arguments):
        table = rfasym.curve(psi2, details=True, digits=request.param, **arguments)
        return {
            name: table[name].item() if name in ("status", "activation") else float(table[name])
            for name in table
        }

    return run


def test_no_signal_in_the_kernel_regime(curve):
    t = curve(0.5, signal=0, tau2=1, ball=8)
    assert (t["U"], t["T"], t["lam_U"], t["m2_U"]) == approx((3, 3, 0.25, 0))
    assert curve(0.5, signal=0, tau2=1, ball=3.9)["U"] < 1 + 3.9 / 4


@pytest.mark.parametrize("psi1", [np.inf, 5, 2, 1])
def test_nothing_to_fit(curve, psi1):
    t = curve(2, psi1=psi1, signal=0, ball=3)
    assert (t["A"], t["R"], t["U"]) == approx((0, 0, 3 * t["edge_U"]))
    assert t["T"] == approx(3 * t["edge_T"] if psi1 > 2 else 0)


def test_the_ball_at_and_below_the_least_norm(curve):
    assert curve(2, ball=0)["U"] == 0
    tight, small = curve(2, alpha=1), curve(2, alpha=0.5)
    assert tight["T"] == tight["R"] == tight["R_best"]
    assert small["status"] == curve(2, alpha=1, ridge=1e-20)["status"] == "ball_too_small"
    assert np.isnan(small["T"])
    assert small["U"] > 0


def test_at_and_below_the_threshold(curve):
    below, at = curve(2, psi1=1), curve(2, psi1=2, ball=5)
    assert (below["status"], at["status"]) == ("no_interpolator", "no_interpolator;threshold")
    assert below["train_error"] > 0
    assert at["A"] == at["R"] == curve(2, psi1=2)["U"] == np.inf
    assert at["U"] == approx(curve(2, psi1=2.000001, ball=5, ridge=1)["U"], rel=1e-5)


@pytest.mark.parametrize("alpha", [1, 3])
def test_no_linear_part(curve, alpha):
    t = curve(2, psi1=5, tau2=0.1, mu1=0, mu_star=0.6, alpha=alpha)
    assert (t["T"], t["U"]) == approx([1.1 + 0.36 * t["ball"] / 5] * 2)
    nearly = curve(2, psi1=5, tau2=0.1, mu1=1e-5, mu_star=0.6, alpha=alpha / 4)
    assert curve(2, psi1=5, tau2=0.1, mu1=0, mu_star=0.6, alpha=alpha / 4)["U"] == approx(
        nearly["U"], rel=1e-6
    )


@pytest.mark.parametrize("bound", "UT")
def test_the_bound_is_the_minimum_of_its_lagrangian(bound):
    model = {"psi1": 4, "psi2": 2, "tau2": 3, "signal": 7}
    table = rfasym.curve(**model, alpha=2, details=True)

    def dual(log_gap):
        lam = table[f"edge_{bound}"] * (1 + np.exp(log_gap))
        return rfasym.lagrangian(lam, **model)[f"lagrangian_{bound}"] + lam * table.ball

    assert minimize_scalar(dual, bounds=(-10, 3)).fun == approx(table[bound], rel=1e-10)
    at_optimum = rfasym.lagrangian(table[f"lam_{bound}"], **model)
    assert at_optimum[f"norm_{bound}"] == approx(table.ball, rel=1e-10)


def test_below_one_edge_the_other_problem_stands():
    table = rfasym.lagrangian([-1, 0.3, 1], psi1=2.5, psi2=1.5)
    assert table.status.tolist() == ["below_edge", "below_edge", "ok"]
    assert np.isnan(table.lagrangian_U).tolist() == [True, True, False]
    assert np.isnan(table.lagrangian_T).tolist() == [True, False, False]


@pytest.mark.usefixtures("_either_solver")
def test_working_memory_is_flat():
    def beyond_the_result(size):
        psi2 = np.geomspace(0.1, 1e4, size)
        tracemalloc.start()
        table = rfasym.curve(psi2, mu1=0.5, mu_star=0.3)
        kept, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        assert (np.diff(table.A) > 0).all()
        return peak - kept

    assert beyond_the_result(10**6) < 1.2 * beyond_the_result(10**5)
