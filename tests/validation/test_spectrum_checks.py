"""Each check on spectra passes the right theory and, on the same draws, fails a wrong one."""

import numpy as np
import pytest

import rfasym
from rfasym_validation.checks import decomposition, published, spectra
from rfasym_validation.checks.ladders import Effort
from rfasym_validation.checks.verdicts import Theory, tabulate

EFFORT = Effort(d=(24, 64), reps=(300, 150))


def failing(checks):
    table = tabulate(list(checks))
    return {name.split(":")[0] for name in table.check[table.verdict == "fail"]}


def altered(change):
    def wrong(function):
        def changed(*arguments, **options):
            table = function(*arguments, **options)
            return rfasym.Table("wrong", {**table, **change(table)})

        return changed

    return Theory(curve=wrong(rfasym.curve), predict=wrong(rfasym.predict))


def scaled(names, factor):
    return altered(lambda table: {name: factor * table[name] for name in names})


@pytest.mark.parametrize("study", spectra.STUDIES[:-1], ids=lambda study: study.label)
def test_a_wrong_quantity_fails_alone(study):
    climb = study.simulate(EFFORT)
    assert not failing(climb.checks(Theory()))
    for name in study.quantities:
        assert failing(climb.checks(scaled([name], 1.4))) == {name}


def test_the_limit_fails_where_n_is_d_squared():
    climb = spectra.STUDIES[-1].simulate(Effort(d=(32, 96), reps=(200, 100)))
    assert not failing(climb.checks(Theory()))
    assert failing(climb.checks(scaled("UTAR", 2))) == {*"UTAR"}
    limit = Theory(curve=lambda d, **rest: rfasym.curve(**rest))
    assert failing(climb.checks(limit)) >= {"T", "R"}


def test_wrong_variance_terms_fail():
    def swapped(table):
        return {"var_sample": table.var_features, "var_features": table.var_sample}

    ridgeless, ridged = decomposition.climbs(EFFORT)
    for climb in (ridgeless, ridged):
        assert not failing(climb.checks(Theory()))
        assert failing(climb.checks(scaled(decomposition.TERMS, 1.25))) == {*decomposition.TERMS}
    assert failing(ridgeless.checks(altered(swapped))) == {"var_sample", "var_features"}
    no_gain = altered(lambda table: {"R_ensemble": table.R})
    assert failing(ridged.checks(no_gain)) == {"R_ensemble"}


def test_the_inner_products_against_every_pair():
    errors = np.random.default_rng(0).standard_normal((4, 4, 5))
    products, same = np.einsum("ijp,klp->ijkl", errors, errors), np.eye(4, dtype=bool)
    sample, features = same[:, None, :, None], same[None, :, None, :]
    pairs = (~sample & ~features, sample & ~features, ~sample & features, sample & features)
    expected = [products[each].mean() for each in pairs]
    assert decomposition._inner_products(errors) == pytest.approx(expected)


def test_the_peers_figures():
    assert not failing(published.spectrum_checks(Theory()))
    for name in ("R", "A", "train_error"):
        assert failing(published.spectrum_checks(scaled([name], 1 + 1e-6))) == {name}
