"""Monte Carlo estimates of E[G | x_i = a], up to a constant for each variable.

An estimator is told a batch: the product distribution h that it came from, its points, and the
cost credited to each variable at each point (one column if all share it).
"""

import numpy as np

from pdgame.core.arrays import Floats, Ints
from pdgame.equilibrium.boltzmann import softmax


class Ageing:
    """Means in which a sample's weight shrinks by `kept` with each later batch."""

    def __init__(self, shape: tuple[int, ...], kept: float) -> None:
        self._sums, self._counts, self._kept = np.zeros(shape), np.zeros(shape), kept

    def estimate(self, h: Floats, points: Ints, credits: Floats) -> Floats:
        slots = _slots(h, points)
        self._sums = self._kept * self._sums + _tally(h, slots, credits - credits.mean(axis=0))
        self._counts = self._kept * self._counts + _tally(h, slots, np.ones(1))
        return _means(self._sums, self._counts)


class Reuse:
    """Means over every sample so far, weighted by h(x) / H(x) for the latest h.

    H sums the densities of all batches, each times its size.
    """

    def __init__(self) -> None:
        self._batches: list[tuple[Ints, Floats]] = []  # Slots and credits.
        self._logs: list[Floats] = []  # Each batch's ln h.
        self._log_totals = np.empty(0)  # Each sample's ln H.

    def estimate(self, h: Floats, points: Ints, credits: Floats) -> Floats:
        new, log_h = _slots(h, points), np.log(np.maximum(h, 1e-300)).ravel()
        totals = np.full(len(new), -np.inf)
        for (earlier, _), log in zip(self._batches, self._logs, strict=True):
            totals = np.logaddexp(totals, np.log(len(earlier)) + log[new].sum(axis=1))
        self._batches.append((new, credits))
        self._logs.append(log_h)
        densities = np.concatenate([log_h[slots].sum(axis=1) for slots, _ in self._batches])
        self._log_totals = np.logaddexp(
            np.concatenate([self._log_totals, totals]), np.log(len(new)) + densities
        )
        weights = softmax(densities - self._log_totals)
        kept = weights > 1e-16 * weights.max()  # The others are lost in rounding.
        slots, credits = (np.concatenate(part)[kept] for part in zip(*self._batches, strict=True))
        weights = weights[kept, None]
        centred = credits - (weights * credits).sum(axis=0) / weights.sum()
        return _means(_tally(h, slots, weights * centred), _tally(h, slots, weights))


def _slots(h: Floats, points: Ints) -> Ints:
    """Where each value of each point is in the flattened h."""
    slots: Ints = points + h.shape[1] * np.arange(len(h))
    return slots


def _tally(h: Floats, slots: Ints, amounts: Floats) -> Floats:
    totals = np.bincount(slots.ravel(), np.broadcast_to(amounts, slots.shape).ravel(), h.size)
    return np.asarray(totals, dtype=np.float64).reshape(h.shape)


def _means(sums: Floats, counts: Floats) -> Floats:
    """A value that was never tried counts as average."""
    means: Floats = np.divide(sums, counts, out=np.zeros_like(sums), where=counts > 1e-200)
    return means
