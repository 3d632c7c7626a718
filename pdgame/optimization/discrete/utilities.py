"""Private utilities: variable i is credited with G(x) − Σ_b w_i(b) G(b, x_−i)."""

from collections.abc import Callable

import numpy as np

from pdgame.core.arrays import Floats, Ints
from pdgame.optimization.discrete.updates import Mask, normalised


def baseline_weights(utility: str, h: Floats, valid: Mask) -> Floats:
    """w, for samples drawn from h. Aristocrat weights give the gradient its least variance."""
    weights = np.zeros_like(h)
    if utility == "aristocrat":
        return normalised(np.divide(1.0, h, out=weights, where=valid))
    if utility == "wonderful-life":
        weights[np.arange(len(h)), np.where(valid, h, np.inf).argmin(axis=1)] = 1.0
    return weights


def most_evaluations(utility: str, sizes: Ints) -> int:
    """The most that one sample takes, counterfactuals included."""
    extra = {"team": 0, "wonderful-life": (sizes > 1).sum(), "aristocrat": (sizes - 1).sum()}
    return 1 + int(extra[utility])


def private_costs(points: Ints, weights: Floats, cost: Callable[[Ints], Floats]) -> Floats:
    """Each variable's credit at each point. `cost` is called once, with the points first."""
    differs = points[:, :, None] != np.arange(weights.shape[1])
    sample, variable, value = np.nonzero(differs & (weights > 0))
    changed = points[sample]
    changed[np.arange(len(sample)), variable] = value
    costs = cost(np.concatenate([points, changed]))
    credits = np.zeros(points.shape)
    gaps = costs[sample] - costs[len(points) :]
    np.add.at(credits, (sample, variable), weights[variable, value] * gaps)
    return credits
