"""Which columns vary along which axes of a table, and so what each axis is called."""

from collections.abc import Mapping, Sequence

from rfasym.core.arrays import Array

# Of several columns that move together, these are the ones that a user swept.
_LEADING = ("activation", "d", "psi2", "n")


def changes(column: Array, axis: int) -> bool:
    if column.strides[axis] == 0:
        return False
    first = column.take([0], axis=axis)
    return bool(((column != first) & ((column == column) | (first == first))).any())


def axes_of(column: Array) -> tuple[int, ...]:
    return tuple(axis for axis in range(column.ndim) if changes(column, axis))


def is_text(column: Array) -> bool:
    return isinstance(column.flat[0], str)


def swept_first(names: Sequence[str]) -> list[str]:
    return sorted(names, key=lambda name: (*_LEADING, name).index(name))


def axis_names(columns: Mapping[str, Array], parameters: Sequence[str]) -> tuple[str, ...]:
    """Each axis is named for a column that varies along it alone, or else by its number."""
    first = next(iter(columns))
    keys = [
        name
        for name, column in columns.items()
        if name in (first, "step") or (is_text(column) and name != "status")
    ]
    names = {axes_of(columns[name]): name for name in reversed([*swept_first(parameters), *keys])}
    return tuple(names.get((axis,), f"dim_{axis}") for axis in range(columns[first].ndim))
