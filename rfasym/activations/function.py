"""An activation or target function, from a name, a formula or a Python callable."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from rfasym.activations.evaluate import array_operations, evaluate, with_slope
from rfasym.activations.parser import Node, parse
from rfasym.core.arrays import FloatArray
from rfasym.core.errors import InputError, quoted

Spec: TypeAlias = str | Callable[[Any], Any]

_PROBE = np.array([0.7, -1.3, 2.1, -0.2, 0.1])


@dataclass(frozen=True)
class Function:
    """Maps float arrays of any shape, elementwise. Exactly one of `tree` and `given` is set."""

    name: str
    argument: str
    tree: Node | None = None
    given: Callable[[Any], Any] | None = None

    def __call__(self, x: FloatArray) -> FloatArray:
        with np.errstate(all="ignore"):
            if self.tree is not None:
                values = evaluate(self.tree, x, array_operations())
                return (
                    np.asarray(values) if np.shape(values) == x.shape else np.full(x.shape, values)
                )
            assert self.given is not None
            try:
                return np.asarray(self.given(x.flatten()), dtype=float).reshape(x.shape)
            except (ArithmeticError, TypeError, ValueError) as error:
                raise self.refusal(f"it is not defined on all reals ({error}); mend it") from error

    def slope(self, x: FloatArray) -> FloatArray:
        """Exact for a formula; a central difference for a callable."""
        if self.tree is None:
            step = 1e-6 * (1 + abs(x))
            return (self(x + step) - self(x - step)) / (2 * step)
        with np.errstate(all="ignore"):
            return np.broadcast_to(with_slope(self.tree, x)[1], x.shape)

    def refusal(self, cause: str) -> InputError:
        return InputError(f"`{self.argument}` {quoted(self.name)}: {cause}")


def resolve(spec: Spec, argument: str = "activation") -> Function:
    if isinstance(spec, str):
        try:
            return Function(spec.strip(), argument, tree=parse(spec))
        except InputError as error:
            raise Function(spec, argument).refusal(str(error)) from None
    if not callable(spec):
        raise InputError(f"`{argument}` {quoted(spec)}: give a name, a formula or a callable")
    name = getattr(spec, "__name__", type(spec).__name__)
    try:
        with np.errstate(all="ignore"):
            together, apart = spec(_PROBE.copy()), spec(_PROBE[:2].copy())
    except (TypeError, ValueError, AttributeError):
        # Written for one number at a time. Without otypes, an integer 0 would truncate the rest.
        return Function(name, argument, given=np.vectorize(spec, otypes=[float]))
    function = Function(name, argument, given=spec)
    same_shape = np.shape(together) == _PROBE.shape and np.shape(apart) == (2,)
    if not (same_shape and np.allclose(np.asarray(together)[:2], apart, equal_nan=True)):
        raise function.refusal("it is not elementwise; use np.maximum(x, 0), not np.max(x, 0)")
    if np.iscomplexobj(together):
        raise function.refusal("its values are complex; give a real function")
    return function
