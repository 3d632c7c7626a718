"""Products that are learnt from points."""

import numpy as np

from pdgame.core.arrays import Floats, Ints
from pdgame.equilibrium.boltzmann import softmax_each
from pdgame.game.profile import totals
from pdgame.sampling.products.distributions import tally

_AGEING = 0.8  # What is left of old evidence after each update.
_STEP = 0.3


class Responder:
    """Moves q towards the Boltzmann response to the mean energy seen with each value."""

    def __init__(self, first: Ints, beta: float, q: Floats) -> None:
        self._first, self._beta, self.q = first, beta, q
        self._batch, self._aged = np.zeros((2, 2, len(q)))  # Sums of energies, and counts.

    def observe(self, points: Ints, energies: Floats) -> None:
        """Take in energies, which broadcast against the points."""
        known = np.isfinite(energies)
        self._batch[0] += tally(self._first, points, np.where(known, energies, 0.0))
        self._batch[1] += tally(self._first, points, known.astype(np.float64))

    def update(self) -> None:
        """End a batch."""
        first, (sums, counts) = self._first, self._batch
        sums -= counts * totals(first, sums) / np.maximum(totals(first, counts), 1)
        self._aged = _AGEING * self._aged + self._batch
        self._batch[:] = 0
        means = self._aged[0] / np.maximum(self._aged[1], 1e-300)
        response = softmax_each(first, -self._beta * means)
        self.q = (1 - _STEP) * self.q + _STEP * response
