"""Refusing work that won't fit, before anything is allocated."""

import psutil

from rfasym.core.errors import InputError


def require_floats(count: float, what: str, remedy: str) -> None:
    needed, free = 8 * count, psutil.virtual_memory().available
    if needed > free:
        raise InputError(
            f"{what} needs about {needed / 2**30:,.1f} GiB of memory, and {free / 2**30:,.1f} GiB "
            f"is free; {remedy}"
        )
