"""The Boltzmann response, q ∝ exp(β·values): one kernel, and its forms in NumPy.

A *score* is β times a value. Each form measures scores from the best, so that none overflows.
Scores may be complex, as they are where the imaginary part carries a derivative.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pdgame.compiled import forward_indexing, inlined_kernel
from pdgame.compiled.linear import set_scaled
from pdgame.core.arrays import Floats, Ints
from pdgame.game.profile import for_each_action, totals

forward_indexing(__name__)


@inlined_kernel
def boltzmann(values: Floats, beta: float, out: Floats) -> float:
    """Set out ∝ exp(beta * values) for beta ≥ 0, and return the log of the normalising sum."""
    best, total = values[0], 0.0
    for a in range(1, len(values)):
        best = max(best, values[a])
    for a in range(len(values)):
        exponent = beta * (values[a] - best)
        out[a] = 1.0 if exponent == 0 else 0.0 if exponent < -708 else math.exp(exponent)
        total += out[a]
    set_scaled(out[: len(values)], 1 / total, out)
    return float(beta * best + math.log(total))


def softmax(scores: NDArray[Any]) -> NDArray[Any]:
    """The distribution proportional to exp(scores), along the last axis.

    >>> softmax(np.log([3, 1]) + 1000)
    array([0.75, 0.25])
    """
    weights = np.exp(scores - scores.real.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return np.asarray(weights)


def log_sum(scores: NDArray[Any], axis: int = -1) -> NDArray[Any]:
    """ln Σ exp(scores), along an axis."""
    top = scores.real.max(axis=axis, keepdims=True)
    weights = np.exp(np.maximum(scores - top, -700))  # Subnormal numbers are slow.
    return np.asarray(top.squeeze(axis) + np.log(weights.sum(axis=axis)))


def softmax_each(first: Ints, scores: NDArray[Any]) -> NDArray[Any]:
    """The `softmax` of each player's part of a flat profile."""
    weights = np.exp(_from_best(first, scores))
    return np.asarray(weights / totals(first, weights))


def log_normalised(first: Ints, scores: Floats) -> Floats:
    """The logarithms of `softmax_each`, also of probabilities too small to hold as numbers."""
    shifted = _from_best(first, scores)
    return np.asarray(shifted - np.log(totals(first, np.exp(shifted))))


def _from_best(first: Ints, scores: NDArray[Any]) -> NDArray[Any]:
    tops = np.maximum.reduceat(scores.real, first[:-1], axis=-1)
    return np.asarray(scores - for_each_action(first, tops))
