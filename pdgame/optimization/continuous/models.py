"""The forms that the search distribution can take, each fitted to exp(−βG)/Z."""

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.equilibrium.boltzmann import log_sum
from pdgame.optimization.continuous.density import GaussianMixture
from pdgame.optimization.continuous.gaussians import fit_gaussian, fit_mixture
from pdgame.optimization.continuous.options import ContinuousOptions
from pdgame.optimization.continuous.samples import Samples, normalised
from pdgame.optimization.continuous.validation import held_out_log_densities

BAGS = 5
STACKING_ROUNDS = 30
BOOSTS = 2
BOOST_SHARES = (0.0, 0.1, 0.2, 0.35, 0.5)


def fit_model(
    samples: Samples,
    beta: float,
    prior: Floats,
    options: ContinuousOptions,
    rng: np.random.Generator,
) -> GaussianMixture:
    """Covariances are shrunk towards `prior`, that of the previous fit."""
    weights = samples.weights(beta)
    matters = weights > 1e-10
    samples, weights = samples.take(matters), weights[matters]
    points, most = samples.points, options.components
    if options.model in ("gaussian", "product") or len(points) < 2:
        return fit_gaussian(points, weights, prior, is_product=options.model == "product")
    if options.model == "bagging":
        return _bagged(points, weights, prior, rng)
    if options.model == "boosting":
        return _boosted(samples, beta, prior)
    logs = held_out_log_densities(points, weights, prior, most, rng)
    if options.model == "mixture":
        return fit_mixture(points, weights, prior, int((logs @ weights).argmax()) + 1, rng)
    fits = [fit_mixture(points, weights, prior, k + 1, rng) for k in range(most)]
    return GaussianMixture.blend(fits, stacking_shares(logs, weights))


def stacking_shares(logs: Floats, weights: Floats) -> Floats:
    """The shares s that maximise Σ_j W_j ln Σ_k s_k exp(logs[k, j]), by EM."""
    densities = np.exp(np.maximum(logs - log_sum(logs, axis=0), -300))
    shares = np.full(len(logs), 1 / len(logs))
    for _ in range(STACKING_ROUNDS):
        shares = shares * (densities @ (weights / (shares @ densities)))
    return shares


def _bagged(
    points: Floats, weights: Floats, prior: Floats, rng: np.random.Generator
) -> GaussianMixture:
    bags = rng.integers(len(points), size=(BAGS, len(points)))
    fits = [fit_gaussian(points[bag], weights[bag], prior) for bag in bags]
    return GaussianMixture.blend(fits, np.ones(BAGS))


def _boosted(samples: Samples, beta: float, prior: Floats) -> GaussianMixture:
    """Adds Gaussians where the fit so far gives too little probability."""
    points, weights = samples.points, samples.weights(beta)
    fit = fit_gaussian(points, weights, prior)
    for _ in range(BOOSTS):
        shortfall = samples.log_boltzmann(beta) - fit.density.log_at(points)
        extra = fit_gaussian(points, normalised(np.log(weights) + shortfall / 2), prior / 4)
        blends = [GaussianMixture.blend([fit, extra], [1 - share, share]) for share in BOOST_SHARES]
        fit = max(blends, key=lambda blend: float(weights @ blend.density.log_at(points)))
    return fit
