"""Fitting power laws to data."""
