"""Shannon entropy, with the same bits on every machine."""

import numpy as np
from numpy.typing import ArrayLike

from samebits import lib as _lib  # noqa: F401 - loads libsamebits, which _entropy then shares

from ._entropy import of_doubles, threads

__all__ = ["entropy", "threads"]


def entropy(probabilities: ArrayLike) -> float:
    """−Σ p·log2 p. Each logarithm is rounded, and then only the sum."""
    return of_doubles(np.require(probabilities, np.float64, ["C", "ALIGNED"]))
