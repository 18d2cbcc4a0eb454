"""Kernels as Python functions, which serve arrays of float64 and of mpmath numbers alike."""

from collections.abc import Sequence

import sympy

from rfasym.codegen.kernel import Kernel, Record
from rfasym.codegen.listing import listing, parts_and_records

_IMPORTS = "from collections.abc import Callable\nfrom typing import Any, NamedTuple"


def _class(record: Record) -> str:
    lines = [f"class {record.name}(NamedTuple):", f'"""{record.summary}"""\n']
    return "\n    ".join(lines + [f"{name}: Any" for name in record.fields])


def _function(kernel: Kernel) -> str:
    code = listing(kernel, sympy.sstr)
    kind = code.result.name if code.result else "Any"
    body = [f"{name} = {value}" for name, value in code.assignments]
    body.append(f"return {kind}({code.returned})" if code.result else f"return {code.returned}")
    arguments = [f"{name}: {record.name if record else 'Any'}" for name, record in code.arguments]
    if any("sqrt(" in line for line in body):
        arguments.append("sqrt: Callable[[Any], Any]")
    head = f"def {kernel.name}({', '.join(arguments)}) -> {kind}:"
    return "\n    ".join([head, f'"""{kernel.summary}"""', *body])


def module(docstring: str, kernels: Sequence[Kernel]) -> str:
    """The module's text, before formatting."""
    parts, records = parts_and_records(kernels)
    classes = dict.fromkeys(map(_class, records))
    return "\n\n".join([f'"""{docstring}"""', _IMPORTS, *classes, *map(_function, parts)]) + "\n"
