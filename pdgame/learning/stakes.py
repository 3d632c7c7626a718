"""How much a player's own choice can matter. Every threshold of learning is a share of that."""

from typing import NamedTuple

import numpy as np

from pdgame.arrays import Floats
from pdgame.compiled import Entry
from pdgame.equilibrium.betas import Beta, checked_beta, each_beta
from pdgame.game.game import Game
from pdgame.game.terms import Terms
from pdgame.game.values import most_profiles, pass_seconds, table_layout

DEFAULT_SHARPNESS = 10.0  # The default β times the range.


class Stakes(NamedTuple):
    """Each is a sum over a player's terms, and so a bound where those share other players."""

    ranges: Floats  # By player: the most that it can gain by changing its action. 1 if nothing.
    lows: Floats  # By action: the least and most that it pays above its player's last action.
    highs: Floats
    profiles: int  # The game's `most_profiles`.


def stakes_of(terms: Terms) -> Stakes:
    ranges, lows, highs, profiles = _stakes.sized(pass_seconds(terms))(terms)
    return Stakes(np.where(ranges > 0, ranges, 1.0), lows, highs, profiles)


def player_betas(game: Game, beta: Beta | None) -> Floats:
    """Each player's β, as given or else by default."""
    if beta is None:
        return DEFAULT_SHARPNESS / stakes_of(game.terms).ranges
    return each_beta(game, checked_beta(game, beta))


@Entry
def _stakes(terms: Terms) -> tuple[Floats, Floats, Floats, int]:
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
