"""Nash equilibria in pure strategies: all of them, or the one that best responses lead to.

A *pure profile* has the number of each player's action.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pdgame.arrays import Floats, Ints
from pdgame.equilibrium.response import ROUNDING
from pdgame.game.pure import players_read, pure_values
from pdgame.game.terms import Terms

MOST_PROFILES = 200_000_000  # Partial ones that a search looks at.
_CHUNK = 500_000  # Numbers held for each player that a search has reached.


class PureEquilibria(NamedTuple):
    """What a search found. It is complete unless it reached a limit."""

    profiles: list[Ints]
    is_complete: bool


def pure_equilibria(terms: Terms, most: int) -> PureEquilibria:
    """Up to so many, by backtracking: a player is tested once all that it reads have moved."""
    sizes, order = np.diff(terms.first), _search_order(terms)
    turns = np.argsort(order)
    due = np.array([turns[players_read(terms, i)].max() for i in range(len(sizes))])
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
                best = _best_actions(pure_values(terms, i, profiles))
                profiles = profiles[best[np.arange(len(profiles)), profiles[:, i]]]
        rows = 1 + _CHUNK // int(sizes.max() * max(sizes.max(), len(sizes)))
        stack += [(turn + 1, profiles[k : k + rows]) for k in range(0, len(profiles), rows)][::-1]
    return PureEquilibria(found[:most], not stack and len(found) <= most)


def best_response_end(terms: Terms, start: Ints) -> Ints | None:
    """The equilibrium that players reach by taking turns to respond best, unless they cycle."""
    profile, seen = start[None].copy(), set()
    while (before := profile.tobytes()) not in seen:
        seen.add(before)
        moved = False
        for i in range(profile.shape[1]):
            best = _best_actions(pure_values(terms, i, profile))[0]
            if not best[profile[0, i]]:
                profile[0, i], moved = best.argmax(), True
        if not moved:
            return np.asarray(profile[0])
    return None


def margin(terms: Terms, profile: Ints) -> float:
    """The least that a player loses by leaving a pure equilibrium: 0 unless it is strict."""
    least = np.inf
    for i, action in enumerate(profile):
        values = pure_values(terms, i, profile[None])
        if _best_actions(values).sum() > 1:
            return 0.0
        least = np.delete(values[0, action] - values[0], action).min(initial=least)
    return float(least)


def as_play(terms: Terms, profile: Ints) -> Floats:
    """A pure profile as probabilities."""
    return np.bincount(terms.first[:-1] + profile, minlength=terms.first[-1]).astype(np.float64)


def _best_actions(values: Floats) -> NDArray[np.bool_]:
    best = values.max(axis=1, keepdims=True)
    return np.asarray(best - values <= ROUNDING * (np.abs(best) + np.abs(values)))


def _search_order(terms: Terms) -> Ints:
    """The players, in an order that lets each be tested early."""
    waiting = [set(players_read(terms, i).tolist()) for i in range(len(terms.first) - 1)]
    order: list[int] = []
    while waiting := [rest for own in waiting if (rest := own - set(order))]:
        waiting.sort(key=len)
        order += sorted(waiting[0])
    return np.array(order)
