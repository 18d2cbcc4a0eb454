"""The derivation as `derive` shows it."""

import sympy

from rfasym.symbolic import curve, variational
from rfasym.symbolic import symbols as s
from rfasym.symbolic.display import equation


def derivation() -> dict[str, sympy.Eq]:
    curve.prove_parametrisation()
    named = {
        "bracket": ("Xi", variational.BRACKET),
        "stationarity_m1": (variational.STATIONARITY[0], 0),
        "stationarity_m2": (variational.STATIONARITY[1], 0),
        **{f"g_{q}": (f"g_{q}", slope) for q, slope in variational.GRADIENT.items()},
        "s1": (s.s1, variational.REMARK_1_POINT[s.s1]),
        "lagrangian": ("V", sympy.factor(variational.LAGRANGIAN)),
        **{symbol.name: (symbol, value) for symbol, value in curve.FUNCTIONS_OF_W},
        "curve": (s.h, curve.H),
        "m1": (s.m1, curve.M1),
        "m2": (s.m2, curve.M2),
        "lam": (s.lam, curve.LAM),
        "V": ("V", curve.V),
        "lam_x": ("lam_x", curve.LAM_X),
        "V_x": ("V_x", curve.V_X),
        "ball": (s.ball, -sympy.Symbol("V_x") / sympy.Symbol("lam_x")),
        "bound": ("bound", sympy.Symbol("V") + s.lam * s.ball),
        "ridge": ("kappa", curve.RIDGE),
        "A": ("A", curve.FIT_NORM),
        "R": ("R", curve.FIT_RISK),
        "train_error": ("R_hat", curve.FIT_TRAIN_ERROR),
    }
    return {name: equation(*sides) for name, sides in named.items()}
