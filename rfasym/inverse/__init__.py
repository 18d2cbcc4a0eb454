"""Inverse questions: where a column of a table takes a value, or is best. Knows no regression."""
