"""How much is at stake for a player: the spread of its payoffs."""

import numpy as np

from pdgame.compiled import Entry, kernel, kernel_beside
from pdgame.core.arrays import Floats
from pdgame.game.packed.terms import Terms
from pdgame.game.packed.values import fill_chances, most_profiles, table_layout, term_table

_TIE = 1e-14  # Payoffs this close, relative to their size, differ only by rounding.


@Entry
def all_spreads(terms: Terms) -> Floats:
    spreads = np.empty(len(terms.first) - 1)
    for i in range(len(spreads)):
        spreads[i] = payoff_spread(terms, i)
    return spreads


@Entry
def all_stakes(terms: Terms, q: Floats) -> Floats:
    stakes, rows = np.empty(len(terms.first) - 1), np.empty((2, len(q)))
    fill_stakes(terms, q, stakes, rows[0], rows[1], np.empty(most_profiles(terms)))
    return stakes


@kernel
def fill_stakes(
    terms: Terms, q: Floats, stakes: Floats, possible: Floats, likely: Floats, chances: Floats
) -> None:
    """What is at stake for each player under q. The last three arrays are scratch.

    That is the spread of its own payoffs over the profiles still in play, so that neither a
    richer player nor a forbidden action hides it. It is also no more than its choice among its
    likely actions decides, so that neither does a payoff that only the others control.
    """
    for a in range(len(q)):
        possible[a] = 1.0 if q[a] > 1e-9 else 0.0
        likely[a] = 1.0 if q[a] > 1e-4 / len(q) else 0.0
    for i in range(len(terms.first) - 1):
        spread = _spreads_in_play(terms, i, possible, chances)[0]
        stake = min(spread, _spreads_in_play(terms, i, likely, chances)[1])
        stakes[i] = stake if stake < np.inf else payoff_spread(terms, i)


@kernel
def payoff_spread(terms: Terms, i: int) -> float:
    """The largest spread of any table of player i: in a normal-form game, of all its payoffs."""
    spread = 0.0
    for t in range(terms.term_start[i], terms.term_start[i + 1]):
        spread = max(spread, table_spread(terms, t, i))
    return spread


def _table_spread_in_numpy(terms: Terms, t: int, owner: int) -> float:
    return float(np.ptp(term_table(terms, t, owner)))


@kernel_beside(_table_spread_in_numpy)
def table_spread(terms: Terms, t: int, owner: int) -> float:
    before, after = table_layout(terms, t, owner)
    table = terms.cells[terms.table_start[t] :]
    low = high = table[0]
    for k in range(before * after * (terms.first[owner + 1] - terms.first[owner])):
        low, high = min(low, table[k]), max(high, table[k])
    return float(high - low)


@kernel
def _spreads_in_play(terms: Terms, i: int, played: Floats, chances: Floats) -> tuple[float, float]:
    """Among the actions at which `played` is 1 and not 0: the spread of player i's payoffs, and
    the most that a change of its own action makes of it. Either is infinite where it would be 0.
    """
    spread, stake = 0.0, 0.0
    for t in range(terms.term_start[i], terms.term_start[i + 1]):
        fill_chances(terms, t, i, played, chances)
        whole, own = _term_spreads(
            terms, t, i, played[terms.first[i] : terms.first[i + 1]], chances
        )
        spread, stake = max(spread, whole), max(stake, own)
    return spread if spread > 0 else np.inf, stake if stake > 0 else np.inf


def _term_spreads_in_numpy(
    terms: Terms, t: int, i: int, own: Floats, chances: Floats
) -> tuple[float, float]:
    rows = term_table(terms, t, i).transpose(0, 2, 1).reshape(-1, len(own))
    cells = rows[np.ix_(chances[: len(rows)] > 0, own > 0)]
    lows, highs = cells.min(axis=1), cells.max(axis=1)
    return _gap(lows.min(), highs.max()), max(map(_gap, lows.tolist(), highs.tolist()))


@kernel_beside(_term_spreads_in_numpy)
def _term_spreads(
    terms: Terms, t: int, i: int, own: Floats, chances: Floats
) -> tuple[float, float]:
    before, after = table_layout(terms, t, i)
    lowest, highest, stake = np.inf, -np.inf, 0.0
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
    return _gap(lowest, highest), stake


@kernel
def _gap(low: float, high: float) -> float:
    return high - low if high - low > _TIE * max(abs(low), abs(high)) else 0.0


@Entry
def gain_bounds(terms: Terms) -> tuple[Floats, Floats, Floats, int]:
    """Summed over terms: the most that each player can gain by changing its action, and the least
    and most that each action pays above its player's last. Then `most_profiles`.
    """
    first = terms.first
    ranges, lows, highs = np.zeros(len(first) - 1), np.zeros(first[-1]), np.zeros(first[-1])
    low, high = np.empty(first[-1]), np.empty(first[-1])
    for i in range(len(ranges)):
        count = first[i + 1] - first[i]
        for t in range(terms.term_start[i], terms.term_start[i + 1]):
            before, after = table_layout(terms, t, i)
            widest = 0.0
            for profile in range(before * after):
                p, s = divmod(profile, after)
                cells = terms.cells[terms.table_start[t] + p * count * after + s :]
                least, most = 0.0, 0.0
                for a in range(count):
                    gain = cells[a * after] - cells[(count - 1) * after]
                    least, most = min(least, gain), max(most, gain)
                    low[a] = min(low[a], gain) if profile else gain
                    high[a] = max(high[a], gain) if profile else gain
                widest = max(widest, most - least)
            ranges[i] += widest
            for a in range(count):
                lows[first[i] + a] += low[a]
                highs[first[i] + a] += high[a]
    return ranges, lows, highs, most_profiles(terms)
