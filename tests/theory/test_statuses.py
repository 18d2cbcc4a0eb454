"""A row of `curve`, `predict` or `lagrangian` and its status tell the same story."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rfasym

NO_T = {"no_interpolator", "ball_too_small", "empty_set"}
ONE_FUNCTION = {"only_zero", "one_interpolator"}
MULTIPLIER = {*NO_T, *ONE_FUNCTION, "exact_only"}
# The codes that can explain a blank, besides those that can explain any.
EXPLAINS = {
    **dict.fromkeys(("T", "T_excess", "R_least"), NO_T),
    **dict.fromkeys(("lam_T", "m1_T", "m2_T"), MULTIPLIER),
    "R_best": {"no_interpolator", "ball_too_small", "no_best_interpolator"},
    "edge_T": {"no_interpolator", "no_best_interpolator", *ONE_FUNCTION},
}
ANY = {"needs_digits", "past_spectrum"}
# A code is true only if all of these are blank.
DENIES = {
    **dict.fromkeys(NO_T, ("T", "T_excess")),
    **dict.fromkeys(("exact_only", *ONE_FUNCTION), ("lam_T",)),
    "no_best_interpolator": ("R_best",),
}


def one_of(*values):
    return st.sampled_from(values)


FLAGS = st.fixed_dictionaries(
    {"details": st.booleans(), "decompose": st.booleans()},
    optional={
        "tau2": one_of(0.5, 1e-9),
        "ridge": one_of(1e-8, 0.1, np.inf, "optimal"),
        "max_train_error": one_of(1e-3, 0.3, 50, "fit"),
        "ensemble": one_of(1, 4, np.inf),
    },
)
BALLS = one_of({"alpha": "0,0.7,1,1.5,1e3,1e13"}, {"ball": "0,1e-3,5,20,1e4"})
MODELS = one_of(
    {},
    {"signal": 0},
    {"mu1": 0, "mu_star": 1},
    {"mu1": 0, "mu_star": 1, "signal": 0},
    {"target": "x^2"},
    {"d": 6, "activation": "x^2 + x"},
    {"d": 6, "activation": "sin"},
)
SPECTRA = one_of(
    ([1, 0.1], [1, 0.5], [3, 9]),
    ([1, 0.1, 0], [0, 0.5, 0.2], [3, 9, 1]),
    ([2], [0], [12]),
    ([0], [1], [1], 0.5),
    ([1], [1], [3], 0.5),
)


def rows_of(table):
    numbers = [name for name in table if table[name].dtype != object]
    for row, status in enumerate(table.status.flat):
        cells = {name: table[name].flat[row] for name in numbers}
        yield set(status.split(";")), cells, {name for name in cells if np.isnan(cells[name])}


def check(table):
    for codes, cells, blank in rows_of(table):
        for name in blank:
            assert codes & (ANY | EXPLAINS.get(name, set())), (name, codes, cells)
        for code in codes & DENIES.keys():
            assert blank.issuperset(DENIES[code]), (code, cells)
        assert blank or not codes & ANY, cells
        assert ("threshold" in codes) == (cells["A"] == np.inf), cells
        for bound in "TU":
            assert f"few_directions_{bound}" not in codes or bound not in blank, cells
        if "noise_bound" in cells and cells["R_excess"] < cells["noise_bound"] * (1 - 1e-9):
            assert "bound_is_ridgeless" in codes, cells


@given(FLAGS, BALLS, MODELS)
def test_curve(flags, ball, model):
    check(rfasym.curve("0.5,2,1e3", psi1="0.2,2,4.5,inf", **flags, **ball, **model))


@given(FLAGS, BALLS, SPECTRA)
def test_predict(flags, ball, rows):
    check(rfasym.predict("2,3,12,40", rfasym.Spectrum(*rows), N="2,12,20,inf", **flags, **ball))


@given(one_of(0, 0.5), one_of(0, 1), one_of(0, 0.5, 1e-9))
def test_lagrangian(tau2, signal, mu1):
    model = {"tau2": tau2, "signal": signal, "mu1": mu1, "mu_star": 0.3}
    table = rfasym.lagrangian("-1,0,0.018,0.25,0.3,9", psi2="0.5,2", psi1="0.2,2,5,inf", **model)
    for codes, cells, blank in rows_of(table):
        for bound, causes in (("U", set()), ("T", {"no_interpolator"})):
            own = {name for name in cells if name.endswith(bound)}
            if cells["lam"] <= cells[f"edge_{bound}"]:
                assert own & blank == own - {f"edge_{bound}"}
            elif own & blank:
                assert codes & {"needs_digits", *causes}, cells
        assert ("below_edge" in codes) == (
            cells["lam"] <= np.fmax(cells["edge_U"], cells["edge_T"])
        )
        assert "no_interpolator" not in codes or "lagrangian_T" in blank
        assert "needs_digits" not in codes or blank


def test_a_missing_best_interpolator_does_not_deny_t():
    table = rfasym.curve(
        1.5, psi1=2.5, tau2=0.5, ridge="optimal", max_train_error="fit", details=True
    )
    assert table["T"] == pytest.approx(1.76, abs=0.005)
    assert table.status == "exact_only;no_best_interpolator;bound_is_ridgeless"
    assert not any("T does not exist" in note for note in table.notes)


def test_a_tiny_ridge_at_the_fits_own_error():
    rng = np.random.default_rng(0)
    psi2 = 10 ** rng.uniform(-2, 3, 40)
    model = {"psi1": psi2 * rng.uniform(0.01, 0.99, 40), "ridge": 10 ** rng.uniform(-14, -4, 40)}
    fast, precise = (
        rfasym.curve(psi2, tau2=0.1, mu1=0.5, mu_star=0.3, **model, max_train_error="fit", digits=d)
        for d in (None, 12)
    )
    np.testing.assert_allclose(fast["T"], precise["T"].astype(float), rtol=1e-9)
    assert rfasym.curve(2, psi1=1, tau2=0.1, ridge=1e-8, max_train_error="fit").status == "ok"


def test_a_float32_callable_gives_the_digits_that_it_has():
    def rough(x):
        return np.tanh(x.astype(np.float32))

    table = rfasym.curve(2, activation=rough)
    assert pytest.approx(rfasym.curve(2, activation="tanh").U, rel=1e-5) == table.U
    assert (
        table.status
        == rfasym.lagrangian(2, psi2=2, activation=rough).status
        == "rough_coefficients"
    )
    assert not any("`digits`" in note for note in table.notes)
