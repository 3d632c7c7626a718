"""Functions of x + iε that carry the derivative in the imaginary part, exactly and stably."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Duals: TypeAlias = NDArray[Any]


def log1p(x: Duals) -> Duals:
    return _lifted(x, np.log1p(x.real), 1 / (1 + x.real))


def positive(x: Duals, width: float) -> Duals:
    """max(x, 0), with its corner rounded over this width."""
    if not width:
        return np.where(x.real > 0, x, 0.0)
    softened = np.logaddexp(0, x.real / width)
    return _lifted(x, width * softened, -np.expm1(-softened))


def log_positive1p(x: Duals, width: float) -> Duals:
    """log(positive(1 + x)). Far below the corner it is linear, and exactly there it is -inf."""
    depth = (1 + x) / (width or 1e-300)
    below = np.log(width) + depth if width else np.full_like(x, -np.inf)
    near = np.log(positive(1 + x, width))
    return np.where(depth.real > 40, log1p(x), np.where(depth.real > -35, near, below))


def mean(q: Duals, values: Duals) -> Duals:
    """Along the last axis, which is kept."""
    return np.asarray((q * values).sum(axis=-1, keepdims=True))


def _lifted(x: Duals, value: Duals, slope: Duals) -> Duals:
    return value + 1j * x.imag * slope if np.iscomplexobj(x) else value
