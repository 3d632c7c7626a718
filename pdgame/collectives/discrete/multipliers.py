"""Prices for constraints: an augmented Lagrangian.

An excess C costs λC + ρC²/2. For an inequality that levels off where its slope reaches 0.
Multipliers alone would enforce a constraint only on average.
"""

import numpy as np

from pdgame.arrays import Floats
from pdgame.collectives.problem import DiscreteProblem

_RATE = 0.05  # The step of λ, as a share of the slope that the quadratic adds.
_STIFFNESS = 0.2


class Multipliers:
    """λ and ρ for each constraint. `units` is how much one variable changes each excess."""

    def __init__(self, problem: DiscreteProblem, units: Floats) -> None:
        self.lowest = np.array([-np.inf if c.is_equality else 0.0 for c in problem.constraints])
        self.prices = np.zeros(len(units))  # In units of one variable's effect on the cost,
        self.stiffness = _STIFFNESS / np.where(units > 0, units, 1.0) ** 2  # as is this.

    def penalties(self, excesses: Floats) -> Floats:
        """For points whose excesses are in rows."""
        held = np.maximum(excesses, (self.lowest - self.prices) / self.stiffness)
        total: Floats = (held * (self.prices + self.stiffness * held / 2)).sum(axis=1)
        return total

    def adjust(self, mean_excesses: Floats) -> None:
        moved = self.prices + _RATE * self.stiffness * mean_excesses
        self.prices = np.maximum(moved, self.lowest)
