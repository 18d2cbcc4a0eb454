"""The checks and the papers' figures. Only the names in `__all__` are promised."""

from rfasym_validation.checks.suite import validate
from rfasym_validation.figures.catalogue import reproduce

__all__ = ["reproduce", "validate"]
