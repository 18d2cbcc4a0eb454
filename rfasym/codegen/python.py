"""Kernels as Python functions, which serve arrays of float64 and of mpmath numbers alike."""

import re
from collections.abc import Sequence

import sympy

from rfasym.codegen.kernel import Kernel, Record

_IMPORTS = "from collections.abc import Callable\nfrom typing import Any, NamedTuple"


def _argument_name(record: Record) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", record.name).lower()


def _class(record: Record) -> str:
    lines = [f"class {record.name}(NamedTuple):", f'"""{record.summary}"""\n']
    return "\n    ".join(lines + [f"{name}: Any" for name in record.fields])


def _function(kernel: Kernel) -> str:
    needed, steps = set(kernel.outputs), []
    for symbol, expression in reversed(kernel.steps):
        if symbol in needed:
            needed |= expression.free_symbols
            steps.append((symbol, expression))
    known, arguments, body = set(kernel.inputs), [], []
    for each in kernel.arguments:
        if isinstance(each, Record):
            name = _argument_name(each)
            arguments.append(f"{name}: {each.name}")
            body += [f"{s.name} = {name}.{key}" for key, s in each.fields.items() if s in needed]
        else:
            arguments.append(f"{each.name}: Any")
    for symbol, expression in reversed(steps):
        assert expression.free_symbols <= known, f"{kernel.name} can't compute {expression}"
        plain = {s: sympy.Symbol(s.name) for s in expression.free_symbols}
        body.append(f"{symbol.name} = {sympy.sstr(expression.xreplace(plain))}")
        known.add(symbol)
    assert len({s.name for s in needed}) == len(needed), f"{kernel.name} uses a name twice"
    if any("sqrt(" in line for line in body):
        arguments.append("sqrt: Callable[[Any], Any]")
    outputs = [symbol.name for symbol in kernel.outputs]
    if len(outputs) == 1:
        # Steps that the result does not need are gone, so the last one is the result.
        returned, body[-1] = "Any", "return " + body[-1].removeprefix(f"{outputs[0]} = ")
    else:
        returned, fields = kernel.record.name, list(kernel.record.fields)
        assert sorted(fields) == sorted(outputs), f"{kernel.name} does not fill {returned}"
        body.append(f"return {returned}({', '.join(fields)})")
    lines = [f"def {kernel.name}({', '.join(arguments)}) -> {returned}:", f'"""{kernel.summary}"""']
    return "\n    ".join(lines + body)


def module(docstring: str, kernels: Sequence[Kernel]) -> str:
    """The module's text, before formatting."""
    taken = [each for kernel in kernels for each in kernel.arguments if isinstance(each, Record)]
    returned = [kernel.record for kernel in kernels if len(kernel.outputs) > 1]
    classes = dict.fromkeys(map(_class, taken + returned))
    return "\n\n".join([f'"""{docstring}"""', _IMPORTS, *classes, *map(_function, kernels)]) + "\n"
