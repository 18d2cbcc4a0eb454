"""Number systems, the root finder, cases and precision. It knows no regression."""
