"""Numeric formulas with proofs, and their printer. It knows no regression."""
