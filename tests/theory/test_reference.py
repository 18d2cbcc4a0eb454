"""Against figures that make_reference.py computes apart from the product, from the curve in x."""

import csv

import mpmath
import numpy as np
import pytest

import rfasym

INPUTS = ("psi1", "psi2", "tau2", "signal", "alpha")
OUTPUTS = ("A", "R", "T", "U", "R_best")
RELU = [
    (
        "inf 0.001 0 1 1.5",
        "0.002933310668694327682834283 0.9990711523966815545766662",
        "1.037715958192542162091048 1.039104548260945128445832 0.9611596640471289277337184",
    ),
    (
        "inf 1 0 1 1.5",
        "2.208375178652965897214495 0.2885819187454073593507994",
        "1.023551835949713713735353 2.137685194773814563296852 0.01050276673190172365362074",
    ),
    (
        "inf 1e4 0 1 1.5",
        "3.99985463865548467491003 1.320752095566855563538836e-9",
        "0.00001865280002603360749211287 0.04695438502995086349657452 0.0",
    ),
    (
        "inf 1e8 0 1 1.5",
        "3.999999985464790802169239 1.320451928358918987345935e-17",
        "1.81737870468117133905034e-9 0.0004712840679038412992397577 0.0",
    ),
    (
        "2.5 1.5 0 1 1.5",
        "6.902478827563172314486041 0.6052353332920174096038115",
        "1.614298407414680844782272 5.232949385482517209710474 0.4450163864112880496285996",
    ),
    (
        "1.5001 1.5 0 1 1.5",
        "41417.63395691005915584204 4646.422365812668021527715",
        "7014.590794458624791484746 30681.53167042977756249645 4646.278179306365923852352",
    ),
    (
        "1e8 1e4 0 1 1.5",
        "4.00025466412189686459649 4.955149148155241651396704e-9",
        "1.865829297222295919326152e-5 0.04695801568399620878488844 3.634165716029293293624305e-9",
    ),
    (
        "0.5 1.5 0 1 1.5",
        "1.185792271085601702205696 1.012467331146662985308487",
        "nan 1.779147617908905011643289 nan",
    ),
    (
        "inf 10 0.1 1 1.5",
        "13.79492571625366526531249 0.1118289348734162198574854",
        "0.2663887509181518500309314 3.593649501436948804188137 0.1",
    ),
    (
        "inf 1e8 0.1 1 1.5",
        "110077538.6545889783593038 0.1000000010000000159369147",
        "0.1500173241438509088045014 8947.290521883434207305832 0.1",
    ),
    (
        "2.5 1.5 0.1 1 1.5",
        "9.130866768535009122258504 0.9017829841973082698821142",
        "2.221387420433969128616155 6.71810596272692191969606 0.6950163864112880496285996",
    ),
    (
        "2.5 1.5 0.1 1 0.5",
        "9.130866768535009122258504 0.9017829841973082698821142",
        "nan 2.741580908785751085966335 nan",
    ),
    (
        "2.5 1.5 0.1 1 1.000001",
        "9.130866768535009122258504 0.9017829841973082698821142",
        "0.9026905884151179212106181 4.752930572553313365710246 0.9008776803882215779261582",
    ),
    (
        "2.5 1.5 0.1 1 1000",
        "9.130866768535009122258504 0.9017829841973082698821142",
        "1894.429864465071462808076 3854.355167631167945424683 0.6950163864112880496285996",
    ),
    (
        "inf 0.5 1 0 50",
        "1.926117135260789930272695 1.267874356307242841308506",
        "25.07646419075987412840869 25.07646419075987412840869 1.0",
    ),
    (
        "4 2 3 7 2",
        "124.3401402677264555894244 9.389691861602099425489719",
        "31.67013131175494574933831 93.31620780096714951299399 7.46686670650628719514451",
    ),
]


@pytest.mark.parametrize(("inputs", "fit", "bounds"), RELU)
@pytest.mark.parametrize(("digits", "tolerance"), [(None, 1e-10), (30, 1e-23)])
def test_relu(inputs, fit, bounds, digits, tolerance):
    table = rfasym.curve(
        **dict(zip(INPUTS, inputs.split(), strict=True)), details=True, digits=digits
    )
    with mpmath.workdps(40):
        for name, text in zip(OUTPUTS, f"{fit} {bounds}".split(), strict=True):
            value, expected = table[name].item(), mpmath.mpf(text)
            assert (
                value != value if text == "nan" else abs(value - expected) <= tolerance * expected
            )


@pytest.mark.parametrize(
    ("psi1", "psi2", "tau2", "ball", "error", "expected"),
    [
        ("2.5", "1.5", "0.1", "13.7", "0.01", "2.9133735438"),
        ("2.5", "1.5", "0.1", "13.7", "0.1", "4.1739160403"),
        ("2.5", "1.5", "0.1", "13.7", "1", "7.2718040092"),
        ("2.5", "1.5", "0.1", "13.7", "50", "12.090988509"),
        ("0.5", "1.5", "0.1", "4", "0.6", "1.9935089997"),
        ("0.5", "1.5", "0.1", "4", "1", "3.7044185787"),
        ("inf", "10", "0.1", "8", "0.1", "0.48828445224"),
    ],
)
@pytest.mark.parametrize("digits", [None, 20])
def test_near_interpolators(psi1, psi2, tau2, ball, error, expected, digits):
    table = rfasym.curve(
        psi2, psi1=psi1, tau2=tau2, ball=ball, max_train_error=error, digits=digits
    )
    assert float(table["T"]) == pytest.approx(float(expected), rel=1e-9)


@pytest.mark.usefixtures("_either_solver")
def test_tiny_ridge_at_the_threshold():
    table = rfasym.curve(3, psi1=3, ridge=1e-10, tau2=0.1)
    assert table.R_excess == pytest.approx(2519.8386445, rel=1e-10)


@pytest.mark.parametrize(
    ("name", "tolerance"),
    [("relu-bounds.csv", 1e-10), ("ridge-gerace.csv", 1e-9), ("ridge-dascoli.csv", 1e-7)],
)
def test_whole_reference_files(shared, name, tolerance):
    rows = list(csv.DictReader((shared / "reference" / name).read_text().splitlines()))
    columns = {key: np.array([float(row[key]) for row in rows]) for key in rows[0]}
    expected = {key: columns.pop(key) for key in (*OUTPUTS, "R_excess") if key in columns}
    table = rfasym.curve(**columns, details=True)
    for key, values in expected.items():
        np.testing.assert_allclose(table[key], values, rtol=tolerance)
