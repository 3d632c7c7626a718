"""Prices for constraints: an augmented Lagrangian.

An excess C costs λC + μC²/2. For an inequality that levels off where its slope reaches 0.
Multipliers alone would enforce a constraint only on average.
"""

from collections.abc import Sequence

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.problems.problem import Constraint

_RATE = 0.1  # The step of λ, as a share of the slope that the quadratic adds.
_SOFTEST, _STIFFEST = 0.03, 0.5  # Soft constraints let q travel, and stiff ones make it feasible.


class Multipliers:
    """λ and μ for each constraint, in units of one variable's effect on the cost.

    `units` is how much one variable changes each excess.
    """

    def __init__(self, constraints: Sequence[Constraint], units: Floats) -> None:
        self.lowest = np.array([-np.inf if c.is_equality else 0.0 for c in constraints])
        self.prices = np.zeros(len(units))
        self._softest = _SOFTEST / np.where(units > 0, units, 1.0) ** 2
        self.stiffness = self._softest

    def penalties(self, excesses: Floats) -> Floats:
        """For points whose excesses are in rows."""
        held = np.maximum(excesses, (self.lowest - self.prices) / self.stiffness)
        total: Floats = (held * (self.prices + self.stiffness * held / 2)).sum(axis=1)
        return total

    def adjust(self, mean_excesses: Floats, progress: float) -> None:
        """Step λ, and set μ for this share of an anneal."""
        moved = self.prices + _RATE * self.stiffness * mean_excesses
        self.prices = np.maximum(moved, self.lowest)
        self.stiffness = self._softest * (_STIFFEST / _SOFTEST) ** progress


def unit(amounts: Floats, variables: int) -> float:
    """About how much one variable changes an amount, from its values at uniform draws."""
    known = amounts[np.isfinite(amounts)]
    widest = float(np.ptp(known)) if len(known) else 0.0
    return widest and widest * float((known / widest).std() / np.sqrt(variables))
