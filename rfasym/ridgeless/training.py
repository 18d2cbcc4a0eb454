"""Optimising a network feature map against label noise, as in Holzmüller's Appendix C."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from rfasym.activations.evaluate import array_operations, evaluate
from rfasym.activations.function import Function
from rfasym.core.arrays import FloatArray
from rfasym.montecarlo.progress import progress_bar
from rfasym.ridgeless.networks import Layers, TrainedNetwork, forward, variance_of, weight_scales

MOMENT_POINTS = 1000
_LEARNING_RATE = 1e-3
# The paper's (3), which keeps the loss differentiable. Only training uses it.
_RIDGE = 1e-12


def _inverse(gram: Any) -> Any:
    """With its derivative, −X·dG·X, written as products.

    Differentiating `inv` itself runs batched triangular solves side by side, and on two cores
    jaxlib 0.10 deadlocks on them.
    """
    gram = gram + _RIDGE * jnp.eye(gram.shape[-1])
    fixed = jax.lax.stop_gradient(gram)
    inverse = jnp.linalg.inv(fixed)
    return inverse - inverse @ (gram - fixed) @ inverse


def noise_loss(Z: Any, moment: Any) -> Any:
    """The mean of tr((Z⁺)ᵀΣZ⁺) over a batch of feature matrices."""
    n, p = Z.shape[1:]
    if n >= p:
        return jnp.mean(jnp.sum(_inverse(Z.mT @ Z) * moment, axis=(1, 2)))
    pseudoinverse = _inverse(Z @ Z.mT) @ Z
    return jnp.mean(jnp.sum((pseudoinverse @ moment) * pseudoinverse, axis=(1, 2)))


def optimise(
    activation: Function, sizes: Sequence[int], n: int, steps: int, batch: int, seed: int
) -> tuple[TrainedNetwork, FloatArray]:
    """The map after AMSGrad with a linearly decaying rate, and the loss before each step."""
    assert activation.tree is not None
    sigma = partial(
        evaluate, activation.tree, operations=array_operations("jax.numpy", "jax.scipy.special")
    )
    scales, rng = weight_scales(sizes, variance_of(activation)), np.random.default_rng(seed)
    optimiser = optax.amsgrad(optax.linear_schedule(_LEARNING_RATE, 0.0, steps))

    def scaled(parameters: Layers) -> Layers:
        return [(scale * w, b) for (w, b), scale in zip(parameters, scales, strict=True)]

    def loss(parameters: Layers, x: Any) -> Any:
        # The network runs in float32 for speed; the inverses need float64.
        features = forward(scaled(parameters), sigma, x).astype(jnp.float64)
        fresh, Z = features[:MOMENT_POINTS], features[MOMENT_POINTS:].reshape(batch, n, -1)
        return noise_loss(Z, fresh.T @ fresh / MOMENT_POINTS)

    @jax.jit
    def step(parameters: Layers, state: Any, x: Any) -> tuple[Any, Any, Any]:
        value, gradient = jax.value_and_grad(loss)(parameters, x)
        updates, state = optimiser.update(gradient, state)
        return optax.apply_updates(parameters, updates), state, value

    normal = partial(rng.standard_normal, dtype=np.float32)
    parameters = [
        (normal((rows, columns)), np.zeros(rows, np.float32)) for columns, rows in pairwise(sizes)
    ]
    losses = np.empty(steps)
    with jax.enable_x64(), progress_bar("train", steps) as advance:
        state = optimiser.init(parameters)
        for index in range(steps):
            parameters, state, losses[index] = step(
                parameters, state, normal((MOMENT_POINTS + batch * n, sizes[0]))
            )
            advance(1)
    plain = [(np.asarray(w, dtype=float), np.asarray(b, dtype=float)) for w, b in parameters]
    return TrainedNetwork(activation, scaled(plain)), losses
