"""The limits on payoffs, which are checked before memory is taken."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from pdgame.core.arrays import Floats, Ints
from pdgame.core.errors import InputError

MAX_PAYOFFS = 100_000_000  # In a full table: 800 MB.
MAX_TABLE_PLAYERS = 60  # An axis each, and NumPy allows 64.
MAX_PAYOFF_SIZE = 1e150  # Sums, differences and squares of payoffs stay finite.


def check_table_size(sizes: Sequence[int] | Ints) -> None:
    """Refuse a full table for these numbers of actions, if too large, before it is built."""
    if len(sizes) > MAX_TABLE_PLAYERS:
        raise InputError(
            f"a full payoff table holds at most {MAX_TABLE_PLAYERS} players, "
            f"and this game has {len(sizes):,}."
        )
    count = len(sizes) * math.prod(int(size) for size in sizes)
    if count > MAX_PAYOFFS:
        shown = f"{count:,}" if count < 10**15 else f"about 1e{math.log10(count):.0f}"
        raise InputError(
            f"the full table of this game has {shown} payoffs, and the limit is {MAX_PAYOFFS:,}."
        )


def check_payoffs(payoffs: Floats) -> None:
    """Refuse a payoff that is not finite, or so large that arithmetic on it would not be."""
    if payoffs.size and not -MAX_PAYOFF_SIZE <= payoffs.min() <= payoffs.max() <= MAX_PAYOFF_SIZE:
        place = np.argwhere(~(np.abs(payoffs) <= MAX_PAYOFF_SIZE))[0]
        raise InputError(
            f"the payoff at index {place.tolist()} is {payoffs[tuple(place)]}. "
            f"Payoffs must be finite, and at most {MAX_PAYOFF_SIZE:g} in size."
        )


def check_payoff_count(count: int, noun: str = "payoffs") -> None:
    """Refuse local tables that are too large in all, before they are built."""
    if count > MAX_PAYOFFS:
        raise InputError(
            f"the game has more than {MAX_PAYOFFS:,} {noun} in all, which is the limit. "
            "Use fewer players or actions."
        )


def float_array(payoffs: ArrayLike) -> Floats:
    """Payoffs as an array, without a copy if they are one."""
    try:
        return np.asarray(payoffs, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"payoffs must be rectangular arrays of numbers: {error}") from None
