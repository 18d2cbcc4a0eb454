"""The compiled solver against the numpy solver."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rfasym
from rfasym.solver import precision
from rfasym.theory import compiled

needs_extension = pytest.mark.skipif(not compiled.extension(), reason="no compiled solver")
SIZE = 2000


def both(**arguments):
    """The two tables, and how many points the compiled solver handed on."""
    declined, general = [], precision.in_float64
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            precision, "in_float64", lambda s, g: declined.append(g["psi2"].size) or general(s, g)
        )
        fast = rfasym.curve(**arguments)
        handed_on = sum(declined)
        patch.setenv("RFASYM_SOLVER", "numpy")
        return fast, rfasym.curve(**arguments), handed_on


def assert_agree(fast, plain):
    assert (fast.columns, fast.notes) == (plain.columns, plain.notes)
    np.testing.assert_array_equal(fast.status, plain.status)
    for name in ("ball", *"ARTU", "R_excess", "T_excess"):
        np.testing.assert_allclose(fast[name], plain[name], rtol=1e-12, err_msg=name)
    # It changes sign, so it is accurate relative to U and τ².
    scale = np.nan_to_num(plain.U + plain.tau2, posinf=0)
    assert np.isclose(fast.U_excess, plain.U_excess, 0, 1e-12 * scale, equal_nan=True).all()


def promised_range(rng):
    def decades(low, high):
        return 10 ** rng.uniform(low, high, SIZE)

    def either(*options):
        return np.choose(rng.integers(len(options), size=SIZE), np.broadcast_arrays(*options))

    psi2 = either(decades(-4, 8), decades(-1, 1))
    return {
        "psi2": psi2,
        "psi1": psi2 * either(np.inf, 1 + decades(-4, 0), decades(-3, 8)),
        "tau2": either(0, decades(-8, 4)),
        "mu1": either(-1, 1),
        "mu_star": decades(-2, 1.5),
        "alpha": either(1 + decades(-6, 4), 1 + decades(-6, 4), decades(-3, 0), 1),
    }


@needs_extension
@settings(max_examples=30)
@given(st.integers(0, 10**6), st.booleans(), st.booleans())
def test_the_promised_range(seed, with_ridge, with_ball):
    rng = np.random.default_rng(seed)
    points = promised_range(rng)
    if with_ridge:
        points["ridge"] = 10 ** rng.uniform(-12, 4, SIZE) * (rng.random(SIZE) < 0.8)
    if with_ball:
        points["ball"] = rfasym.curve(**points).ball
        del points["alpha"]
    fast, plain, handed_on = both(**points)
    assert_agree(fast, plain)
    # Balls within 1% of the least norm are handed on, unless they come from α with no ridge.
    assert handed_on < SIZE * (0.4 if with_ridge or with_ball else 0.01)


@needs_extension
@pytest.mark.parametrize("seed", range(4))
def test_far_outside_and_degenerate(seed):
    rng = np.random.default_rng(seed)
    ranges = {"psi2": (-14, 18), "psi1": (-14, 32), "tau2": (-26, 26), "signal": (-26, 26)}
    ranges |= {"mu1": (-9, 9), "mu_star": (-9, 9), "alpha": (-13, 13), "ridge": (-26, 26)}
    special = {"psi2": [1], "psi1": [1, np.inf], "mu_star": [1], "ridge": [0, 0, np.inf]}
    points = {
        name: np.where(
            rng.random(SIZE) < 0.5,
            rng.choice(special.get(name, [0, 1, 1]), SIZE),
            10 ** rng.uniform(*ends, SIZE),
        )
        for name, ends in ranges.items()
    }
    fast, plain, handed_on = both(**points, max_train_error=0.1 * (rng.random(SIZE) < 0.05))
    assert_agree(fast, plain)
    assert 0 < handed_on < SIZE


@needs_extension
def test_any_layout_and_any_number_of_threads(monkeypatch):
    psi2 = np.asfortranarray(np.geomspace(0.1, 99, 7 * 33).reshape(7, 33))
    arguments = {"psi2": psi2, "psi1": "1..300:log201", "tau2": "0,0.1,1", "target": "tanh"}
    fast, plain, _ = both(**arguments)
    assert_agree(fast, plain)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    np.testing.assert_array_equal(rfasym.curve(**arguments).T, fast.T)


@needs_extension
def test_an_argument_that_it_does_not_know_keeps_it_out():
    assert compiled.can_solve({"psi2": 1, "alpha": 2})
    assert not compiled.can_solve({"psi2": 1, "alpha": 2, "d": 9})


def test_threads_keep_within_the_environment(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    for allowed, threads in (("3", 3), ("2,1", 2), ("0", 1), ("99", 8), ("", 8)):
        monkeypatch.setenv("OMP_NUM_THREADS", allowed)
        assert compiled._threads(100) == threads


def test_the_version_names_the_solver(cli, monkeypatch):
    assert ("compiled solver" in cli("--version").out) == bool(compiled.extension())
    monkeypatch.setenv("RFASYM_SOLVER", "numpy")
    assert cli("--version").out == f"rfasym {rfasym.__version__}\nnumpy solver\n"
    monkeypatch.setenv("RFASYM_SOLVER", "fortran")
    assert "RFASYM_SOLVER is 'fortran'" in cli("curve", "--psi2", 1).err


def test_it_works_without_the_extension():
    script = "import sys; sys.modules['rfasym.theory._native'] = None; import rfasym\n"
    script += "print(float(rfasym.curve(2, tau2=0.1).U))"
    printed = subprocess.check_output([sys.executable, "-c", script])
    assert float(printed) == pytest.approx(rfasym.curve(2, tau2=0.1).U, rel=1e-12)
