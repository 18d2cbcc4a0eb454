"""The derivation as a page of plain text or of LaTeX."""

import re
import textwrap

import sympy

from rfasym.symbolic.derivation import Entry
from rfasym.symbolic.display import as_text

# In characters of sympy's two-dimensional text: what fits a line of LaTeX's article class.
_WIDTH = 80
# In the words: a symbol with its index, or a chain of symbols such as a = b/c.
_INLINE = re.compile(r"\{\w+\}(?:\[i\]|(?:(?: = |/)(?:\{\w+\}|0))*)")


def written(name: str, entry: Entry, latex: bool) -> str:
    if not latex:
        words = textwrap.wrap(re.sub(r"[{}]", "", entry.words), 96)
        return (
            "".join(f"# {line}\n" for line in words)
            + f"{name}:\n    {as_text(entry.formula, False)}\n"
        )
    words = textwrap.wrap(_INLINE.sub(_inline, entry.words), 96)
    return "\n".join([*words, f"% {name}", rf"\[ {_broken(entry.formula)} \]", ""])


def _inline(match: re.Match[str]) -> str:
    text = re.sub(r"\{(\w+)\}", lambda name: as_text(sympy.Symbol(name[1]), True), match[0])
    return f"${text.replace('[i]', '_i')}$"


def _width(*terms: sympy.Expr) -> int:
    drawn = (sympy.pretty(term, use_unicode=True, wrap_line=False) for term in terms)
    return sum(3 + max(map(len, each.splitlines())) for each in drawn)


def _broken(formula: sympy.Eq) -> str:
    """A right side that is too wide goes on, between its terms, in further lines."""
    lines: list[list[sympy.Expr]] = [[]]
    for term in sorted(sympy.Add.make_args(formula.rhs), key=lambda term: -_width(term)):
        if lines[-1] and _width(*lines[-1], term) > _WIDTH:
            lines.append([])
        lines[-1].append(term)
    if len(lines) == 1:
        return as_text(formula, True)
    first, *others = (as_text(sympy.Add(*line, evaluate=False), True) for line in lines)
    rows = [f"{as_text(formula.lhs, True)} = {first}"]
    rows += [rf"\qquad {{}} {'' if row.startswith('-') else '+'} {row}" for row in others]
    body = r" \\[2ex] ".join(rf"\displaystyle {row}" for row in rows)
    return rf"\begin{{array}}{{l}} {body} \end{{array}}"
