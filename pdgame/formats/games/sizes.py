"""The shape that a file claims for its table, checked before memory is taken for it."""

from collections.abc import Sequence

from pdgame.core.errors import InputError
from pdgame.game.limits import check_table_size

MAX_NUMBERED_ACTIONS = 5_000_000  # Each gets a label, which takes far more memory than a payoff.


def check_shape(shape: Sequence[int]) -> None:
    """`shape` has each player's number of actions."""
    check_table_size(shape)
    if sum(shape) > MAX_NUMBERED_ACTIONS:
        raise InputError(
            f"the players have {sum(shape):,} actions in all, and the limit is "
            f"{MAX_NUMBERED_ACTIONS:,}."
        )
