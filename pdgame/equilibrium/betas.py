"""Values of β as users give them."""

import math
from collections.abc import Mapping
from typing import TypeAlias

from pdgame.errors import InputError
from pdgame.game.game import Game

Beta: TypeAlias = float | Mapping[str, float]


def checked_beta(game: Game, beta: Beta) -> float | dict[str, float]:
    """One β, or one for each player in the game's order."""
    if isinstance(beta, float) or not isinstance(beta, Mapping):
        return checked_number(beta)
    players = set(game.players)
    shown = ", ".join(map(repr, game.players[:8])) + (", ..." if len(players) > 8 else "")
    for name in beta:
        if name not in players:
            raise InputError(f"β is given for {name!r}, but the players are {shown}.")
    for name in game.players:
        if name not in beta:
            raise InputError(f"no β is given for {name!r}. Give one for each player, or just one.")
    return {name: checked_number(beta[name]) for name in game.players}


def checked_number(beta: float) -> float:
    try:
        number = float(beta)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"β must be a number, or a mapping from players to numbers, got {beta!r}."
        ) from None
    if not 0 <= number < math.inf:
        raise InputError(
            f"β must be finite and at least 0, got {number}. "
            "Use 0 for random play, or solve without β for the Nash limit."
        )
    return number + 0.0  # Turns -0.0 into 0.0.
