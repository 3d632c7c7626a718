"""What each action earns in a round, and how far a round is from an equilibrium."""

import math

from pdgame.arrays import Floats, Ints
from pdgame.compiled import inlined_kernel, kernel
from pdgame.equilibrium.boltzmann import boltzmann
from pdgame.game.terms import Terms
from pdgame.game.values import player_gains, table_layout
from pdgame.learning.rounds import Round


@inlined_kernel
def pure_gains(terms: Terms, i: int, actions: Ints, gains: Floats) -> float:
    """Fill in each action's gain over the one that player i plays, and return its payoff.

    It reads one cell an action from each table, where `player_gains` reads them all.
    """
    first, payoff = terms.first, 0.0
    count = first[i + 1] - first[i]
    for a in range(count):
        gains[a] = 0.0
    for t in range(terms.term_start[i], terms.term_start[i + 1]):
        cell, stride = 0, 0
        for s in range(terms.scope_start[t], terms.scope_start[t + 1]):
            j = terms.scopes[s]
            if len(terms.successors):
                cell = terms.successors[cell * count + actions[j]] if j != i else cell
            elif j == i:
                cell, stride = cell * count, 1
            else:
                size = first[j + 1] - first[j]
                cell, stride = cell * size + actions[j], stride * size
        if len(terms.successors):
            stride = table_layout(terms, t, i)[1]
        cell += terms.table_start[t]
        earned = terms.cells[cell + actions[i] * stride]
        payoff += earned
        for a in range(count):
            gains[a] += terms.cells[cell + a * stride] - earned
    return float(payoff)


@inlined_kernel
def mixed_gains(now: Round, i: int, profile: Floats, gains: Floats) -> float:
    """The same when everyone mixes: each action's gain over player i's own mixture."""
    own = profile[now.first[i] : now.first[i + 1]]
    payoff, mean = player_gains(now.terms, i, profile, gains, now.sizes, now.chances), 0.0
    for a in range(len(own)):
        mean += own[a] * gains[a]
    for a in range(len(own)):
        gains[a] -= mean
    return payoff + mean


@inlined_kernel
def largest(values: Floats, count: int) -> float:
    """The largest of the first few values, or 0."""
    most = 0.0
    for a in range(count):
        most = max(most, values[a])
    return most


@kernel
def logit_gap(own: Floats, gains: Floats, beta: float, scratch: Floats) -> float:
    """The KL divergence of a strategy from the Boltzmann response, given its `mixed_gains`.

    Over β, it is what the response would add to payoff plus entropy / β.
    """
    divergence = boltzmann(gains[: len(own)], beta, scratch)
    for a in range(len(own)):
        divergence += own[a] * math.log(own[a]) if own[a] > 0 else 0.0
    return divergence
