"""Reach the Nash limit when double precision runs out on the way.

In some degenerate games a probability falls like β⁻² or faster and yet holds a tie in place. The
path is then lost to rounding while regrets are still above the limit's bound, but by that time it
is plain which actions survive.
"""

import numpy as np

from pdgame.arrays import Floats
from pdgame.equilibrium.stability import response_jacobian
from pdgame.game.couplings import Couplings
from pdgame.game.profile import totals
from pdgame.game.spread import payoff_spreads
from pdgame.game.terms import Terms
from pdgame.game.values import action_gains


def finish_on_support(terms: Terms, earlier: Floats, later: Floats) -> Floats:
    """A candidate for the Nash limit, from the profiles at some large β and at twice that.

    Extrapolate linearly in 1/β, drop the actions that are still dying, and then make the least
    change that leaves each player indifferent among the rest. The caller must check the result.
    """
    first, spreads = terms.first, payoff_spreads(terms)
    scales = 1 / np.where(spreads > 0, spreads, 1.0)

    q = np.where(later > 0.9 * earlier, 2 * later - earlier, 0.0)
    for _ in range(6):
        q /= totals(first, q)
        live = np.flatnonzero(q)
        _, gains, _ = action_gains(terms, q)
        excess = np.sqrt(q) * (gains - totals(first, q * gains)) * np.repeat(scales, np.diff(first))
        matrix = response_jacobian(Couplings(terms), q, scales, live)
        change = np.linalg.lstsq(matrix, excess[live], rcond=1e-6)[0]
        q[live] = np.maximum(q[live] - np.sqrt(q[live]) * change, 0.0)
    return q / totals(first, q)
