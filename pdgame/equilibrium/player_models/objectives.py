"""Several objectives, and target means: what they add to a player's scores, and at what prices."""

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.equilibrium.player_models import complex_step
from pdgame.equilibrium.player_models.complex_step import Duals
from pdgame.equilibrium.player_models.opponents import Opponents
from pdgame.game.player_models.behaviour import Behaviour


class Maximin:
    """The unknowns are a z for each objective, and last the least mean. A positive z is the
    objective's weight, and a negative one is how far its mean exceeds the least.
    """

    def __init__(self, opponents: Opponents, behaviour: Behaviour, span: float) -> None:
        tables = opponents.tables[list(behaviour.maximin)]
        self._tables = (tables - np.median(tables, axis=(0, 1))) / span
        self.start = [1 / len(tables)] * len(tables) + [0.0]

    def values(self, z: Duals, chances: Duals, width: float) -> Duals:
        weights = complex_step.positive(z[..., :-1], width)
        return np.asarray((weights[..., None] * _by_action(self._tables, chances)).sum(axis=-2))

    def conditions(self, z: Duals, chances: Duals, q: Duals, grip: Duals, width: float) -> Duals:
        """Zero when z is right. Without `grip`, the weights are equal."""
        own, least = z[..., :-1], z[..., -1:]
        means = (q[..., None, :] * _by_action(self._tables, chances)).sum(axis=-1)
        rows = grip * (complex_step.positive(-own, width) - means) + (1 - grip) * (
            self.start[0] - own
        )
        total = complex_step.positive(own, width).sum(axis=-1, keepdims=True)
        return np.concatenate([rows + least, total - 1], axis=-1)


class Constraints:
    """Bounds on objectives, and then target means. Each has an unknown z, which is its multiplier
    over 1 + β, or for a bound that does not bind, less its slack.
    """

    def __init__(self, opponents: Opponents, behaviour: Behaviour) -> None:
        # Each becomes a table whose mean must be at least, or exactly, 0.
        share = 1 / (len(opponents.starts) - 1)
        tables = [opponents.tables[k] - share * bound for k, bound in behaviour.at_least]
        for values, target in behaviour.mean_targets:
            tables.append(share * (values[:, None] - target) + 0 * opponents.mask)
        self.spreads = np.array([np.ptp(table) or np.abs(table).max() or 1 for table in tables])
        self._tables = np.array(tables) / self.spreads[:, None, None]
        self._is_bound = np.arange(len(tables)) < len(behaviour.at_least)
        self.start = (-1.0 * self._is_bound).tolist()

    def multipliers(self, z: Duals, width: float) -> Duals:
        return np.where(self._is_bound, complex_step.positive(z, width), z)

    def values(self, z: Duals, chances: Duals, width: float) -> Duals:
        weights = self.multipliers(z, width)
        return np.asarray((weights[..., None] * _by_action(self._tables, chances)).sum(axis=-2))

    def conditions(self, z: Duals, chances: Duals, q: Duals, grip: Duals, width: float) -> Duals:
        """Zero when z is right. Without `grip`, every multiplier is 0."""
        means = (q[..., None, :] * _by_action(self._tables, chances)).sum(axis=-1)
        slack = np.where(self._is_bound, complex_step.positive(-z, width), 0.0)
        return np.asarray(grip * (slack - means) + (1 - grip) * (self.start - z))


def _by_action(tables: Floats, chances: Duals) -> Duals:
    """[..., table, own action]"""
    flat = chances @ tables.reshape(-1, tables.shape[-1]).T
    return np.asarray(flat.reshape(*chances.shape[:-1], *tables.shape[:2]))
