"""Kernels as Python functions, which serve arrays of float64 and of mpmath numbers alike."""

import re
from collections.abc import Sequence

import sympy

from rfasym.codegen.kernel import Kernel, Record
from rfasym.codegen.proof import sources

_IMPORTS = "from collections.abc import Callable\nfrom typing import Any, NamedTuple"


def _argument_name(record: Record) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", record.name).lower()


def _class(record: Record) -> str:
    lines = [f"class {record.name}(NamedTuple):", f'"""{record.summary}"""\n']
    return "\n    ".join(lines + [f"{name}: Any" for name in record.fields])


def _function(kernel: Kernel) -> str:
    needed, known = sources(kernel.steps, kernel.outputs), set(kernel.inputs)
    arguments, body = [], []
    for each in kernel.arguments:
        if isinstance(each, Record):
            name = _argument_name(each)
            arguments.append((name, each.name))
            body += [f"{s.name} = {name}.{key}" for key, s in each.fields.items() if s in needed]
        else:
            arguments.append((each.name, "Any"))
    for symbol, expression in kernel.steps:
        if symbol in needed and expression.free_symbols <= known:
            plain = {s: sympy.Symbol(s.name) for s in expression.free_symbols}
            body.append(f"{symbol.name} = {sympy.sstr(expression.xreplace(plain))}")
            known.add(symbol)
    if missing := needed - known:
        raise ValueError(f"{kernel.name} can't compute {missing} from its arguments")
    if any("sqrt(" in line for line in body):
        arguments.append(("sqrt", "Callable[[Any], Any]"))
    names = [name for name, _ in arguments] + [line.split()[0] for line in body]
    if len(set(names)) != len(names):
        raise ValueError(f"{kernel.name} uses a name twice")
    outputs = [symbol.name for symbol in kernel.outputs]
    if len(outputs) == 1:
        last = body.pop().split(" = ")[1] if body and names[-1] == outputs[0] else outputs[0]
        returned = "Any"
    elif sorted(kernel.record.fields) == sorted(outputs):
        returned = kernel.record.name
        last = f"{returned}({', '.join(kernel.record.fields)})"
    else:
        raise ValueError(f"{kernel.name} does not fill {kernel.record.name}")
    head = f"def {kernel.name}({', '.join(map(': '.join, arguments))}) -> {returned}:"
    return "\n    ".join([head, f'"""{kernel.summary}"""', *body, f"return {last}"])


def module(docstring: str, kernels: Sequence[Kernel]) -> str:
    """The module's text, before formatting. A helper stands before the kernel that uses it."""
    kernels = [part for kernel in kernels for part in kernel.parts]
    taken = [each for kernel in kernels for each in kernel.arguments if isinstance(each, Record)]
    returned = [kernel.record for kernel in kernels if len(kernel.outputs) > 1]
    classes = dict.fromkeys(map(_class, taken + returned))
    return "\n\n".join([f'"""{docstring}"""', _IMPORTS, *classes, *map(_function, kernels)]) + "\n"
