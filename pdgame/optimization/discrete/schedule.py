"""How β and the noise change over one anneal of exact sweeps."""

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.optimization.discrete.options import DiscreteOptions

_QUENCH_SHARE = 0.1
_QUENCH_FACTOR = 1e4


def cooling(
    options: DiscreteOptions, sweeps: Floats, length: int, start: float, end: float
) -> tuple[Floats, Floats]:
    """β, and a *heat* that scales the noise and falls from 1 to 0, at these sweeps out of `length`.

    Unless the last β was chosen, the anneal ends in a quench without noise. That settles variables
    whose tables are far smaller than the rest.
    """
    progress = sweeps / max(length - 1, 1)
    slow = np.minimum(progress / (1 - _QUENCH_SHARE), 1.0)
    betas = options.betas(slow, start, end)
    if options.beta_end is None:
        betas = betas * _QUENCH_FACTOR ** np.maximum(1 - (1 - progress) / _QUENCH_SHARE, 0.0)
    return betas, 1 - slow
