"""Evaluated points, and their weights under the Boltzmann distribution exp(−βG)/Z.

Batch t makes N_t draws from density h_t, and H = Σ N_t h_t. A point's weight is W ∝ exp(−βG)/H.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdgame.core.arrays import Floats
from pdgame.equilibrium.boltzmann import softmax
from pdgame.optimization.continuous.density import GaussianSum

MOST_BATCHES = 200  # Then the older half is forgotten, which bounds the work of a fit.


def normalised(log_weights: Floats) -> Floats:
    """Weights that sum to 1. None is 0, nor so small that arithmetic on it is slow."""
    return softmax(np.maximum(log_weights - log_weights.max(), -300))


def effective_size(weights: Floats) -> float:
    return float(weights.sum() ** 2 / (weights @ weights))


class Samples(NamedTuple):
    points: Floats
    costs: Floats
    log_cover: Floats  # ln H.
    power: float = 1.0  # Of H in the weights. Below 1, they vary less but are biased.

    def take(self, rows: NDArray[Any] | slice) -> "Samples":
        return Samples(self.points[rows], self.costs[rows], self.log_cover[rows], self.power)

    def log_boltzmann(self, beta: float) -> Floats:
        """−βG, measured from the best point."""
        with np.errstate(over="ignore"):
            return np.asarray(np.maximum(-beta * (self.costs - self.costs.min()), -1e300))

    def weights(self, beta: float) -> Floats:
        return normalised(self.log_boltzmann(beta) - self.power * self.log_cover)

    def largest_beta(self, size: float) -> float:
        """The largest β whose effective sample size is at least `size`, or else comes nearest.

        The size is not monotone in β, so this scans down before it bisects.
        """
        excess = self.costs - self.costs.min()
        rank = min(int(size), len(excess) - 1)
        gaps = excess[(excess > 0) & (excess >= np.partition(excess, rank)[rank])]
        if not len(gaps):
            return 0.0
        sizes = {}
        for low in 2.0 ** np.arange(6, -16, -1) / max(gaps.min(), 1e-300):
            sizes[low] = effective_size(self.weights(low))
            if sizes[low] >= size:
                break
        else:
            return float(max(sizes, key=sizes.__getitem__))
        high = 2 * low
        for _ in range(5):
            middle = (low + high) / 2
            if effective_size(self.weights(middle)) >= size:
                low = middle
            else:
                high = middle
        return float(low)


class Archive:
    """The recent batches. H sums over exactly those that are kept, so forgetting adds no bias."""

    def __init__(self, dimension: int) -> None:
        self.samples = Samples(np.empty((0, dimension)), np.empty(0), np.empty(0))
        self._sources: list[GaussianSum] = []
        self._lengths: list[int] = []

    def add(self, points: Floats, costs: Floats, source: GaussianSum) -> None:
        """`source` is N_t h_t. Failed points count in N_t only, as do draws outside the box."""
        if len(self._sources) == MOST_BATCHES:
            self._forget(MOST_BATCHES // 2)
        succeeded = np.isfinite(costs)
        points, costs = points[succeeded], costs[succeeded].clip(-1e300, 1e300)
        self._sources.append(source)
        self._lengths.append(len(points))
        old = self.samples
        old_cover = np.logaddexp(old.log_cover, source.log_at(old.points))
        self.samples = Samples(
            np.concatenate([old.points, points]),
            np.concatenate([old.costs, costs]),
            np.concatenate([old_cover, GaussianSum.total(self._sources).log_at(points)]),
        )

    def _forget(self, batches: int) -> None:
        kept = self.samples.take(slice(sum(self._lengths[:batches]), None))
        del self._sources[:batches], self._lengths[:batches]
        log_cover = np.full(len(kept.costs), -np.inf)
        for source in self._sources:
            log_cover = np.logaddexp(log_cover, source.log_at(kept.points))
        self.samples = kept._replace(log_cover=log_cover)
