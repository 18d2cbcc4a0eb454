"""Fit the exponent of 𝒯 − τ² on windows further and further out, and compare with the exact law."""

import rfasym

TAU2 = 0.1

laws = rfasym.laws(tau2=TAU2)
exponent, onset = (laws[column][laws.quantity == "T"].item() for column in ("exponent", "onset"))
print(f"exact exponent {exponent:g}; the leading term is within 1% beyond psi2 = {onset:.3g}")

for window in ("1..100", "1e2..1e4:log21", "1e6..1e8:log21"):
    curve = rfasym.curve(window, tau2=TAU2)
    fit = rfasym.fit(curve.psi2, curve.T_excess)
    print(f"psi2 = {window:15} exponent {fit.exponent:+.4f}  {fit.status}")
