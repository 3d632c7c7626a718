"""Nash equilibria in pure strategies.

A *pure profile* has the number of each player's action.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdgame.core.arrays import Floats, Ints
from pdgame.equilibrium.verify import ROUNDING
from pdgame.game.payoffs import Payoffs

MOST_PROFILES = 200_000_000  # Partial ones that a search looks at.
_CHUNK = 500_000  # Numbers held for each player that a search has reached.


class PureEquilibria(NamedTuple):
    """What a search found. It is complete unless it reached a limit."""

    profiles: list[Ints]
    is_complete: bool


def pure_equilibria(payoffs: Payoffs, most: int) -> PureEquilibria:
    """Up to so many, by backtracking: a player is tested once all that it reads have moved."""
    sizes, order = payoffs.sizes, _search_order(payoffs)
    turns = np.argsort(order)
    due = np.array([turns[payoffs.reads(i)].max() for i in range(len(sizes))])
    found: list[Ints] = []
    stack, looked = [(0, np.zeros((1, len(sizes)), np.int64))], 0
    while stack and len(found) <= most and looked <= MOST_PROFILES:
        turn, profiles = stack.pop()
        if turn == len(sizes):
            found.extend(profiles)
            continue
        size = sizes[order[turn]]
        profiles = np.repeat(profiles, size, axis=0)
        profiles[:, order[turn]] = np.arange(len(profiles)) % size
        looked += profiles.size
        for i in np.flatnonzero(due == turn).tolist():
            if len(profiles):
                best = best_actions(payoffs.pure_values(i, profiles))
                profiles = profiles[best[np.arange(len(profiles)), profiles[:, i]]]
        rows = 1 + _CHUNK // int(sizes.max() * max(sizes.max(), len(sizes)))
        stack += [(turn + 1, profiles[k : k + rows]) for k in range(0, len(profiles), rows)][::-1]
    return PureEquilibria(found[:most], not stack and len(found) <= most)


def margin(payoffs: Payoffs, profile: Ints) -> float:
    """The least that a player loses by leaving a pure equilibrium: 0 unless it is strict."""
    least = np.inf
    for i, action in enumerate(profile):
        values = payoffs.pure_values(i, profile[None])
        if best_actions(values).sum() > 1:
            return 0.0
        least = np.delete(values[0, action] - values[0], action).min(initial=least)
    return float(least)


def best_actions(values: Floats) -> NDArray[np.bool_]:
    best = values.max(axis=1, keepdims=True)
    return np.asarray(best - values <= ROUNDING * (np.abs(best) + np.abs(values)))


def _search_order(payoffs: Payoffs) -> Ints:
    """The players, in an order that lets each be tested early."""
    waiting = [set(payoffs.reads(i).tolist()) for i in range(len(payoffs.first) - 1)]
    order: list[int] = []
    while waiting := [rest for own in waiting if (rest := own - set(order))]:
        waiting.sort(key=len)
        order += sorted(waiting[0])
    return np.array(order)
