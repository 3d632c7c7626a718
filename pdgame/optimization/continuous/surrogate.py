"""A quadratic fitted to the costs, which scores points that are never evaluated."""

import numpy as np
from scipy.linalg import solve_triangular

from pdgame.core.arrays import Floats
from pdgame.optimization.continuous.density import GaussianMixture, is_inside
from pdgame.optimization.continuous.gaussians import fit_gaussian
from pdgame.optimization.continuous.samples import Samples

SAMPLES_PER_COEFFICIENT = 4
LEAST_EXPLAINED = 0.9  # Leave-one-out R².
FREE_POINTS = 2000
REACH = 2.25  # The covariance of the free points, as a multiple of the fit's.


def surrogate_gaussian(
    samples: Samples,
    fit: GaussianMixture,
    size: float,
    rng: np.random.Generator,
    *,
    is_product: bool,
) -> GaussianMixture | None:
    """The Gaussian that free points near `fit` lead to, or None if no quadratic fits there."""
    dimension = len(fit.mean)
    terms = (dimension + 1) * (dimension + 2) // 2
    if len(samples.costs) < 2 * terms:
        return None
    wide = GaussianMixture.gaussian(fit.mean, REACH * fit.covariance)
    whitener = wide.density.whiteners[0]
    white = (samples.points - fit.mean) @ whitener
    nearest = np.einsum("nd,nd->n", white, white).argsort()[: SAMPLES_PER_COEFFICIENT * terms]
    form = quadratic_form(white[nearest], samples.costs[nearest])
    if form is None:
        return None
    points = wide.draw(FREE_POINTS, rng)
    points = points[is_inside(points)]
    if len(points) < 2 * size:
        return None
    rows = _with_ones((points - fit.mean) @ whitener)
    free = Samples(points, np.einsum("nd,nd->n", rows @ form, rows), wide.density.log_at(points))
    return fit_gaussian(points, free.weights(free.largest_beta(size)), None, is_product=is_product)


def quadratic_form(points: Floats, costs: Floats) -> Floats | None:
    """Q such that (1, x)ᵀQ(1, x) fits the costs, once they are scaled to run from 0 to 1.

    None if it predicts left-out costs badly.
    """
    if np.ptp(costs) == 0:
        return None
    costs = (costs - costs.min()) / np.ptp(costs)
    rows = _with_ones(points)
    first, second = np.triu_indices(rows.shape[1])
    basis, triangle = np.linalg.qr(rows[:, first] * rows[:, second])
    slack = 1 - np.einsum("nk,nk->n", basis, basis)
    if slack.min() < 1e-12 or np.abs(triangle.diagonal()).min() < 1e-12:
        return None
    projection = costs @ basis
    left_out_errors = (costs - basis @ projection) / slack
    if np.mean(left_out_errors**2) > (1 - LEAST_EXPLAINED) * costs.var():
        return None
    form = np.zeros((rows.shape[1], rows.shape[1]))
    form[first, second] = solve_triangular(triangle, projection)
    return form


def _with_ones(points: Floats) -> Floats:
    return np.column_stack([np.ones(len(points)), points])
