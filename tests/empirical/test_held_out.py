import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_diabetes
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import mean_squared_error

import rfasym

NETWORK = {"features": "network", "widths": "none", "activation": "relu"}


def error_of(model, train, test):
    return mean_squared_error(test[1], model.fit(*train).predict(test[0]))


def linear(rng, rows, p, shift=0.0):
    x = rng.standard_normal((rows, p))
    return x, x[:, 0] + shift + rng.standard_normal(rows)


@pytest.mark.parametrize("centre", [True, False])
@pytest.mark.parametrize("n", [2, 7, 10, 11, 300])
def test_the_errors_are_scikit_learns(n, centre):
    x, y = load_diabetes(return_X_y=True, scaled=False)
    x += np.random.default_rng(0).random(x.shape)  # So that no column is constant in two rows.
    data = (x[:n], y[:n]), (x[300:], y[300:])
    table = rfasym.measure(*data, ridge=[0, 0.3, 20], centre=centre)
    models = [LinearRegression(fit_intercept=centre, tol=1e-12)]
    models += [Ridge(n * ridge, fit_intercept=centre) for ridge in (0.3, 20)]
    assert table.test_error == pytest.approx([error_of(each, *data) for each in models], rel=1e-8)
    assert table.baseline == pytest.approx(error_of(DummyRegressor(), *data))


@pytest.mark.parametrize("p", [12, 1200])
def test_a_maps_ridge_is_on_its_A(p):
    rng, n, d, ridge = np.random.default_rng(0), 20, 3, 0.05
    (x, y), (test_x, test_y) = linear(rng, n, d), linear(rng, 40, d, 1)
    weights = rng.standard_normal((d, p))
    options = {"features": lambda x: np.tanh(x @ weights), "standardise": False, "reps": 1}
    table = rfasym.measure((x, y), (test_x, test_y), ridge=ridge, **options)
    z, test_z, penalty = np.tanh(x @ weights), np.tanh(test_x @ weights), n * ridge * p / d
    assert table.test_error == pytest.approx(error_of(Ridge(penalty), (z, y), (test_z, test_y)))
    z, test_z, y, test_y = (
        z - test_z.mean(0),
        test_z - test_z.mean(0),
        *(each - test_y.mean() for each in (y, test_y)),
    )
    inverse = z.T @ np.linalg.inv(z @ z.T + penalty * np.eye(n))
    a = inverse @ y
    direct = (
        p / d * a @ a,
        np.mean((test_z @ a - test_y) ** 2),
        np.sum((test_z @ inverse) ** 2) / 40,
    )
    assert (table.A, table.R, table.noise) == pytest.approx(direct)


def test_a_row_of_a_ridge_sweep_is_that_ridge_alone():
    rng = np.random.default_rng(0)
    data = linear(rng, 30, 12), linear(rng, 200, 12)
    shared = {"compare": True, "reps": 2}
    swept = rfasym.measure(*data, n="5,20", ridge="0.5,0,inf", alpha="1.2,9", **shared)
    for place in np.ndindex(swept.shape):
        given = {name: swept[name][place] for name in ("n", "ridge", "alpha")}
        alone = rfasym.measure(*data, **given, **shared)
        assert alone.status == swept.status[place]
        for name in set(swept) - {"features", "status"}:
            assert alone[name] == pytest.approx(swept[name][place], nan_ok=True), name
    assert "ball_too_small" in swept.status[0, 0, 0]
    assert "no_interpolator" in swept.status[1, 0, 0]
    assert swept.test_error[:, 2] == pytest.approx(swept.baseline[:, 2])


@settings(max_examples=12)
@given(st.integers(1, 8), st.floats(-1e4, 1e4), st.floats(-1e4, 1e4))
def test_the_intercept_absorbs_any_offset(n, of_x, of_y):
    rng = np.random.default_rng(0)
    data = linear(rng, 8, 5), linear(rng, 9, 5)
    moved = [(x + of_x, y + of_y) for x, y in data]
    first, second = (rfasym.measure(*each, n=n, reps=2).test_error for each in (data, moved))
    assert first == pytest.approx(second, rel=1e-6)


def test_copies_of_one_row_predict_their_mean():
    test = linear(np.random.default_rng(0), 9, 2)
    x = np.array([[0.1, 0.7]] * 40 + [[1, 2]])
    samples = rfasym.measure((x, np.arange(41.0)), test, n=3, reps=9).samples
    assert np.isclose(samples["test_error"], samples["baseline"]).sum() >= 6


def test_the_test_labels_mean_is_not_used_in_silence(case):
    table = rfasym.measure(*case("test-mean"), label="y")
    assert (table.R.round(3), table.test_error.round(3), table.status) == (0.206, 9.127, "shifted")


@pytest.mark.parametrize("shift", [0, 1])
def test_shifted_needs_a_shift(shift):
    """At small n, and near the peak, R and test_error differ for other reasons."""
    rng = np.random.default_rng(0)
    data = linear(rng, 400, 10), linear(rng, 400, 10, shift)
    table = rfasym.measure(*data, n=[1, 2, 9, 10, 11, 12, 400], reps=20)
    assert (abs(table.test_error / table.R - 1) > 0.1).sum() >= 4
    shifted = ["shifted" in status for status in table.status]
    assert shifted[-1] if shift else not any(shifted)


def test_an_exact_fit_is_not_judged_by_its_rounding():
    x = np.random.default_rng(0).standard_normal((200, 3))
    table = rfasym.measure((x, x @ [1, 2, 3] + 7), split=0.5, n=50, reps=60)
    assert (table.status, table.test_error < 1e-25) == ("ok", True)


def test_a_mean_that_one_draw_carries(case):
    table = rfasym.measure(*case("mean-only"), label="y", n="1,2,3,9", reps=50)
    assert table.R[0].round() == 991
    assert table.R_median == pytest.approx([17.9, 30.9, 13.5, 0.124], rel=0.005)
    assert set(table.status) == {"heavy_tail"}
    assert any(note.startswith("test_error is above baseline in 3 of 4") for note in table.notes)


def test_a_fit_that_is_no_worse_than_the_baseline_gets_no_note(digits):
    table = rfasym.measure(*digits, ridge=[1, np.inf])
    assert not any("baseline" in note for note in table.notes)


def test_a_pixel_that_is_rare_in_training(case):
    scaled, raw = (
        rfasym.measure(*case("rare-pixel"), label="y", **NETWORK, p=300, standardise=standardise)
        for standardise in (True, False)
    )
    assert (scaled.R.round(), scaled.status, raw.status) == (1512, "out_of_scale", "ok")
    assert any("'px0' (125)" in note and "'x1'" not in note for note in scaled.notes)
    assert abs(raw.R - 3.9) < 2 * raw.R_stderr < 2
