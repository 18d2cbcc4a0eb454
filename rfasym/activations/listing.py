"""Several activations in one argument: a list, or formulas joined by commas."""

from itertools import accumulate, pairwise
from typing import Any

import numpy as np

_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def listed(given: object) -> list[Any] | None:
    """The items, or None if this is no list. A comma inside brackets belongs to its formula."""
    if isinstance(given, str):
        return parts if "," in given and len(parts := _split(given)) > 1 else None
    if isinstance(given, list | tuple) or (isinstance(given, np.ndarray) and given.ndim == 1):
        return [
            part for item in given for part in (_split(item) if isinstance(item, str) else [item])
        ]
    return None


def _split(text: str) -> list[str]:
    depths = accumulate(_DEPTH.get(character, 0) for character in text)
    commas = [place for place, depth in enumerate(depths) if text[place] == "," and depth == 0]
    return [text[start + 1 : stop].strip() for start, stop in pairwise([-1, *commas, len(text)])]
