"""Whether an equilibrium attracts the slow adjustment dq/dt = B(q) − q."""

import numpy as np

from pdgame.arrays import Floats, Ints
from pdgame.game.game import Game
from pdgame.game.terms import Terms, unpack

MOST_ACTIONS = 1500  # In play. Eigenvalues cost the cube of this: a few seconds.


def is_stable(game: Game, q: Floats, betas: Floats) -> bool | None:
    """Whether every eigenvalue of the Jacobian of B(q) − q has a negative real part.

    None when too many actions are in play to find them all.
    """
    cells = game.terms.cells
    stiffness = float(betas.max() * np.ptp(cells)) if len(cells) else 0.0
    live = np.flatnonzero(q > 1e-14 / (1 + min(stiffness, 1e100)) ** 2)
    if len(live) > MOST_ACTIONS:
        return None
    growth = np.linalg.eigvals(response_jacobian(game.terms, q, betas, live)).real.max()
    # A bifurcation point itself, where the largest eigenvalue is 1 up to rounding, is not stable.
    return bool(growth < 1 - 1e-12)


def response_jacobian(terms: Terms, q: Floats, betas: Floats, live: Ints) -> Floats:
    """A matrix over the `live` actions that has the eigenvalues of the Jacobian of B at q.

    The Jacobian is β·Σ·U, with Σ the covariance of each player's action and U the derivatives of
    the action values. Σ factors as R·Rᵀ, and β·Rᵀ·U·R is better balanced.
    """
    bounds = np.searchsorted(live, terms.first)
    matrix = np.zeros((len(live), len(live)))
    for i, scope, table in unpack(terms):
        kept = [live[bounds[j] : bounds[j + 1]] for j in scope]
        play = [q[actions] for actions in kept]
        table = table[np.ix_(*(kept[k] - terms.first[j] for k, j in enumerate(scope)))]
        own = scope.index(i)
        table = table - table.take([play[own].argmax()], axis=own)
        for other, j in enumerate(scope):
            if j != i:
                pair = table
                for axis in reversed(range(len(scope))):
                    if axis not in (own, other):
                        pair = np.tensordot(pair, play[axis], (axis, 0))
                pair = pair if own < other else pair.T
                pair = pair - play[own] @ pair
                pair = pair - (pair @ play[other])[:, None]
                block = betas[i] * np.sqrt(play[own])[:, None] * pair * np.sqrt(play[other])
                matrix[bounds[i] : bounds[i + 1], bounds[j] : bounds[j + 1]] += block
    return matrix
