"""A forecaster's whole state, and its two steps: forecast, and learn the outcome."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pdgame.compiled import kernel
from pdgame.core.arrays import Floats, Ints
from pdgame.core.errors import ConvergenceError
from pdgame.learning.forecasts.messages import Messages, new_messages, pass_messages
from pdgame.learning.forecasts.pivoting import Pivots, new_pivots, pivot_to_fixed_point
from pdgame.learning.forecasts.tables import (
    ErrorTables,
    add_errors,
    add_field,
    block_sums,
    remember,
)

MOST_DEFECT = 0.01  # Of each coordinate, in each round.
_TOLERANCE = 1e-3  # Of messages, in cells of the grid, at the first attempt.
_ATTEMPTS = 6


class Forecasts(NamedTuple):
    """The tables group_start[g]:group_start[g + 1] look only at each other's coordinates."""

    tables: ErrorTables
    group_start: Ints
    is_tree: Ints  # By group.
    pivots: Pivots
    messages: Messages
    z: Floats
    last: Floats  # The last outcome, as z.
    field: Floats
    errors: Floats
    rounds: Ints
    totals: Floats  # Σ_v |S_v|; the right side of the inequality; the largest defect.


class Calibrated(NamedTuple):
    """How well calibrated the forecasts have been."""

    error: float  # Σ_v |S_v| / rounds, over all tables.
    squares: float  # Σ_v |S_v|², which is at most `bound`.
    bound: float  # Σ (|x − p|² + 2ε) over the rounds.
    defect: float  # The largest ε of any coordinate in any round.


def new_forecasts(tables: ErrorTables, group_start: Sequence[int], parents: Ints) -> Forecasts:
    """A group is solved as a tree if all its coordinates but one have `parents`, and not −1."""
    starts, coordinates = np.array(group_start, np.int64), len(tables.centre)
    bounds = tables.block_start[starts]
    sizes, is_tree = np.diff(bounds), np.diff(np.append(0, np.cumsum(parents < 0))[bounds]) == 1
    return Forecasts(
        tables,
        starts,
        is_tree.astype(np.int64),
        new_pivots(int(sizes[~is_tree].max(initial=1)), coordinates),
        new_messages(tables, parents),
        tables.centre.copy(),
        tables.centre.copy(),
        np.zeros(coordinates),
        np.zeros(coordinates),
        np.zeros(1, np.int64),
        np.zeros(3),
    )


def round_seconds(state: Forecasts) -> float:
    """About how long a round takes when interpreted."""
    sizes = np.diff(state.tables.block_start[state.group_start])
    return float(
        np.where(state.is_tree, 2e-3 * sizes - 1.7e-3, 1e-4 * 2.5 ** np.minimum(sizes, 20)).sum()
    )


@kernel
def forecast(state: Forecasts) -> None:
    """Set z. Each group's fixed point is checked against its tables."""
    tables, z = state.tables, state.z
    for g in range(len(state.is_tree)):
        first, last, attempt = state.group_start[g], state.group_start[g + 1], 0
        while True:
            if state.is_tree[g]:  # Finer messages, unless those are too long.
                fineness = 10.0 ** (-attempt if attempt < 4 else attempt - 3)
                pass_messages(tables, first, last, z, _TOLERANCE * fineness, state.messages)
            else:
                pivot_to_fixed_point(tables, first, last, z, attempt, state.pivots)
            if _largest_defect(state, first, last) <= MOST_DEFECT:
                break
            attempt += 1
            if attempt == _ATTEMPTS:
                raise ConvergenceError(
                    "no calibrated forecast was found for a round. "
                    "Try a lower resolution, or a narrower scope."
                )


@kernel
def _largest_defect(state: Forecasts, first: int, last: int) -> float:
    tables, largest = state.tables, 0.0
    for j in range(tables.block_start[first], tables.block_start[last]):
        state.field[j] = 0.0
    for t in range(first, last):
        add_field(tables, t, state.z, state.field)
    for j in range(tables.block_start[first], tables.block_start[last]):
        largest = max(largest, _defect(state.field[j], state.z[j] / tables.resolution))
    return largest


@kernel
def _defect(field: float, p: float) -> float:
    return max(field * (1 - p), -field * p)


@kernel
def learn_outcome(state: Forecasts, outcome: Floats) -> None:
    """Enter what the forecast z was for. An estimate of it may lie outside the box."""
    tables, top = state.tables, state.tables.resolution
    state.rounds[0] += 1
    for j in range(len(outcome)):
        p = state.z[j] / top
        state.errors[j], defect = outcome[j] - p, _defect(state.field[j], p)
        state.totals[1] += 2 * max(defect, state.field[j] * state.errors[j])
        state.totals[2] = max(state.totals[2], defect)
        centre = tables.centre[j] + (top * outcome[j] - tables.centre[j]) / math.sqrt(
            state.rounds[0] + 10
        )
        tables.centre[j] = min(max(centre, 1e-3), top - 1e-3)
    for t in range(len(tables.row_counts)):
        state.totals[0] += add_errors(tables, t, state.z, state.errors)
        for k in range(tables.block_sizes[t]):
            state.totals[1] += state.errors[tables.block_start[t] + k] ** 2
    if len(tables.past_strides):
        for j in range(len(outcome)):
            state.last[j] = top * min(max(outcome[j], 0.0), 1.0)
        for t in range(len(tables.row_counts)):
            remember(tables, t, state.last)


def calibration(state: Forecasts) -> Calibrated:
    """Measure the tables, and check the inequality that the method rests on."""
    error, bound, defect = state.totals.tolist()
    squares = float(state.tables.sums @ state.tables.sums)
    if not squares <= bound * (1 + 1e-9):
        raise ConvergenceError(f"the forecasts' errors, {squares:g}, pass their bound, {bound:g}.")
    return Calibrated(max(error, 0.0) / max(int(state.rounds[0]), 1), squares, bound, defect)


def block_error(state: Forecasts, start: int, size: int) -> float:
    """Σ_v |S_v| / rounds for some consecutive coordinates of one block."""
    starts, total = state.tables.block_start, 0.0
    last = int(np.searchsorted(starts, start, side="right"))
    for t in range(np.searchsorted(starts, starts[last - 1]), last):
        sums = block_sums(state.tables, t)[:, start - starts[t] :][:, :size]
        total += np.sqrt(np.einsum("vk,vk->v", sums, sums)).sum()
    return float(total / max(int(state.rounds[0]), 1))
