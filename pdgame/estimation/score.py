"""What an estimator maximises: the log-likelihood, or minus a squared distance.

`y` holds the log-probabilities of every action in every treatment.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pdgame.core.arrays import Floats, Ints
from pdgame.game.profile import totals

CRITICAL_DROP = 1.920729410347062  # Half the 95% point of χ² with one degree of freedom.
RULED_OUT = -1e30  # Stands in y for the logarithm of 0, so that a count of 0 times it is 0.


def floored(y: Floats) -> Floats:
    """Log-probabilities with `RULED_OUT` in place of −inf."""
    return np.maximum(y, RULED_OUT)


def unfloored(y: Floats) -> Floats:
    """Log-probabilities with −inf in place of `RULED_OUT`."""
    return np.where(y > RULED_OUT / 2, y, -np.inf)


@dataclass(frozen=True, eq=False)
class Score:
    """The score of these counts. They may have a row for each of several samples."""

    counts: Floats
    first: Ints
    is_squares: bool = False
    usual: Floats | None = None  # The `totals` of the data, where these counts may be a resample.

    @cached_property
    def totals(self) -> Floats:
        """For each action, how many choices its player made."""
        return totals(self.first, self.counts)

    @cached_property
    def frequencies(self) -> Floats:
        """0 for a player who was not observed."""
        return np.asarray(self.counts / np.where(self.totals > 0, self.totals, 1))

    @cached_property
    def weights(self) -> Floats:
        """Of each squared distance: 1 if observed, and in a resample as often as it was drawn."""
        usual = self.totals if self.usual is None else self.usual
        return np.asarray(self.totals / np.where(usual > 0, usual, 1))

    @cached_property
    def unit(self) -> float:
        """The size of the score, against which its errors are judged."""
        return 1.0 if self.is_squares else float(self.counts.sum(axis=-1).max())

    def __call__(self, y: Floats) -> float:
        if self.is_squares:
            return -float(np.square(np.exp(y) - self.frequencies) @ self.weights)
        return float(self.counts @ y)

    def log_likelihood(self, y: Floats) -> float:
        """−inf if an observed action has probability 0."""
        return float(self.counts @ np.where(self.counts > 0, unfloored(y), 0.0))

    def table(self, y: Floats, part: slice) -> Floats:
        """The score of some actions, with an axis for the samples and one for the rows of y."""
        if not self.is_squares:
            return self.counts[..., part] @ y.T
        q, shares, seen = np.exp(y.T), self.frequencies[..., part], self.weights[..., part]
        own = (seen * np.square(shares)).sum(axis=-1, keepdims=True)
        return np.asarray(2 * (seen * shares) @ q - seen @ np.square(q) - own)

    def derivatives(self, y: Floats) -> tuple[Floats, Floats]:
        """The gradient in y among distributions, and the diagonal of the expected curvature."""
        q = np.exp(y)
        if self.is_squares:
            weights = 2 * q * self.weights
            return weights * (self.frequencies - q), weights * q
        return self.counts - self.totals * q, self.totals * q
