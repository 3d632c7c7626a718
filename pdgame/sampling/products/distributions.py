"""Product distributions, and mixtures of them."""

from typing import NamedTuple

import numpy as np

from pdgame.core.arrays import Floats, Ints
from pdgame.game.profile import totals

UNIFORM_SHARE = 0.1  # Of every proposal, so that no point is out of its reach.


def normalised(first: Ints, amounts: Floats) -> Floats:
    """The product whose probabilities are in proportion to these amounts."""
    return amounts / totals(first, amounts)


def uniform(first: Ints) -> Floats:
    """The product in which each variable's values are equally likely."""
    return normalised(first, np.ones(first[-1]))


def widened(first: Ints, q: Floats) -> Floats:
    """The product in which each variable is sometimes uniform, and else follows q."""
    return (1 - UNIFORM_SHARE) * q + UNIFORM_SHARE * uniform(first)


def draw(first: Ints, q: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Independent points from q."""
    sizes = np.diff(first)
    ends = np.cumsum(q)
    chances = rng.random((count, len(sizes))) + (ends - q)[first[:-1]]
    if sizes.max() <= 2:
        passed = chances >= ends[first[:-1]]
    else:
        passed = np.maximum(np.searchsorted(ends, chances, side="right") - first[:-1], 0)
    points: Ints = np.minimum(passed, sizes - 1)
    return points


def tally(first: Ints, points: Ints, amounts: Floats | float = 1.0) -> Floats:
    """For each value, the sum of the amounts where it occurs. They broadcast against `points`."""
    spread = np.broadcast_to(amounts, points.shape).ravel()
    return np.asarray(np.bincount((points + first[:-1]).ravel(), spread, first[-1]), np.float64)


class ProductMixture(NamedTuple):
    """The product `products[m]`, with probability `shares[m]`."""

    first: Ints
    products: Floats
    shares: Floats

    def draw(self, count: int, rng: np.random.Generator) -> Ints:
        """Independent points."""
        chosen = rng.choice(len(self.shares), count, p=self.shares)
        points = np.empty((count, len(self.first) - 1), np.int64)
        for m in np.unique(chosen):
            points[chosen == m] = draw(self.first, self.products[m], (chosen == m).sum(), rng)
        return points

    def log_chances(self, points: Ints) -> Floats:
        """The log of each point's probability."""
        places, total = points + self.first[:-1], np.full(len(points), -np.inf)
        with np.errstate(divide="ignore"):
            for q, share in zip(self.products, self.shares, strict=True):
                total = np.logaddexp(total, np.log(share) + np.log(q)[places].sum(axis=1))
        return total
