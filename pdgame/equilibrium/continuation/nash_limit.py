"""Reach the Nash limit when double precision runs out on the way.

In some degenerate games a probability falls like β⁻² or faster and yet holds a tie in place. The
path is then lost to rounding while regrets are still above the limit's bound, but by that time it
is plain which actions survive.
"""

from collections.abc import Iterator

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.equilibrium.stability import response_jacobian
from pdgame.game.payoffs import Payoffs
from pdgame.game.profile import totals


def limit_candidates(
    payoffs: Payoffs, earliest: Floats, earlier: Floats, later: Floats
) -> Iterator[Floats]:
    """Candidates for the limit, from the play at β, 2β and 4β. The caller must check them.

    The first extrapolates away terms in both 1/β and log β / β, and the second only the former.
    """
    survives = later > 0.9 * earlier
    for guess in (4 * (later - earlier) + earliest, 2 * later - earlier):
        yield _made_indifferent(payoffs, np.where(survives, np.maximum(guess, 0.0), 0.0))


def _made_indifferent(payoffs: Payoffs, q: Floats) -> Floats:
    """The least change that leaves each player indifferent among the actions that it plays."""
    first, spreads = payoffs.first, payoffs.spreads
    scales = 1 / np.where(spreads > 0, spreads, 1.0)

    for _ in range(6):
        q /= totals(first, q)
        live = np.flatnonzero(q)
        _, gains, _ = payoffs.gains(q)
        excess = np.sqrt(q) * (gains - totals(first, q * gains)) * np.repeat(scales, np.diff(first))
        matrix = response_jacobian(payoffs.slopes(), q, scales, live)
        change = np.linalg.lstsq(matrix, excess[live], rcond=1e-6)[0]
        q[live] = np.maximum(q[live] - np.sqrt(q[live]) * change, 0.0)
    return q / totals(first, q)
