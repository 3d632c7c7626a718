"""How far play is from the response to it: the checks that every answer passes to be shown.

The checks read the game's own tables, and share no state with any solver.
"""

import math
from typing import NamedTuple

import numpy as np

from pdgame.arrays import Floats, Ints
from pdgame.compiled import Entry, allocating_kernel, inlined_kernel, kernel
from pdgame.equilibrium.boltzmann import boltzmann
from pdgame.game.spread import payoff_spread, spreads_in_play
from pdgame.game.terms import Terms
from pdgame.game.values import most_profiles, pass_seconds, player_gains
from pdgame.linear import argmax

ROUNDING = 64 * 2.0**-52  # The error allowed in a sum, relative to the size of its summands.
TOLERANCE = 1e-10  # On the residual of an answer, beyond what rounding explains.
LIMIT_REGRET = 1e-8  # At the Nash limit, relative to what is at stake for each player.


class Scratch(NamedTuple):
    """Working arrays for the checks."""

    gains: Floats
    sizes: Floats
    response: Floats
    likely: Floats
    possible: Floats
    chances: Floats


@allocating_kernel
def new_scratch(terms: Terms, profiles: int) -> Scratch:
    """`profiles` is the game's `most_profiles`."""
    rows = np.empty((5, terms.first[-1]))
    return Scratch(rows[0], rows[1], rows[2], rows[3], rows[4], np.empty(profiles))


@inlined_kernel
def respond(terms: Terms, i: int, q: Floats, beta: float, scratch: Scratch) -> tuple[float, float]:
    """Leave player i's gains and response in the scratch. Return its residual, and how much of
    that rounding could explain.
    """
    own = q[terms.first[i] : terms.first[i + 1]]
    player_gains(terms, i, q, scratch.gains, scratch.sizes, scratch.chances)
    boltzmann(scratch.gains[: len(own)], beta, scratch.response)
    gap, size = 0.0, 0.0
    for a in range(len(own)):
        gap = max(gap, abs(own[a] - scratch.response[a]))
        size += scratch.sizes[a] * max(own[a], scratch.response[a])
    return gap, ROUNDING * beta * size


@kernel
def check_equilibrium(
    terms: Terms, q: Floats, beta: float, shares: Floats, tolerance: float, scratch: Scratch
) -> tuple[float, bool]:
    """The residual of q when player i has beta * shares[i], and whether it is small enough."""
    residual, passed = 0.0, True
    for i in range(len(shares)):
        own, own_beta = q[terms.first[i] : terms.first[i + 1]], beta * shares[i]
        gap, noise = respond(terms, i, q, own_beta, scratch)
        gains = scratch.gains[: len(own)]
        best, regret, widest = gains[argmax(gains)], 0.0, 0.0
        for a in range(len(own)):
            regret += own[a] * (best - gains[a])
            widest = max(widest, best - gains[a])
        # At a huge β rounding excuses any residual, but a logit player's regret is still bounded.
        most_regret = math.log(len(own)) + 4 * noise + tolerance * own_beta * widest * len(own)
        passed = passed and gap <= tolerance + noise and own_beta * regret <= most_regret
        residual = max(residual, gap)
    return residual, passed


def check(
    terms: Terms, q: Floats, beta: float, shares: Floats, *, to_limit: bool = False
) -> tuple[float, bool, bool]:
    """The residual of q, whether q passes as the equilibrium at β, and if asked as the limit."""
    return _check.sized(3 * pass_seconds(terms))(terms, q, beta, shares, to_limit)


@Entry
def _check(
    terms: Terms, q: Floats, beta: float, shares: Floats, to_limit: bool
) -> tuple[float, bool, bool]:
    scratch = new_scratch(terms, most_profiles(terms))
    residual, passed = check_equilibrium(terms, q, beta, shares, TOLERANCE, scratch)
    return residual, passed, to_limit and is_nash_limit(terms, q, scratch)


@kernel
def is_nash_limit(terms: Terms, q: Floats, scratch: Scratch) -> bool:
    """Whether each player's regret is negligible beside what is at stake for it.

    That is the spread of its own payoffs over the profiles still in play, so that neither a
    richer player nor a forbidden action hides it. It is also no more than its choice among its
    likely actions decides, so that neither does a payoff that only the others control.
    """
    for a in range(len(q)):
        scratch.possible[a] = 1.0 if q[a] > 1e-9 else 0.0
        scratch.likely[a] = 1.0 if q[a] > 1e-4 / len(q) else 0.0
    for i in range(len(terms.first) - 1):
        own = q[terms.first[i] : terms.first[i + 1]]
        gains = scratch.gains[: len(own)]
        player_gains(terms, i, q, gains, scratch.sizes, scratch.chances)
        best = gains[argmax(gains)]
        regret, size = 0.0, 0.0
        for a in range(len(own)):
            # In a crowd, it is the chance that anyone plays the action that counts.
            chance = min(own[a] * max(terms.crowd, 1), 1.0)
            regret += chance * (best - gains[a])
            size += chance * scratch.sizes[a]
        if not regret <= ROUNDING * size:
            spread, _ = spreads_in_play(terms, i, scratch.possible, scratch.chances)
            _, stake = spreads_in_play(terms, i, scratch.likely, scratch.chances)
            at_stake = min(spread, stake)
            if at_stake == np.inf:
                at_stake = payoff_spread(terms, i)
            if not regret <= LIMIT_REGRET * at_stake:
                return False
    return True


@Entry
def some_residuals(
    terms: Terms, players: Ints, q: Floats, beta: float, shares: Floats, profiles: int
) -> tuple[Floats, Floats]:
    """These players' residuals, less what rounding explains, and their gains times β."""
    scratch, count = new_scratch(terms, profiles), 0
    for i in players:
        count += terms.first[i + 1] - terms.first[i]
    residuals, scores, count = np.empty(len(players)), np.empty(count), 0
    for k in range(len(players)):
        i = players[k]
        gap, noise = respond(terms, i, q, beta * shares[i], scratch)
        residuals[k] = gap - noise
        for a in range(terms.first[i + 1] - terms.first[i]):
            scores[count] = beta * shares[i] * scratch.gains[a]
            count += 1
    return residuals, scores
