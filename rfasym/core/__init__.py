"""What parameters, columns, statuses and results are."""
