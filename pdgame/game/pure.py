"""What actions pay against pure play, read straight from the tables."""

import numpy as np

from pdgame.arrays import Floats, Ints
from pdgame.game.terms import Terms
from pdgame.game.values import action_values, table_layout


def pure_values(terms: Terms, i: int, profiles: Ints) -> Floats:
    """`[k, a]`: what player i's action a pays when each player j plays `profiles[k, j]`."""
    sizes, own = np.diff(terms.first), np.arange(terms.first[i + 1] - terms.first[i])
    if terms.crowd:
        return np.array([action_values(terms, 1.0 * (own == a)) for a in profiles[:, 0]])
    values = np.zeros((len(profiles), len(own)))
    for t in range(terms.term_start[i], terms.term_start[i + 1]):
        scope = terms.scopes[terms.scope_start[t] : terms.scope_start[t + 1]].tolist()
        cell = np.zeros(len(profiles), np.int64)
        for j in scope:
            if not terms.is_counting:
                cell = cell * sizes[j] + (0 if j == i else profiles[:, j])
            elif j != i:
                cell = terms.successors[cell * len(own) + profiles[:, j]]
        stride = table_layout(terms, t, i)[1]
        values += terms.cells[terms.table_start[t] + cell[:, None] + stride * own]
    return values


def players_read(terms: Terms, i: int) -> Ints:
    """Player i, and all on whose actions its payoff depends."""
    start, stop = terms.scope_start[terms.term_start[i : i + 2]]
    return np.union1d(terms.scopes[start:stop], [i])
