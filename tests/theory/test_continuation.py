import numpy as np
import pytest

import rfasym


@pytest.mark.parametrize("seed", range(8))
def test_the_fast_solver_is_on_the_branch_from_i_infinity(seed):
    psi2, ratio, mu_star, room = 10 ** np.random.default_rng(seed).uniform(
        [-1, -1, -1, -3], [3, 1, 0.5, 1]
    )
    model = {"psi1": psi2 * (1 + ratio), "psi2": psi2, "mu1": 1, "mu_star": mu_star}
    for bound, t1 in (("U", psi2), ("T", 0)):
        lam = float(rfasym.lagrangian(1, **model)[f"edge_{bound}"]) * (1 + room)
        fast = rfasym.lagrangian(lam, **model)
        slow = rfasym.stationary((mu_star**2 - lam * model["psi1"], 1, t1, 0, 0), **model)
        for name in ("m1", "m2", "g_s2", "g_t2", "g_p"):
            assert slow[f"{name}_re"] == pytest.approx(fast[f"{name}_{bound}"], rel=1e-10)
            assert slow[f"{name}_im"] == 0


@pytest.mark.parametrize("xi", [0.3 + 0.2j, -1.1 + 1e-9j, 0.9, 5, 1e7j])
def test_marchenko_pastur(xi):
    """With μ₁ = 0 and q = 0 the two equations are one quadratic."""
    table = rfasym.stationary("0,0,0,0,0", xi=xi, psi1=2, psi2=1, mu1=0, mu_star=1)
    z = xi + 1e-14j
    roots = np.roots([z, z**2 - 1, z])
    m2 = max(roots, key=lambda root: root.imag)
    assert complex(table.m2_re, table.m2_im) == pytest.approx(m2, rel=1e-10)
    assert complex(table.m1_re, table.m1_im) == pytest.approx(m2 - 1 / z, rel=1e-10)


def test_the_gradient_is_that_of_g0():
    q, model = np.array([0.3, 0.6, -0.4, 0.8, 0.5]), {"xi": "0.2+0.05i", "psi1": 2, "psi2": 3}
    table = rfasym.stationary(q, **model)
    for step, name in zip(1e-5 * np.eye(5), ("s1", "s2", "t1", "t2", "p"), strict=True):
        up, down = rfasym.stationary(q + step, **model), rfasym.stationary(q - step, **model)
        for part in ("re", "im"):
            slope = (up[f"g0_{part}"] - down[f"g0_{part}"]) / 2e-5
            assert slope == pytest.approx(table[f"g_{name}_{part}"], rel=1e-6)


def test_an_atom_has_no_limit():
    table = rfasym.stationary("0,0,0,0,0", xi="0,1", psi1=2, psi2=1)
    assert table.status.tolist() == ["no_limit", "ok"]
    assert np.isnan(table.m1_im[0])
