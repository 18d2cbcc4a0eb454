"""The generated formulas and the solver that runs them."""
