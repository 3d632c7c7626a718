"""The error that a grid's spacing causes, and the finer grid that it calls for."""

import math
from typing import NamedTuple

import numpy as np

from pdgame.mean_field.grid.quadrature import Grid, GridState, misfit, rescaled
from pdgame.mean_field.problem import MeanFieldProblem

# A second-order error doubles on a grid this much coarser, so the difference estimates it.
COARSER = 0.5**0.5
WANTED = (0.0, 1e-5, 1e-4, 2e-3)  # By the number of ranges, since each makes refining dearer.
TOLERATED = 1e-2  # On the finest grid that fits.
_LEAST_POINTS = 5  # With fewer, there is no coarser grid to compare with.


class GridError(NamedTuple):
    """Estimates, from the answer on a coarser grid."""

    value: float  # Of V.
    relative: float  # The largest of β × that, and of means and spreads in standard deviations.


UNRESOLVED = GridError(math.inf, math.inf)


def is_resolved(grid: Grid, state: GridState) -> bool:
    """Whether the distribution is spread over several nodes of every range."""
    rows = zip(grid.problem.variables, grid.axes, grid.snapshot(state, 0, 0).variance, strict=True)
    return all(
        len(axis) >= _LEAST_POINTS and variance >= (0.7 * (axis[1] - axis[0])) ** 2
        for variable, axis, variance in rows
        if variable.has_range
    )


def difference(grid: Grid, state: GridState, coarse: Grid, rough: GridState) -> GridError:
    """How far the answers on two grids are apart."""
    value = abs(state.value - rough.value)
    gaps = [grid.beta * value / max(1.0, state.kl)]
    for row, other in zip([*grid.x, *grid.features], [*coarse.x, *coarse.features], strict=True):
        mean, other_mean = row @ state.masses, other @ rough.masses
        spread = math.sqrt((row - mean) ** 2 @ state.masses)
        other_spread = math.sqrt((other - other_mean) ** 2 @ rough.masses)
        # A row that is all but constant where the mass lies has no spread to be judged by.
        unit = max(spread, 1e-4 * float(np.ptp(row)), 1e-9 * abs(mean)) or 1.0
        gaps.append(max(abs(mean - other_mean), abs(spread - other_spread)) / unit)
    return GridError(value, float(max(gaps)))


def finer(grid: Grid, error: GridError) -> MeanFieldProblem | None:
    """The problem on a grid that should do, or None if this one does, or none finer fits."""
    wanted = WANTED[sum(variable.has_range for variable in grid.problem.variables)]
    if error.relative <= wanted:
        return None
    factor: float = math.ceil(min(1.2 * math.sqrt(error.relative / wanted), 8))
    while factor > 1.1:
        problem = rescaled(grid.problem, factor)
        pairs = zip(problem.variables, grid.axes, strict=True)
        if not misfit(problem) and any((v.points or 0) > len(axis) for v, axis in pairs):
            return problem
        factor *= 0.95
    return None
