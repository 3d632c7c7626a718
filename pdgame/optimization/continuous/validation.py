"""Choices made by cross-validation on the samples in hand, with no new evaluations."""

from collections.abc import Iterator

import numpy as np

from pdgame.core.arrays import Floats, Ints
from pdgame.optimization.continuous.gaussians import fit_gaussian, fit_mixture
from pdgame.optimization.continuous.samples import Samples, normalised

FOLDS = 5
BETA_STEPS = 2.0 ** np.array([-1, -0.5, 0, 0.5, 1])


def _folds(count: int, rng: np.random.Generator) -> Iterator[tuple[Ints, Ints]]:
    """The rows to fit and the rows to hold out, for two rows or more."""
    folds = rng.permutation(count) % FOLDS
    for fold in range(min(FOLDS, count)):
        yield np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)


def cross_validated_beta(
    samples: Samples,
    previous: float,
    prior: Floats,
    least_size: float,
    rng: np.random.Generator,
    *,
    is_product: bool = False,
) -> float:
    """The β near `previous` whose Gaussian has the lowest expected cost on held-out points.

    It is capped to keep an effective sample size of `least_size`, or the fit would collapse.
    """
    cap = samples.largest_beta(least_size)
    if cap == 0:
        return 0.0
    if previous == 0:
        span = np.ptp(samples.costs)
        previous = 0.5 / max(span * np.std((samples.costs - samples.costs.min()) / span), 1e-300)
    betas = np.unique(np.minimum(previous * BETA_STEPS, cap))
    scores = np.zeros(len(betas))
    for fitted, held_out in _folds(len(samples.costs), rng):
        train, test = samples.take(fitted), samples.take(held_out)
        for k, beta in enumerate(betas):
            fit = fit_gaussian(train.points, train.weights(beta), prior, is_product=is_product)
            scores[k] += normalised(fit.density.log_at(test.points) - test.log_cover) @ test.costs
    return float(betas[scores.argmin()])


def held_out_log_densities(
    points: Floats, weights: Floats, prior: Floats, most: int, rng: np.random.Generator
) -> Floats:
    """Row K − 1 holds ln q at each point, for a mixture of K Gaussians fitted without it."""
    logs = np.empty((most, len(points)))
    for fitted, held_out in _folds(len(points), rng):
        for k in range(most):
            fit = fit_mixture(points[fitted], weights[fitted], prior, k + 1, rng)
            logs[k, held_out] = fit.density.log_at(points[held_out])
    return logs
