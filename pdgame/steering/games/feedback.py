"""How a change in play feeds back on itself, through the Boltzmann response.

In logarithms of probabilities the feedback is a sparse matrix M, with the same nonzero eigenvalues
as the Jacobian of the response. The sensitivity needs a solve with I − M, singular at a fold.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdgame.core.arrays import Floats
from pdgame.core.errors import ConvergenceError
from pdgame.equilibrium.stability import all_decay, rates_of, response_jacobian
from pdgame.game.payoffs import Slopes
from pdgame.steering.models.model import Stability

DENSE_ACTIONS = 300
_MOST_FACTORED = 30_000  # The factors of a larger network may not fit in memory.


def adjoint(couplings: Slopes, play: Floats, betas: Floats, slopes: Floats) -> Floats:
    """The z with (I − M)ᵀz = slopes. `betas` has one for each action."""
    size, scale = len(play), float(np.abs(slopes).max())
    if not 0 < scale < np.inf:
        return slopes
    rows, columns, entries = couplings(play)
    entries = entries * betas[rows]
    if size <= DENSE_ACTIONS:
        turned = np.bincount(columns * size + rows, entries, size * size).reshape(size, size)
        try:
            return np.asarray(np.linalg.solve(np.eye(size) - turned, slopes), np.float64)
        except np.linalg.LinAlgError:  # Exactly at a bifurcation, where any branch will do.
            return np.asarray(np.linalg.lstsq(np.eye(size) - turned, slopes)[0], np.float64)

    from scipy.sparse import coo_array, eye_array
    from scipy.sparse.linalg import LinearOperator, bicgstab, lgmres, spsolve

    kept = np.flatnonzero(entries)
    matrix = coo_array((entries[kept], (columns[kept], rows[kept])), shape=(size, size))
    system = LinearOperator((size, size), lambda z: z - matrix @ z, dtype=np.float64)
    right = slopes / scale

    def solves(z: Floats) -> bool:
        return bool(np.linalg.norm(system @ z - right) <= 1e-7 * np.linalg.norm(right))

    with np.errstate(all="ignore"):
        found = bicgstab(system, right, rtol=1e-9, maxiter=300)[0]
        if not solves(found):
            if size <= _MOST_FACTORED:
                found = spsolve((eye_array(size) - matrix).tocsc(), right)
            else:
                found = lgmres(system, right, rtol=1e-9, maxiter=200)[0]
        if not solves(found):
            raise ConvergenceError(
                "the sensitivity of the equilibrium cannot be found, as it is at a fold. "
                "Use a smaller β, or another range."
            )
    return np.asarray(scale * found)


def stability(couplings: Slopes, play: Floats, betas: Floats, damping: float) -> Stability:
    """Stability under slow adjustment, and the radius if the share `damping` revise each round."""
    live, crowd, condition = np.flatnonzero(play > 1e-30), couplings.payoffs.copies, None
    if len(live) <= DENSE_ACTIONS or crowd > 1:
        jacobian = response_jacobian(couplings, play, betas, live)
        rates = rates_of(jacobian, crowd)
        condition = float(np.linalg.cond(np.eye(len(live)) - jacobian))
    elif (extremes := _extreme_rates(couplings, play, betas)) is not None:
        rates = extremes
    else:
        return Stability(None, None, None)
    # Each player's probabilities sum to 1, which adds a rate of 0 that no play can excite.
    moving = rates[np.abs(rates) > 1e-7]
    if not len(moving) or (len(moving) < len(live) - len(betas) and condition is not None):
        moving = np.append(moving, 0)
    radius = float(np.abs(1 - damping + damping * moving).max())
    return Stability(radius, all_decay(rates), float(np.abs(1 - rates).min()), condition)


def _extreme_rates(couplings: Slopes, play: Floats, betas: Floats) -> NDArray[np.complex128] | None:
    """The rightmost eigenvalue of M and the largest, to about three digits."""
    from scipy.sparse import csr_array, eye_array
    from scipy.sparse.linalg import ArpackError, eigs

    rows, columns, entries = couplings(play)
    entries = entries * np.repeat(betas, couplings.payoffs.sizes)[rows]
    if not entries.any():
        return np.zeros(1, np.complex128)
    matrix = csr_array((entries, (rows, columns)), shape=(len(play), len(play)))
    start = np.random.default_rng(0).standard_normal(len(play))
    options: dict[str, Any] = {"tol": 1e-3, "v0": start, "maxiter": 300}
    try:
        # The tolerance is relative, so a rightmost rate near 0 is moved away from there.
        right = eigs(matrix + eye_array(len(play)), 1, which="LR", **options)[0] - 1
        return np.concatenate([right, eigs(matrix, 1, which="LM", **options)[0]])
    except ArpackError:
        return None
