"""Games and profiles, to and from pygambit. Importing this module imports pygambit."""

from fractions import Fraction
from typing import Any

import numpy as np
import pygambit

from pdgame.core.arrays import Floats


def gambit_table(payoffs: Floats) -> Any:
    """Gambit's game for the full table that `Game.to_arrays` gives. Its labels are numbers."""
    values, places = np.unique(payoffs, return_inverse=True)
    exact = np.array([_rational(value) for value in values.tolist()], dtype=object)
    return pygambit.StrategicGame.from_arrays(*exact[places].reshape(payoffs.shape))


def flat_profile(profile: Any) -> Floats:
    """One of Gambit's mixed strategy profiles, as a flat vector."""
    return np.array([float(chance) for strategy in profile for _, chance in strategy])


def strategy_labels(game: Any) -> list[list[str]]:
    """Each player's strategies. Gambit numbers those of a tree, which here go by their moves."""
    labels = [list(game.get_strategies(player)) for player in game.players]
    for own, player in zip(labels, game.players, strict=True):
        if isinstance(game, pygambit.ExtensiveGame):
            plans = [
                "/".join(move for _, move in game.get_behavior(player, k).items()) for k in own
            ]
            own[:] = plans if all(plans) and len(set(plans)) == len(plans) else own
    return labels


def _rational(value: float) -> Fraction:
    """Gambit computes exactly, so a payoff typed as 1/3 has to reach it as 1/3."""
    simple = Fraction(value).limit_denominator(10**6)
    return simple if float(simple) == value else Fraction(repr(value))
