"""Fits that maximise Σ W ln q over weighted points: one Gaussian, or a mixture of a given size."""

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.equilibrium.boltzmann import log_sum
from pdgame.optimization.continuous.density import GaussianMixture
from pdgame.optimization.continuous.samples import effective_size

EM_ROUNDS = 6


def moments(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The weighted mean and covariance."""
    weights = weights / weights.sum()
    mean = weights @ points
    offsets = points - mean
    return mean, (offsets.T * weights) @ offsets


def fit_gaussian(
    points: Floats, weights: Floats, prior: Floats | None, *, is_product: bool = False
) -> GaussianMixture:
    """The covariance is shrunk towards `prior`, if there is one, and is positive definite."""
    mean, covariance = moments(points, weights)
    if prior is not None:
        size = effective_size(weights / weights.max())
        prior_size = max(2, len(mean) - 8)  # A larger matrix needs a longer memory.
        covariance = (size * covariance + prior_size * prior) / (size + prior_size)
    variances = covariance.diagonal()
    if is_product:
        covariance = np.diag(variances)
    # In proportion to each variance, so that variables may differ in scale without limit.
    return GaussianMixture.gaussian(mean, covariance + np.diag(1e-12 * variances + 1e-34))


def fit_mixture(
    points: Floats, weights: Floats, prior: Floats, size: int, rng: np.random.Generator
) -> GaussianMixture:
    """Weighted expectation-maximisation, with at most `size` components."""
    if size == 1:
        return fit_gaussian(points, weights, prior)
    memberships = _clusters(points, weights, size, rng)
    for _ in range(EM_ROUNDS):
        masses = [row for row in memberships * (weights / weights.sum()) if row.sum() > 1e-9]
        mixture = GaussianMixture.blend(
            [fit_gaussian(points, row, prior / size**2) for row in masses],
            [row.sum() for row in masses],
        )
        terms = mixture.density.log_terms(points)
        memberships = np.exp(terms - log_sum(terms, axis=0))
    return mixture


def _clusters(points: Floats, weights: Floats, size: int, rng: np.random.Generator) -> Floats:
    """A row for each k-means++ seed, with 1 for the points that are nearest to it."""
    distances: list[Floats] = []
    odds = weights
    while len(distances) < size and odds.sum() > 0:
        seed = points[rng.choice(len(points), p=odds / odds.sum())]
        distances.append(((points - seed) ** 2).sum(axis=1))
        odds = weights * np.min(distances, axis=0)
    return np.eye(len(distances))[:, np.argmin(distances, axis=0)]
