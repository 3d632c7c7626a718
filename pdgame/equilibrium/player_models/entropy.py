"""How a player's entropy turns scores into probabilities.

A *score* is β times an action's value. The response has the *tilt* w = gain·score − t, for the t
at which its probabilities sum to 1. A tilt of 0 is the prior.
"""

import math

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.equilibrium.boltzmann import log_sum, softmax
from pdgame.equilibrium.player_models import complex_step
from pdgame.equilibrium.player_models.complex_step import Duals


class Entropy:
    """Shannon's entropy relative to a prior, or with α other than 1, Tsallis's."""

    def __init__(self, size: int, alpha: float | None, log_prior: Floats | None) -> None:
        self.alpha = alpha or 1.0
        weights = np.zeros(size) if log_prior is None else log_prior
        self.log_prior = weights - log_sum(weights)
        self.gain = size ** (self.alpha - 1) / self.alpha

    def logs(self, tilt: Duals, width: float) -> Duals:
        """The log-probabilities. For α > 1 they reach -inf, at a corner of this width."""
        if self.alpha == 1:
            return np.asarray(self.log_prior + tilt)
        k = self.alpha - 1
        power = (
            complex_step.log_positive1p(k * tilt, width) if k > 0 else complex_step.log1p(k * tilt)
        )
        logs: Duals = np.where(np.isinf(power.real), power.real / k, self.log_prior + power / k)
        return logs

    def tilt(self, logs: Floats) -> Floats:
        k, relative = self.alpha - 1, logs - self.log_prior
        return np.asarray(np.expm1(k * relative) / k if k else relative)

    def depth(self, tilt: Floats) -> Floats:
        """Very negative for an action that has died."""
        return np.minimum(self.log_prior + tilt if self.alpha == 1 else tilt, 0.0)

    def respond(self, scores: Floats) -> Floats:
        """The exact response, found on its own."""
        if self.alpha == 1:
            return softmax(self.log_prior + scores)
        losses = self.gain * (scores.max() - scores)
        low, high = 0.0, float(self.tilt(np.zeros(len(scores))).max())  # The best action's tilt.
        for _ in range(100):
            middle = (low + high) / 2
            too_much = np.exp(self.logs(middle - losses, 0.0)).sum() > 1
            low, high = (low, middle) if too_much else (middle, high)
        return softmax(self.logs(low - losses, 0.0))

    def value(self, q: Floats) -> float:
        """The entropy of q, up to a constant."""
        if self.alpha != 1:
            return float((1 - (q**self.alpha).sum()) / (self.alpha - 1))
        return -math.fsum(q[q > 0] * (np.log(q[q > 0]) - self.log_prior[q > 0]))
