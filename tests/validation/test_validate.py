import numpy as np
import pytest

import rfasym
from rfasym_validation.checks import power_laws, published, ridgeless, studies, suite
from rfasym_validation.checks.extrapolation import Rung, extrapolate
from rfasym_validation.checks.ladders import Effort
from rfasym_validation.checks.verdicts import Check, Theory, tabulate


def failures(checks):
    table = tabulate(list(checks))
    return set(table.check[table.verdict == "fail"])


def altered(change):
    def curve(*arguments, **options):
        table = rfasym.curve(*arguments, **options)
        columns = {name: table[name] for name in table}
        return rfasym.Table("curve", columns | change(columns))

    return Theory(curve=curve)


def test_on_one_set_of_draws_the_right_theory_passes_and_wrong_ones_fail():
    evidence = suite.Evidence.gather(studies.standard_studies()[:1], suite.QUICK)
    assert not failures(evidence.checks(Theory()))
    for name in "UTAR":
        for factor in (0.9, 1.1):
            wrong = altered(
                lambda columns, name=name, factor=factor: {name: factor * columns[name]}
            )
            assert failures(evidence.ladders[0].checks(wrong)) == {f"{name}: Figure 2"}

    # t₁ = ψ₂ gives 𝒰 and t₁ = 0 gives 𝒯, so swapping t₁ swaps them.
    swapped = altered(lambda columns: {"U": columns["T"], "T": columns["U"]})
    assert failures(evidence.checks(swapped)) == {"U: Figure 2", "T: Figure 2"}
    t1_for_t2 = Theory(
        stationary=lambda q, **rest: rfasym.stationary([q[i] for i in (0, 1, 3, 2, 4)], **rest)
    )
    assert {"g0_re: log-determinant", "(m1, m2) for U, by continuation"} <= failures(
        evidence.checks(t1_for_t2)
    )


def test_false_alarms_are_rare_and_the_bias_is_removed():
    """Skewed draws with a bias of first and second order, as simulation has."""
    rng, scores = np.random.default_rng(0), []
    for _ in range(1500):
        rungs = [
            Rung(d, (1 + 2.4 / d + 3 / d**2) * rng.gamma(d / 2.6, 2.6 / d, reps), 1.0)
            for d, reps in zip(suite.QUICK.d, suite.QUICK.reps, strict=True)
        ]
        check = extrapolate("", "", rungs)
        assert check.judge(60)[1] != "fail"
        scores.append((check.measured - 1) / check.stderr)
    assert abs(np.std(scores) - 1) < 4 / np.sqrt(3000)


@pytest.mark.parametrize(
    ("measured", "stderr", "verdict"),
    [
        (1.01, 0.005, "pass"),
        (1.01, 0.03, "inconclusive"),
        (1.04, 0.005, "fail"),
        (np.nan, 0, "fail"),
    ],
)
def test_verdicts(measured, stderr, verdict):
    assert Check("", "", 1.0, measured, stderr=stderr, freedom=1000).judge(50)[1] == verdict


@pytest.mark.parametrize(
    ("checks", "change"),
    [
        (published.checks, lambda columns: {"R": columns["R"] * (1 + 1e-6)}),
        (ridgeless.engine_checks, lambda columns: {"variance": columns["variance"] * 0.999}),
        (power_laws.checks, lambda columns: {"U": columns["U"] * columns["psi2"] ** 0.03}),
    ],
)
def test_checks_without_draws_pass_and_can_fail(checks, change):
    assert not failures(checks(Theory()))
    assert failures(checks(altered(change)))


def test_the_whole_table_and_the_exit_code(cli, monkeypatch):
    monkeypatch.setattr(suite, "QUICK", Effort(d=(24, 48), reps=(150, 60)))
    result = cli("validate", "--quick", "--jobs", "1")
    assert result.code == 0
    assert {"YBM Proposition 1", "Holzmüller Lemma G.2", "our derivation"} <= {
        row["source"] for row in result.rows
    }
    own = (
        "validate",
        "--quick",
        "--jobs",
        "1",
        "--activation",
        "gelu",
        "--psi1",
        "0.7",
        "--tau2",
        "0.2",
    )
    assert cli(*own).code == 0
    assert cli(*own[:4], "--psi1", "1.5", "--ridge", "0.01").code == 0
    monkeypatch.setattr(suite, "Theory", lambda: altered(lambda columns: {"R": 2 * columns["R"]}))
    result = cli(*own)
    assert result.code == 1
    assert [row["check"] for row in result.rows if row["verdict"] == "fail"] == ["R: your setting"]
