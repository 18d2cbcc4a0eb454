import ast

import pytest
import sympy

import rfasym
from rfasym.codegen.proof import ProofError, prove
from rfasym.symbolic import bound_kernels, curve, generate
from rfasym.symbolic.symbols import D, F, S, h, h_w, inv_psi1, mu1_sq, psi1, psi2, tau2, w


def test_the_committed_formulas_are_the_proved_ones():
    committed = generate.TARGET.read_text(encoding="utf-8")
    assert ast.dump(ast.parse(generate.source())) == ast.dump(ast.parse(committed))
    assert "import sympy" not in committed


def test_the_ridge_limit_is_the_closed_form():
    k = w * h_w
    delta = (psi1 - h) * (psi2 - h) + k * (psi1 + psi2 - 2 * h)
    risk = psi2 * ((psi1 - h) * (F / D**2 + tau2) + k * S) / delta
    norm = psi1 * w**2 * (h_w * S + F * mu1_sq * (psi2 - h) / D**2) / delta
    claims = [
        (curve.FIT_RISK, risk),
        (curve.FIT_NORM, norm),
        (curve.FIT_TRAIN_ERROR, risk * (1 - h / psi2) ** 2),
        (curve.RIDGE * psi2 * w, (1 - h / psi1) * (psi2 - h)),
    ]
    definitions = [*curve.FUNCTIONS_OF_W, (psi1, 1 / inv_psi1)]
    prove("closed form", definitions, claims)
    with pytest.raises(ProofError):
        prove("wrong", definitions, [(curve.FIT_RISK, risk + tau2)])


def test_a_wrong_or_unclaimed_rewrite_is_caught():
    kernel = bound_kernels.uniform_point()
    unproved = kernel.returns("twice", 2 * kernel.outputs[0])
    with pytest.raises(ProofError, match="nothing is claimed"):
        kernel.prove()
    kernel.claim(unproved, curve.M2)
    with pytest.raises(ProofError, match="is not"):
        kernel.prove()


def test_derived_equations_hold_at_the_solvers_numbers():
    point = rfasym.lagrangian(1, psi1=2.5, psi2=1.5, tau2=0.09)
    values = {
        "mu1": point.mu1,
        "mu_star": point.mu_star,
        "psi1": 2.5,
        "psi2": 1.5,
        "F1": 1,
        "tau": 0.3,
    }
    values |= {"m1": point.m1_U, "m2": point.m2_U, "t": 1.5, "t1": 1.5, "t2": 0, "p": 0, "xi": 0}
    values |= {"s1": point.mu_star**2 - 2.5, "s2": point.mu1**2}
    values = {sympy.Symbol(name): float(value) for name, value in values.items()}
    equations = rfasym.derive()
    assert abs(equations["stationarity_m1"].lhs.subs(values)) < 1e-13
    assert abs(equations["stationarity_m2"].lhs.subs(values)) < 1e-13
    assert float(equations["lagrangian"].rhs.subs(values)) == pytest.approx(point.lagrangian_U)
    assert float(equations["g_t2"].rhs.subs(values)) == pytest.approx(point.g_t2_U)
