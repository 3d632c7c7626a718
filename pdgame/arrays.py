"""The array types used throughout."""

from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]


def as_floats(given: ArrayLike) -> Floats:
    """A copy of a caller's numbers. Anything else becomes one nan, for the caller to refuse.

    >>> as_floats([1, 2]), as_floats([1, "two"])
    (array([1., 2.]), array(nan))
    """
    try:
        return np.array(given, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        return np.array(np.nan)
