"""What each action is worth to a player, in units of the game's span, with its attitude to risk."""

import numpy as np

from pdgame.core.errors import InputError
from pdgame.equilibrium.player_models import complex_step
from pdgame.equilibrium.player_models.complex_step import Duals
from pdgame.equilibrium.player_models.opponents import Opponents

_LARGEST_EXPONENT = 600.0


class Values:
    """Call it with the chances of the opponents' columns and the player's own play."""

    def __init__(self, opponents: Opponents, risk: tuple[str, float] | None, span: float) -> None:
        self.kind, weight = risk if risk and risk[1] else ("neutral", 0.0)
        self._weight, applies = weight * span, opponents.mask > 0
        payoffs = opponents.tables[0]
        if self.kind == "neutral":  # A term's level adds the same to every action.
            self._first = (payoffs - np.median(payoffs, axis=0)) / span
            return
        self._first = np.where(applies, payoffs - np.median(payoffs[applies]), 0.0) / span
        if self.kind != "exponential":
            self._second = self._first**2
            return
        # Measured from each action's most feared payoff, the exponentials cannot overflow.
        exponents = np.where(applies, -self._weight * self._first, np.nan)
        self._feared = np.nanmax(exponents, axis=1)
        exponents -= self._feared[:, None]
        if -np.nanmin(exponents) > _LARGEST_EXPONENT:
            raise InputError(
                f"the exponential risk weight {weight:g} times the spread of payoffs is over "
                f"{_LARGEST_EXPONENT:g}. Use a smaller weight."
            )
        self._is_mild = -np.nanmin(exponents) < 1
        self._second = np.nan_to_num((np.expm1 if self._is_mild else np.exp)(exponents))

    def __call__(self, chances: Duals, q: Duals) -> Duals:
        if self.kind == "exponential":
            expected = chances @ self._second.T
            logarithm = complex_step.log1p(expected) if self._is_mild else np.log(expected)
            return np.asarray(-(self._feared + logarithm) / self._weight)
        means = chances @ self._first.T
        if self.kind == "neutral":
            return np.asarray(means)
        centre = complex_step.mean(q, means) if self.kind == "variance" else means
        spread = chances @ self._second.T - 2 * centre * means + centre**2
        return np.asarray(means - self._weight * spread)
