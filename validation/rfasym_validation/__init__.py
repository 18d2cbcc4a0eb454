"""The checks and the papers' figures."""
