"""Named activations, the formula parser and Hermite coefficients."""
