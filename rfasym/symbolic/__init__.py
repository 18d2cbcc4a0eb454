"""g₀, what follows from it, and the generator of the numeric formulas."""
