"""One run of immediate sampling in the unit cube, from a wide distribution until it is spent."""

import math

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.optimization.continuous.density import GaussianMixture, GaussianSum, is_inside
from pdgame.optimization.continuous.models import fit_model
from pdgame.optimization.continuous.options import ContinuousOptions
from pdgame.optimization.continuous.samples import MOST_BATCHES, Archive
from pdgame.optimization.continuous.surrogate import surrogate_gaussian
from pdgame.optimization.continuous.validation import cross_validated_beta

START_SPREAD = 0.15  # The standard deviation about a given starting point.
CHEAP_SURROGATE = 12  # Dimensions. The work of a quadratic fit grows as their sixth power.
NOISY_SHARE = 0.15  # Under noise, the effective sample size is at least this share of the samples.
MOST_GROWTH = 16  # Of the batch under noise.
POWER_STEP = 0.1  # The change, at each batch, in the power of H in the weights.
LEAST_POWER = 0.25
PATIENCE = 30  # Batches without a better point, and one more for each dimension.


class SamplingRun:
    """`breadth` multiplies the batch and the effective sample size: slower, and more global."""

    def __init__(
        self,
        dimension: int,
        options: ContinuousOptions,
        rng: np.random.Generator,
        *,
        is_noisy: bool,
        breadth: int = 1,
        start: Floats | None = None,
    ) -> None:
        self._dimension, self._options, self._rng = dimension, options, rng
        self._is_noisy = is_noisy
        self._batch = breadth * (options.batch or 10 + 2 * dimension)
        self._size = breadth * 2 * (dimension + 1)
        # Beyond 10 dimensions 1/H varies so much that it uses up the effective sample size.
        self._power = self._most_power = min(1.0, max(0.5, 10 / dimension))
        self._inflation = 1 + min(0.2, 2 / dimension)  # Of the covariance that is drawn from.
        self._archive = Archive(dimension)
        self._best_cost, self._idle, self._batches = math.inf, 0, 0
        self._is_uniform = start is None
        self._fit = self._proposal = (
            GaussianMixture.gaussian(np.full(dimension, 0.5), np.eye(dimension) / 12)
            if start is None
            else GaussianMixture.gaussian(start, np.eye(dimension) * START_SPREAD**2)
        )
        self.beta = 0.0
        self.level = math.inf  # The estimate of E[G] under the Boltzmann distribution.
        self.is_spent = False

    @property
    def batch(self) -> int:
        if not len(self._archive.samples.costs):
            return 2 * self._batch
        # Under noise, accuracy depends on how many samples the archive's batches hold.
        return self._batch * min(1 + self._is_noisy * (self._batches // MOST_BATCHES), MOST_GROWTH)

    @property
    def centre(self) -> Floats:
        """The mean, unless that lies between the modes of a mixture and one of them is denser."""
        means = np.vstack([self._fit.mean, self._fit.means])
        return np.asarray(means[self._fit.density.log_at(means).argmax()])

    def draw(self, count: int) -> tuple[Floats, GaussianSum]:
        """Points in the cube, and their density times the number of draws that it took."""
        if self._is_uniform:
            points = self._rng.random((count, self._dimension))
            return points, GaussianSum.uniform(self._dimension).times(count)
        proposal = self._proposal
        while True:
            for draws in (2 * count, 50 * count):
                points = proposal.draw(draws, self._rng)
                inside = np.flatnonzero(is_inside(points))[:count]
                if len(inside) == count:
                    return points[inside], proposal.density.times(inside[-1] + 1)
            # In many dimensions nearly all of a wide Gaussian, or one in a corner, is outside.
            # Narrow it and move it just clear of the walls.
            proposal = proposal.widened(0.8)
            margins = np.sqrt(np.diagonal(proposal.covariances, axis1=1, axis2=2))
            inward = 0.25 * margins * np.sign(0.5 - proposal.means)
            is_near = np.minimum(proposal.means, 1 - proposal.means) < 3 * margins
            means = proposal.means + inward * is_near
            proposal = GaussianMixture(proposal.shares, means, proposal.covariances)

    def learn(self, points: Floats, costs: Floats, source: GaussianSum) -> None:
        """Take in a batch from `draw`, with inf for each failure, and fit the next proposal."""
        self._archive.add(points, costs, source)
        self._batches += 1
        self._idle = 0 if costs.min() < self._best_cost else self._idle + 1
        self._best_cost = min(self._best_cost, costs.min())
        # Exact weights favour a wide plateau over a narrow funnel, until β is larger than the
        # effective sample size allows. So they are relaxed while the best point stands still.
        power = self._power + (-POWER_STEP if self._idle else POWER_STEP)
        self._power = min(self._most_power, max(LEAST_POWER, power))
        has_data = len(self._archive.samples.costs) >= self._dimension + 2
        if has_data:
            self._refit()
        self.is_spent = self._has_collapsed(costs) or (
            self._idle > PATIENCE + self._dimension and not (self._is_noisy and has_data)
        )

    def _has_collapsed(self, costs: Floats) -> bool:
        """Whether rounding is all that separates the points, or the costs of a whole batch."""
        if self._fit.covariance.diagonal().max() < 1e-29:
            return True
        if self._is_noisy or len(costs) < self._size:
            return False
        return math.isclose(costs.max(), self._best_cost, rel_tol=1e-12)

    def _refit(self) -> None:
        samples = self._archive.samples._replace(power=self._power)
        options, rng = self._options, self._rng
        prior, is_product = self._fit.covariance, options.model == "product"
        count = len(samples.costs)
        size = min(max(self._size, self._is_noisy * NOISY_SHARE * count), count / 2)
        if options.schedule == "ess":
            self.beta = samples.largest_beta(size)
        else:
            self.beta = cross_validated_beta(
                samples, self.beta, prior, size / 2, rng, is_product=is_product
            )
        self.level = float(samples.weights(self.beta) @ samples.costs)
        self._fit = fit = fit_model(samples, self.beta, prior, options, rng)
        if options.surrogate or (options.surrogate is None and self._dimension <= CHEAP_SURROGATE):
            guess = surrogate_gaussian(samples, fit, size, rng, is_product=is_product)
            if guess is not None:
                fit = GaussianMixture.blend([fit, guess], [0.5, 0.5])
        self._proposal, self._is_uniform = fit.widened(self._inflation), False
