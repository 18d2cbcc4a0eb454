"""The array types used throughout, and read-only broadcasting."""

from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
FloatArray: TypeAlias = NDArray[np.float64]


def detached(values: Any) -> Any:
    """A tensor off its device and its graph; anything else as it is."""
    return values.detach().cpu() if hasattr(values, "detach") else values


def common_shape(arrays: Iterable[Array]) -> tuple[int, ...]:
    shapes = {array.shape for array in arrays}
    return shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)


def read_only(array: Array, shape: tuple[int, ...]) -> Array:
    """`np.broadcast_to`, less its cost where the shape is right, as in a scalar call."""
    if array.shape != shape:
        return np.broadcast_to(array, shape)
    if array.flags.writeable:
        array = array.view()
        array.setflags(write=False)
    return array
