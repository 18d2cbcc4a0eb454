"""The public functions, one module a command: check input, combine, tabulate."""
