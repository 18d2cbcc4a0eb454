"""What a result should say about its activation or target."""

from rfasym.activations.function import Function
from rfasym.activations.hermite import Coefficients


def activation_notes(function: Function, found: Coefficients) -> list[str]:
    notes = []
    if found.mu0 != 0:
        notes.append(
            f"the {function.argument} is centred: μ₀ = {float(found.mu0):.10g} is subtracted"
        )
    if found.mu1 == 0 and function.argument == "activation":
        notes.append(
            "μ₁ = 0: the features miss the linear signal. This is outside the paper's "
            "Assumption 2, and the formulas are their limit"
        )
    return notes
