"""Formulas in x, read through an allow-list. Python's parser builds the tree; nothing is run."""

import ast
import re
import warnings
from functools import lru_cache
from typing import NamedTuple

from rfasym.activations.vocabulary import BINARY, CONSTANTS, FUNCTIONS, SYNONYMS
from rfasym.core.errors import InputError, quoted, suggestion

MAX_LENGTH = 1000
MAX_DEPTH = 100

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_DECIMAL = r"(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?"
_MISSING_PRODUCT = re.compile(rf"((?<![\w.])(?>{_DECIMAL})|\)|\bx\b)\s*(?=[a-z(])")
_TYPOGRAPHY = str.maketrans(
    {"−": "-", "·": "*", "×": "*", "π": "pi", "φ": "phi", "²": "^2", "³": "^3"}
)


class Node(NamedTuple):
    """`kind` is x, number, a constant, an operator, neg or a function's name."""

    kind: str
    children: tuple["Node", ...] = ()
    digits: str = ""


@lru_cache(maxsize=256)
def parse(text: str) -> Node:
    """The tree of a formula, or of a bare function name. Letter case does not matter."""
    if len(text) > MAX_LENGTH:
        raise InputError(f"it is longer than {MAX_LENGTH} characters; shorten it")
    formula = " ".join(text.lower().translate(_TYPOGRAPHY).split())
    name = formula.replace("-", "_").replace(" ", "_")
    if SYNONYMS.get(name, name) in FUNCTIONS:
        formula = f"{name}(x)"
    source = formula.replace("^", "**")
    if stray := re.search(r"[^a-z0-9_ .,+\-*/()]", source):
        raise InputError(
            f"{quoted(stray[0])} is not allowed; use x, numbers, + - * / ^ and named functions"
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(source, mode="eval")
    except (SyntaxError, RecursionError, MemoryError):
        mended = _MISSING_PRODUCT.sub(r"\1*", formula)
        remedy = quoted(mended) if mended != formula else "one such as 'x*sigmoid(1.7*x)'"
        raise InputError(f"it is not a formula; write {remedy}") from None
    return _convert(tree.body, source, 0)


def depends_on_x(node: Node) -> bool:
    return node.kind == "x" or any(map(depends_on_x, node.children))


def _convert(node: ast.expr, source: str, depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise InputError(f"it nests more than {MAX_DEPTH} operations; simplify it")

    def children(*nodes: ast.expr) -> tuple[Node, ...]:
        return tuple(_convert(child, source, depth + 1) for child in nodes)

    written = source[node.col_offset : node.end_col_offset]
    match node:
        case ast.Constant() if re.fullmatch(_DECIMAL, written):
            return Node("number", digits=written)
        case ast.Name(id=name) if name == "x" or name in CONSTANTS:
            return Node(name)
        case ast.Name(id=name) if name in FUNCTIONS:
            raise InputError(f"{name} is a function; write {name}(x)")
        case ast.Name(id=name):
            raise _unknown(name)
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return Node("neg", children(operand))
        case ast.UnaryOp(op=ast.UAdd(), operand=operand):
            return children(operand)[0]
        case ast.BinOp(left=left, op=operator, right=right) if type(operator) in _OPERATORS:
            return Node(_OPERATORS[type(operator)], children(left, right))
        case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]) if name != "x":
            name = SYNONYMS.get(name, name)
            if name not in FUNCTIONS + BINARY:
                raise _unknown(name)
            if len(arguments) != (2 if name in BINARY else 1):
                example = f"{name}(x, 0)" if name in BINARY else f"{name}(x)"
                raise InputError(
                    f"{name} has the wrong number of arguments; write it like {example}"
                )
            return Node(name, children(*arguments))
    raise InputError(
        f"{quoted(written)} is not allowed; use x, decimal numbers, + - * / ^ and named functions"
    )


def _unknown(name: str) -> InputError:
    remedy = suggestion(name, FUNCTIONS + BINARY)
    return InputError(f"{quoted(name)} is unknown (the only variable is x); {remedy}")
