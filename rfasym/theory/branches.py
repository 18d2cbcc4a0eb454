"""The curve as 𝒰 and as 𝒯 see it, behind one interface.

Along either, a coordinate y runs from 0 (λ = ∞) to the spectral edge, where edge_pull = 1, and
the maximiser's norm exceeds its starting value by norm_pull/(1 − edge_pull).
"""

from abc import ABC, abstractmethod

from rfasym.core.arrays import Array
from rfasym.theory import formulas
from rfasym.theory.model import Model, Values


class Branch(ABC):
    power: int
    """The pulls start like this power of y."""
    constants: tuple[Array, ...]
    """What `pulls` takes after y."""

    def __init__(self, model: Model) -> None:
        self.model = model

    @abstractmethod
    def pulls(self, y: Array, *constants: Array) -> tuple[Array, Array]: ...

    @abstractmethod
    def start(self, inverse_room: Array) -> Array:
        """Where the balance would reach 1 if it kept its first power law."""

    @abstractmethod
    def point(self, y: Array) -> Values:
        """m1, m2, inv_D, lam, and the Lagrangian as `value`."""

    def balance(self, y: Array, inverse_room: Array, *constants: Array) -> Array:
        """1 where the norm has grown by 1/inverse_room."""
        edge_pull, norm_pull = self.pulls(y, *constants)
        balance: Array = edge_pull + norm_pull * inverse_room
        return balance


class Uniform(Branch):
    """t = ψ₂."""

    power = 1

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.constants = model.parameters

    def pulls(self, y: Array, *constants: Array) -> tuple[Array, Array]:
        a, b, inv_psi1, psi2, F, tau2 = constants
        return formulas.uniform_pulls(y, a, b, inv_psi1, psi2, F, tau2, self.model.math.sqrt)

    def start(self, inverse_room: Array) -> Array:
        m = self.model
        edge, norm = formulas.uniform_start(m.mu1_sq, m.mu_star_sq, m.inv_psi1, m.F, m.tau2)
        start: Array = 1 / (edge + norm * inverse_room)
        return start

    def point(self, y: Array) -> Values:
        results = formulas.uniform_point(y, *self.model.parameters, self.model.math.sqrt)
        return dict(zip(("m2", "m1", "inv_D", "lam", "value", "excess"), results, strict=True))


class Interpolating(Branch):
    """t = 0, for ψ₁ > ψ₂. It starts at the minimum-norm interpolator, at w0 with norm `norm0`."""

    power = 2

    def __init__(self, model: Model, w0: Array, norm0: Array) -> None:
        super().__init__(model)
        self._anchor = (w0, model.spare(model.psi2), norm0)
        constants = formulas.interpolator_constants(*self._anchor, *model.parameters)
        self.constants = (model.mu1_sq, model.mu_star_sq, *constants)

    def pulls(self, y: Array, *constants: Array) -> tuple[Array, Array]:
        return formulas.interpolator_pulls(y, 1 + constants[0] * y, *constants[1:])

    def start(self, inverse_room: Array) -> Array:
        edge, norm = formulas.interpolator_pulls(1, 1, *self.constants[1:])
        start: Array = 1 / self.model.math.sqrt(edge + norm * inverse_room)
        return start

    def point(self, y: Array) -> Values:
        ratio = 1 + self.model.mu1_sq * y
        results = formulas.interpolator_point(y, ratio, *self._anchor, *self.model.parameters)
        return dict(zip(("m2", "m1", "inv_D", "lam", "value", "gain"), results, strict=True))
