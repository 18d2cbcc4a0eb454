"""Scaling the features or the labels scales each result by its own power, or is refused."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rfasym

SIZE = {"N": 30, "n": 20, "reps": 2, "details": True}
NORMS, FREE = ("A", "norm_U", "norm_T"), ("variance",)


def scaled(features, labels, **model):
    fit = {"ridge": [0, 0.01 * features], "max_train_error": [0, 0.05 * labels]}
    table = rfasym.simulate(**SIZE, **model, **fit, tau2=0.1 * labels, ball=40 * labels / features)
    units = dict.fromkeys(NORMS, labels / features) | dict.fromkeys(FREE, 1)
    units |= {"edge_U": features, "edge_T": features}
    return [
        table[name + suffix] / units.get(name, labels)
        for name in table.samples
        for suffix in ("", "_stderr")
    ]


def on_sphere(features, labels):
    activation = f"{features**0.5}*relu(x)"
    return scaled(features, labels, d=16, activation=activation, signal=labels, lam=5 * features)


@pytest.mark.parametrize(("features", "labels"), [(1e-160, 1), (1e200, 1e250), (1, 1e-270)])
def test_on_the_sphere(features, labels):
    np.testing.assert_allclose(on_sphere(features, labels), on_sphere(1, 1), rtol=1e-6, atol=1e-12)


def on_spectrum(features, labels):
    spectrum = rfasym.Spectrum([features, features / 2], [labels, labels], [20, 20])
    return scaled(features, labels, spectrum=spectrum)


@pytest.fixture(scope="module")
def unscaled():
    return on_spectrum(1, 1)


@settings(max_examples=8)
@given(st.integers(-135, 135), st.integers(-135, 135))
def test_on_a_spectrum(unscaled, features, labels):
    found = on_spectrum(10.0**features, 10.0**labels)
    np.testing.assert_allclose(found, unscaled, rtol=1e-6, atol=1e-12)


def test_the_bounds_grow_with_a_vast_ball():
    table = rfasym.simulate(d=16, N=150, n=20, alpha=[1e30, 1e250], reps=2)
    for name in ("T", "U", "U_stderr"):
        assert table[name][1] == pytest.approx(1e220 * table[name][0], rel=1e-9)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"activation": "1e-160*relu(x)"}, "features' second moment is about 1e-320"),
        ({"target": "1e-170*x"}, "rescale `target`"),
        ({"tau2": 1e308}, "labels' second moment"),
        ({"signal": 1e200, "activation": "1e-100*relu(x)"}, "squared norm"),
        ({"alpha": 1e308}, "lower `alpha`"),
        ({"ball": 1e200, "activation": "1e100*relu(x)"}, "lower `ball`"),
    ],
)
def test_results_past_float64_are_refused(given, cause):
    with pytest.raises(rfasym.InputError, match=cause):
        rfasym.simulate(d=10, **SIZE, **given)


def test_noise_ignores_the_activations_size_or_refuses_it():
    def noise(size):
        network = {"widths": "20", "activation": f"{size}*tanh(x)"}
        return float(rfasym.noise("network", n=4, p=9, reps=1, **network).noise)

    assert [noise(1e-140), noise(1e140)] == pytest.approx([noise(1)] * 2, rel=1e-9)
    with pytest.raises(rfasym.InputError, match="variance is too small"):
        noise(1e-200)
