"""Action values, straight from the payoff tables.

A value is held as a *gain* over one reference action of the same player. Payoffs are subtracted
cell by cell before they are averaged, so a large common part costs no digits.
"""

import numpy as np

from pdgame.arrays import Floats
from pdgame.compiled import Entry, kernel
from pdgame.game.terms import Terms
from pdgame.linear import argmax, fill

SECONDS_PER_CELL = 1e-6  # For one interpreted pass over the tables.


def action_gains(terms: Terms, q: Floats) -> tuple[Floats, Floats, Floats]:
    """Against the profile q: the value of each player's likeliest action, each action's gain
    over that one, and the size of the summands of each gain, which bounds its rounding error.
    """
    seconds = SECONDS_PER_CELL * (len(terms.cells) + 10 * len(terms.scopes))
    return _all_gains.sized(seconds)(terms, np.array(q, dtype=np.float64))


@kernel
def table_layout(terms: Terms, t: int, owner: int) -> tuple[int, int]:
    """The numbers of profiles of the players before and after the owner in the scope of term t."""
    before, count = 1, 1
    for j in terms.scopes[terms.scope_start[t] : terms.scope_start[t + 1]]:
        if j == owner:
            before = count
        else:
            count *= terms.first[j + 1] - terms.first[j]
    return before, count // before


@kernel
def most_profiles(terms: Terms) -> int:
    """The most profiles of the other players in any term: the length of `chances` below."""
    most = 1
    for i in range(len(terms.first) - 1):
        for t in range(terms.term_start[i], terms.term_start[i + 1]):
            before, after = table_layout(terms, t, i)
            most = max(most, before * after)
    return most


@kernel
def fill_chances(terms: Terms, t: int, owner: int, q: Floats, chances: Floats) -> None:
    """The probability under q of each profile of the other players in term t, in C order."""
    chances[0], count = 1.0, 1
    for j in terms.scopes[terms.scope_start[t] : terms.scope_start[t + 1]]:
        if j != owner:
            own = q[terms.first[j] : terms.first[j + 1]]
            for c in range(count - 1, -1, -1):
                chance, longer = chances[c], chances[c * len(own) :]
                for b in range(len(own)):
                    longer[b] = chance * own[b]
            count *= len(own)


@kernel
def player_gains(
    terms: Terms, i: int, q: Floats, gains: Floats, sizes: Floats, chances: Floats
) -> float:
    """Fill in player i's gains and their sizes, and return the value of its likeliest action."""
    count = terms.first[i + 1] - terms.first[i]
    likeliest = argmax(q[terms.first[i] : terms.first[i + 1]])
    fill(gains[:count], 0.0)
    fill(sizes[:count], 0.0)
    value = 0.0
    for t in range(terms.term_start[i], terms.term_start[i + 1]):
        before, after = table_layout(terms, t, i)
        fill_chances(terms, t, i, q, chances)
        for p in range(before):
            for s in range(after):
                chance = chances[p * after + s]
                if chance > 0:
                    cells = terms.cells[terms.table_start[t] + p * count * after + s :]
                    base = cells[likeliest * after]
                    value += chance * base
                    for a in range(count):
                        gain = chance * (cells[a * after] - base)
                        gains[a] += gain
                        sizes[a] += abs(gain)
    return value


@Entry
def _all_gains(
    terms: Terms,
    q: Floats,
) -> tuple[Floats, Floats, Floats]:
    first = terms.first
    values, gains, sizes = np.empty(len(first) - 1), np.empty(len(q)), np.empty(len(q))
    chances = np.empty(most_profiles(terms))
    for i in range(len(values)):
        values[i] = player_gains(terms, i, q, gains[first[i] :], sizes[first[i] :], chances)
    return values, gains, sizes
