"""The result table, its files and its plots."""
