"""A kernel as straight-line code, in the syntax that Python and C share."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import sympy

from rfasym.codegen.kernel import Kernel, Record
from rfasym.codegen.proof import sources


class Listing(NamedTuple):
    arguments: list[tuple[str, Record | None]]
    """Each name, with its record or None for a number."""
    assignments: list[tuple[str, str]]
    result: Record | None
    returned: str
    """The number, or the record's fields."""


def listing(kernel: Kernel, written: Callable[[sympy.Expr], str]) -> Listing:
    """Only the steps that the results need."""
    needed, known = sources(kernel.steps, kernel.outputs), set(kernel.inputs)
    arguments: list[tuple[str, Record | None]] = []
    body = []
    for each in kernel.arguments:
        if isinstance(each, Record):
            name = re.sub(r"(?<!^)(?=[A-Z])", "_", each.name).lower()
            arguments.append((name, each))
            body += [(s.name, f"{name}.{key}") for key, s in each.fields.items() if s in needed]
        else:
            arguments.append((each.name, None))
    for symbol, expression in kernel.steps:
        if symbol in needed and expression.free_symbols <= known:
            plain = {s: sympy.Symbol(s.name) for s in expression.free_symbols}
            body.append((symbol.name, written(expression.xreplace(plain))))
            known.add(symbol)
    if missing := needed - known:
        raise ValueError(f"{kernel.name} can't compute {missing} from its arguments")
    names = [name for name, _ in (*arguments, *body)]
    if len({*names, "sqrt"}) != len(names) + 1:
        raise ValueError(f"{kernel.name} uses a name twice")
    outputs = [symbol.name for symbol in kernel.outputs]
    if len(outputs) == 1:
        last = body.pop()[1] if body and names[-1] == outputs[0] else outputs[0]
        return Listing(arguments, body, None, last)
    if sorted(kernel.record.fields) != sorted(outputs):
        raise ValueError(f"{kernel.name} does not fill {kernel.record.name}")
    return Listing(arguments, body, kernel.record, ", ".join(kernel.record.fields))


def parts_and_records(kernels: Sequence[Kernel]) -> tuple[list[Kernel], list[Record]]:
    """A helper stands before the kernel that uses it."""
    parts = [part for kernel in kernels for part in kernel.parts]
    taken = [each for kernel in parts for each in kernel.arguments if isinstance(each, Record)]
    return parts, taken + [kernel.record for kernel in parts if len(kernel.outputs) > 1]
