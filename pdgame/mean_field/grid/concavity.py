"""Whether the payoff G is concave on a grid. Only then does the certificate bound the shortfall."""

from collections.abc import Sequence

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.mean_field.grid.quadrature import Grid

_TANGENTS, _PROBES = 128, 4096
_ROUNDING = 1e-8  # Relative. It allows for a gradient from finite differences.


def is_concave(grid: Grid, visited: Sequence[Floats]) -> bool:
    """The kernel is tested exactly, and the interaction at points. `visited` are means s."""
    return _kernel_is_concave(grid.kernel) and _interaction_is_concave(grid, visited)


def _kernel_is_concave(kernel: Floats | None) -> bool:
    """Whether it is negative semidefinite on changes of mass, which sum to 0."""
    if kernel is None or not kernel.any():
        return True
    means = kernel.mean(axis=0)
    negated = means - kernel
    negated += means[:, None] - means.mean()
    negated[np.diag_indices(len(kernel))] += 1e-13 * len(kernel) * np.abs(kernel).max()
    try:
        np.linalg.cholesky(negated)
    except np.linalg.LinAlgError:
        return False
    return True


def _interaction_is_concave(grid: Grid, visited: Sequence[Floats]) -> bool:
    """Whether Ψ lies below its tangents, at means that distributions on the grid can have."""
    interaction, features = grid.problem.interaction, grid.features
    if interaction is None:
        return True
    rng = np.random.default_rng(0)  # The verdict must not depend on the user's seed.
    extremes = features[:, [*features.argmin(axis=1), *features.argmax(axis=1)]]
    corners = np.hstack([extremes, features[:, rng.integers(features.shape[1], size=64)]])
    first, second = (corners[:, rng.integers(corners.shape[1], size=_PROBES)] for _ in range(2))
    far = first + rng.random(_PROBES) * (second - first)
    path = np.transpose(visited)
    near = path[:, rng.integers(len(visited), size=_PROBES)]
    # Half of the probes are spread evenly, and half crowd around where play went.
    reach = rng.random(_PROBES) ** np.resize([0.3, 4], _PROBES)
    probes = np.hstack([path[:, -1:], near + reach * (far - near), corners])
    values = interaction.value(probes)
    touching = probes[:, :_TANGENTS]
    heights, slopes = interaction.slopes(touching, len(probes))
    tangents = (heights - (slopes * touching).sum(axis=0))[:, None] + slopes.T @ probes
    sizes = np.abs(heights)[:, None] + np.abs(values) + np.abs(slopes.T) @ np.abs(probes)
    return not ((values - tangents > _ROUNDING * sizes).any() or (values == np.inf).any())
