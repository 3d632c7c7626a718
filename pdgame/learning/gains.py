"""What each action earns in a round, and how far a round is from an equilibrium."""

import math

from pdgame.compiled import inlined_kernel, kernel
from pdgame.core.arrays import Floats
from pdgame.equilibrium.boltzmann import boltzmann
from pdgame.game.packed.values import player_gains
from pdgame.learning.rounds import Round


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
