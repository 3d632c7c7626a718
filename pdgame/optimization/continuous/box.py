"""The user's bounds, and their map to the unit cube."""

import numpy as np
from numpy.typing import ArrayLike

from pdgame.core.arrays import Floats, as_floats
from pdgame.core.errors import InputError

MOST_DIMENSIONS = 1000  # A search keeps a square matrix of this size for each batch.


class SearchBox:
    """A variable whose bounds are equal is fixed, and has no axis in the cube."""

    def __init__(self, bounds: ArrayLike) -> None:
        pairs = as_floats(bounds)
        if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs):
            raise InputError(
                f"bounds must hold a (low, high) pair for each variable, got {bounds!r}."
            )
        for k, (low, high) in enumerate(pairs.tolist()):
            if not 0 <= high - low < np.inf:
                raise InputError(
                    f"bounds[{k}] must be finite, with low at most high, got ({low}, {high}). "
                    "The search needs a box: give a wide one if you are unsure."
                )
        self._low, self._high = pairs.T
        self._is_free = self._low < self._high
        self._widths = (self._high - self._low)[self._is_free]
        self.dimension = len(self._widths)
        if not self.dimension:
            raise InputError("the bounds fix every variable. Give one a low below its high.")
        if self.dimension > MOST_DIMENSIONS:
            raise InputError(
                f"there are {self.dimension:,} continuous variables, and the limit is "
                f"{MOST_DIMENSIONS:,}. Fix some of them, or use a method with gradients."
            )

    def checked(self, x0: ArrayLike) -> Floats:
        point = np.atleast_1d(as_floats(x0))
        if point.shape != self._low.shape:
            raise InputError(f"x0 must hold {len(self._low)} numbers, as bounds does, got {x0!r}.")
        if not ((self._low <= point) & (point <= self._high)).all():
            raise InputError(f"x0 must lie within the bounds, got {x0!r}.")
        return point

    def to_cube(self, point: Floats) -> Floats:
        return np.asarray((point - self._low)[self._is_free] / self._widths)

    def from_cube(self, points: Floats) -> Floats:
        placed = np.tile(self._low, (*points.shape[:-1], 1))
        placed[..., self._is_free] += points * self._widths
        return placed.clip(self._low, self._high)
