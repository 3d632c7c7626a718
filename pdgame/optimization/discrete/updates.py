"""Steps that lower β E[G] − S(q), for all variables at once.

Arrays have a row for each variable and a column for each value. Rows are padded to one length:
`valid` marks the real values, and q is 0 at the others. `costs[i, a]` is E[G | x_i = a].
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pdgame.core.arrays import Floats, Ints
from pdgame.equilibrium.boltzmann import softmax

Mask: TypeAlias = NDArray[np.bool_]

STEPS = {"brouwer": 0.3, "gradient": 0.01, "newton": 0.1}
_FLOORS = {"brouwer": 0.0, "gradient": 1e-4, "newton": 1e-6}


def valid_values(sizes: Ints) -> Mask:
    return np.arange(sizes.max()) < sizes[:, None]


def normalised(weights: Floats) -> Floats:
    shares: Floats = weights / weights.sum(axis=1, keepdims=True)
    return shares


def updated(rule: str, q: Floats, costs: Floats, valid: Mask, beta: float, step: float) -> Floats:
    """The distributions after one Brouwer, gradient or nearest-Newton step."""
    if rule == "brouwer":
        costs = np.where(valid, costs, np.inf)
        response: Floats = softmax(-beta * (costs - costs.min(axis=1, keepdims=True)))
        return q + step * (response - q)
    slopes = np.where(valid, beta * costs + np.log(np.where(valid, q, 1.0)), 0.0)
    if rule == "gradient":
        moved = _projected(q - step * slopes, valid)
    else:
        moved = q - step * q * (slopes - (q * slopes).sum(axis=1, keepdims=True))
    return normalised(np.maximum(moved, _FLOORS[rule]) * valid)


def _projected(rows: Floats, valid: Mask) -> Floats:
    """The nearest distributions. Adding a constant to a row does not change them."""
    rows = np.where(valid, rows, -np.inf)
    rows -= rows.max(axis=1, keepdims=True)
    totals = np.sort(rows)[:, ::-1].cumsum(axis=1)
    levels = ((totals - 1) / np.arange(1, rows.shape[1] + 1)).max(axis=1, keepdims=True)
    nearest: Floats = np.maximum(rows - levels, 0.0)
    return nearest
