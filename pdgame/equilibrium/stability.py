"""Whether an equilibrium attracts the slow adjustment dq/dt = B(q) − q."""

import numpy as np
from numpy.typing import NDArray

from pdgame.arrays import Floats, Ints
from pdgame.game.couplings import Couplings
from pdgame.game.game import Game

MOST_ACTIONS = 1500  # In play. Eigenvalues cost the cube of this: a few seconds.


def is_stable(game: Game, q: Floats, betas: Floats) -> bool | None:
    """Whether every eigenvalue of the Jacobian of B(q) − q has a negative real part.

    None when too many actions are in play to find them all.
    """
    rates = growth_rates(Couplings(game.terms), q, betas)
    return None if rates is None else all_decay(rates)


def all_decay(rates: NDArray[np.complex128]) -> bool:
    """Whether these eigenvalues of the Jacobian of B make a point stable."""
    # A bifurcation point itself, where the largest eigenvalue is 1 up to rounding, is not stable.
    return bool(rates.real.max() < 1 - 1e-12)


def rates_of(jacobian: Floats, crowd: int) -> NDArray[np.complex128]:
    """Its eigenvalues, with those of a symmetric game's asymmetric modes."""
    rates = np.linalg.eigvals(jacobian).astype(np.complex128)
    # In a crowd, the modes in which some players rise as others fall have the opposite rates.
    return np.concatenate([rates, -rates / (crowd - 1)]) if crowd > 1 else rates


def growth_rates(couplings: Couplings, q: Floats, betas: Floats) -> NDArray[np.complex128] | None:
    """The eigenvalues of the Jacobian of B, if there are not too many."""
    cells, crowd = couplings.terms.cells, couplings.terms.crowd
    stiffness = float(betas.max() * np.ptp(cells)) * max(crowd, 1) if len(cells) else 0.0
    live = np.flatnonzero(q > 1e-14 / (1 + min(stiffness, 1e100)) ** 2)
    if len(live) > MOST_ACTIONS:
        return None
    return rates_of(response_jacobian(couplings, q, betas, live), crowd)


def response_jacobian(couplings: Couplings, q: Floats, betas: Floats, live: Ints) -> Floats:
    """A matrix over the `live` actions that has the eigenvalues of the Jacobian of B at q.

    The Jacobian is β·Σ·U, with Σ the covariance of each player's action and U the derivatives of
    the action values. Σ factors as R·Rᵀ, and β·Rᵀ·U·R is better balanced.
    """
    terms, place = couplings.terms, np.full(len(q), -1)
    place[live] = np.arange(len(live))
    rows, columns, entries = couplings(q)
    rows, columns = place[rows], place[columns]
    kept = (rows >= 0) & (columns >= 0)
    matrix = np.zeros((len(live), len(live)))
    np.add.at(matrix, (rows[kept], columns[kept]), entries[kept])
    owners = np.searchsorted(terms.first, live, side="right") - 1
    starts = np.searchsorted(live, terms.first[:-1])
    matrix -= np.add.reduceat(q[live, None] * matrix, starts)[owners]
    roots = np.sqrt(q[live])
    return np.asarray((betas[owners] * roots)[:, None] * matrix / roots)
