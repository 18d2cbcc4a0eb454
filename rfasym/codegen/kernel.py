"""A numeric formula: the steps that will run, with the proof that they equal the derivation."""

from dataclasses import dataclass, field

import sympy

from rfasym.codegen.proof import Claim, ProofError, Step, prove


@dataclass(frozen=True)
class Record:
    """A named tuple of the generated code. Each field holds one symbol's value."""

    name: str
    summary: str
    fields: dict[str, sympy.Symbol]

    @classmethod
    def of(cls, name: str, summary: str, *symbols: sympy.Symbol) -> "Record":
        return cls(name, summary, {symbol.name: symbol for symbol in symbols})


@dataclass
class Kernel:
    """Built by calling `given`, `let`, `root` and `returns` in the order of the generated code.

    `chart` defines the derivation's symbols in free coordinates, so that every claim is an
    identity of rational functions.
    """

    name: str
    summary: str
    chart: list[Step]
    result: Record | None = None
    """The record that it returns, if other kernels take or return the same one."""
    is_helper: bool = False
    arguments: list[sympy.Symbol | Record] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    outputs: list[sympy.Symbol] = field(default_factory=list)
    _meanings: list[Step] = field(default_factory=list)
    _claims: list[Claim] = field(default_factory=list)

    @property
    def inputs(self) -> list[sympy.Symbol]:
        return [
            symbol
            for each in self.arguments
            for symbol in (each.fields.values() if isinstance(each, Record) else [each])
        ]

    @property
    def record(self) -> Record:
        """What it returns, where that is more than one number."""
        name = self.name.title().replace("_", "")
        return self.result or Record.of(name, self.summary, *self.outputs)

    def takes(self, *arguments: sympy.Symbol | Record) -> None:
        """Arguments that mean what they mean in the derivation."""
        self.arguments += arguments

    def given(self, name: str, meaning: sympy.Expr) -> sympy.Symbol:
        """An argument that the caller knows more accurately than `meaning` would give it."""
        symbol = sympy.Dummy(name)
        self.arguments.append(symbol)
        self._meanings.append((symbol, meaning))
        return symbol

    def given_by(self, helper: "Kernel") -> list[sympy.Symbol]:
        """Arguments that are a helper's results; this kernel's claims prove them too."""
        self.arguments.append(helper.record)
        self._meanings += helper._meanings
        return helper.outputs

    def let(self, name: str, expression: sympy.Expr) -> sympy.Symbol:
        symbol = sympy.Dummy(name)
        self.steps.append((symbol, expression))
        self._meanings.append((symbol, expression))
        return symbol

    def root(self, name: str, radicand: sympy.Expr, positive_value: sympy.Expr) -> sympy.Symbol:
        """A square root, with the rational function that it equals on the branch."""
        symbol = sympy.Dummy(name)
        self.steps.append((symbol, sympy.sqrt(radicand, evaluate=False)))
        self._meanings.append((symbol, positive_value))
        self._claims.append((symbol**2, radicand))
        return symbol

    def returns(self, name: str, expression: sympy.Expr) -> sympy.Symbol:
        """A result. Some claim must mention it."""
        self.outputs.append(self.let(name, expression))
        return self.outputs[-1]

    def claim(self, computed: sympy.Expr, derived: sympy.Expr) -> None:
        self._claims.append((computed, derived))

    def prove(self) -> None:
        if self.is_helper:
            return
        claimed = {symbol for left, _ in self._claims for symbol in left.free_symbols}
        if unclaimed := set(self.outputs) - claimed:
            raise ProofError(f"{self.name}: nothing is claimed of {unclaimed}")
        prove(self.name, self.chart + self._meanings, self._claims)

    def expressions(self, **replaced: sympy.Expr) -> dict[str, sympy.Expr]:
        """Each step by name, written out in the arguments, which become plain symbols."""
        known = {symbol: sympy.Symbol(symbol.name) for symbol in self.inputs}
        for symbol, expression in self.steps:
            known[symbol] = replaced.get(symbol.name, expression.xreplace(known))
        return {symbol.name: known[symbol] for symbol, _ in self.steps}
