"""How much is at stake for a player: the spread of its payoffs."""

import numpy as np

from pdgame.arrays import Floats
from pdgame.compiled import Entry, kernel
from pdgame.game.terms import Terms
from pdgame.game.values import fill_chances, pass_seconds, table_layout

_TIE = 1e-14  # Payoffs this close, relative to their size, differ only by rounding.


def payoff_spreads(terms: Terms) -> Floats:
    """`payoff_spread` for every player."""
    return _all_spreads.sized(pass_seconds(terms) / 2)(terms)


@Entry
def _all_spreads(terms: Terms) -> Floats:
    spreads = np.empty(len(terms.first) - 1)
    for i in range(len(spreads)):
        spreads[i] = payoff_spread(terms, i)
    return spreads


@kernel
def payoff_spread(terms: Terms, i: int) -> float:
    """The largest spread of any table of player i: in a normal-form game, of all its payoffs."""
    spread = 0.0
    for t in range(terms.term_start[i], terms.term_start[i + 1]):
        spread = max(spread, table_spread(terms, t, i))
    return spread


@kernel
def table_spread(terms: Terms, t: int, owner: int) -> float:
    before, after = table_layout(terms, t, owner)
    table = terms.cells[terms.table_start[t] :]
    low = high = table[0]
    for k in range(before * after * (terms.first[owner + 1] - terms.first[owner])):
        low, high = min(low, table[k]), max(high, table[k])
    return float(high - low)


@kernel
def spreads_in_play(terms: Terms, i: int, played: Floats, chances: Floats) -> tuple[float, float]:
    """Among the actions at which `played` is 1 and not 0: the spread of player i's payoffs, and
    the most that a change of its own action makes of it. Either is infinite where it would be 0.
    """
    own = played[terms.first[i] : terms.first[i + 1]]
    spread, stake = 0.0, 0.0
    for t in range(terms.term_start[i], terms.term_start[i + 1]):
        before, after = table_layout(terms, t, i)
        fill_chances(terms, t, i, played, chances)
        lowest, highest = np.inf, -np.inf
        for p in range(before):
            for s in range(after):
                if chances[p * after + s] > 0:
                    cells = terms.cells[terms.table_start[t] + p * len(own) * after + s :]
                    low, high = np.inf, -np.inf
                    for a in range(len(own)):
                        if own[a] > 0:
                            low, high = min(low, cells[a * after]), max(high, cells[a * after])
                    stake = max(stake, _gap(low, high))
                    lowest, highest = min(lowest, low), max(highest, high)
        spread = max(spread, _gap(lowest, highest))
    return spread if spread > 0 else np.inf, stake if stake > 0 else np.inf


@kernel
def _gap(low: float, high: float) -> float:
    return high - low if high - low > _TIE * max(abs(low), abs(high)) else 0.0
