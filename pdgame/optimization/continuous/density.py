"""Mixtures of Gaussians. Points are rows, and the box is the unit cube."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdgame.core.arrays import Floats
from pdgame.equilibrium.boltzmann import log_sum


def is_inside(points: Floats) -> NDArray[np.bool_]:
    return np.asarray(((points >= 0) & (points <= 1)).all(axis=1))


class GaussianSum(NamedTuple):
    """The function Σ_k exp(log_heights[k] − ½|(x − means[k]) @ whiteners[k]|²)."""

    log_heights: Floats
    means: Floats
    whiteners: Floats

    @classmethod
    def uniform(cls, dimension: int) -> "GaussianSum":
        return cls(np.zeros(1), np.zeros((1, dimension)), np.zeros((1, dimension, dimension)))

    @classmethod
    def total(cls, parts: Sequence["GaussianSum"]) -> "GaussianSum":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def times(self, factor: float) -> "GaussianSum":
        return self._replace(log_heights=self.log_heights + np.log(factor))

    def log_terms(self, points: Floats) -> Floats:
        """A row for each Gaussian, and a column for each point."""
        white = (points - self.means[:, None]) @ self.whiteners
        return np.asarray(self.log_heights[:, None] - 0.5 * np.einsum("knd,knd->kn", white, white))

    def log_at(self, points: Floats) -> Floats:
        terms = self.log_terms(points)
        return terms[0] if len(terms) == 1 else log_sum(terms, axis=0)


@dataclass(frozen=True, eq=False)
class GaussianMixture:
    """Component k has probability shares[k] > 0, mean means[k] and covariance covariances[k]."""

    shares: Floats
    means: Floats
    covariances: Floats

    @classmethod
    def gaussian(cls, mean: Floats, covariance: Floats) -> "GaussianMixture":
        return cls(np.ones(1), mean[None], covariance[None])

    @classmethod
    def blend(
        cls, parts: Sequence["GaussianMixture"], shares: Sequence[float] | Floats
    ) -> "GaussianMixture":
        joint = np.concatenate([s * part.shares for s, part in zip(shares, parts, strict=True)])
        kept = joint > 1e-9
        return cls(
            joint[kept] / joint[kept].sum(),
            np.concatenate([part.means for part in parts])[kept],
            np.concatenate([part.covariances for part in parts])[kept],
        )

    @cached_property
    def mean(self) -> Floats:
        return self.shares @ self.means

    @cached_property
    def covariance(self) -> Floats:
        offsets = self.means - self.mean
        within = np.einsum("k,kij->ij", self.shares, self.covariances)
        return np.asarray(within + (offsets.T * self.shares) @ offsets)

    @cached_property
    def _factors(self) -> Floats:
        """Upper triangular, so that a standard normal row times one has that covariance."""
        return np.asarray(np.linalg.cholesky(self.covariances).transpose(0, 2, 1))

    @cached_property
    def density(self) -> GaussianSum:
        spreads = np.sqrt(2 * np.pi) * np.diagonal(self._factors, axis1=1, axis2=2)
        log_heights = np.log(self.shares) - np.log(spreads).sum(axis=1)
        return GaussianSum(log_heights, self.means, np.asarray(np.linalg.inv(self._factors)))

    def widened(self, factor: float) -> "GaussianMixture":
        """With each covariance multiplied by `factor`."""
        return GaussianMixture(self.shares, self.means, factor * self.covariances)

    def draw(self, count: int, rng: np.random.Generator) -> Floats:
        points = rng.standard_normal((count, self.means.shape[1]))
        sources = np.searchsorted(self.shares.cumsum()[:-1], rng.random(count))
        for k, (mean, factor) in enumerate(zip(self.means, self._factors, strict=True)):
            points[sources == k] = mean + points[sources == k] @ factor
        return points
