"""The sums of past errors, and the error field that they define.

A table holds the errors in one *block* of coordinates, and its rows are the grid's vertices in the
coordinates of its *scope*. With memory, a row is a pair of vertices: one for the forecast and one
for the last outcome. If a block has several tables, their fields add up, and its |x − p|² counts
once for each in the inequality.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pdgame.compiled import inlined_kernel, kernel
from pdgame.core.arrays import Floats, Ints, offsets

# Where nothing has been learnt, the field is this small pull towards the recent outcomes. It makes
# the fixed points isolated, and adds at most PULL / 4 a coordinate to the defect.
PULL = 1e-3
# In all tables. Past it, vertices share rows by a hash, for which the inequality holds as well.
MOST_SUMS = 2**24
MOST_RESOLUTION = 1000
_FEWEST_ROWS = 1021


class ErrorTables(NamedTuple):
    resolution: int  # M.
    block_start: Ints  # The first coordinate of each table's block, rising; then how many in all.
    block_sizes: Ints
    scope_start: Ints  # It looks at scopes[scope_start[t]:scope_start[t + 1]].
    scopes: Ints
    strides: Ints  # What a step along each entry of `scopes` adds to the number of a row.
    past_strides: Ints  # The same for the last outcome. Empty without memory.
    row_counts: Ints
    sum_start: Ints
    sums: Floats
    # The vertices of the last outcome. Table t has past_counts[t], from scope_start[t] + t on.
    past_counts: Ints
    past_rows: Ints
    past_weights: Floats
    centre: Floats  # Where the pull leads, as z.
    # Scratch for one simplex.
    order: Ints
    rows: Ints
    weights: Floats


def new_tables(
    blocks: Sequence[range], scopes: Sequence[Sequence[int]], resolution: int, *, memory: bool
) -> ErrorTables:
    """Empty tables, each with a block and a scope of these coordinates."""
    sizes, coordinates = np.array([*map(len, blocks)], np.int64), blocks[-1].stop if blocks else 0
    rng, side = np.random.default_rng(0), resolution + 1
    wanted = [side ** (len(scope) * (1 + memory)) for scope in scopes]
    most = MOST_SUMS
    while most > _FEWEST_ROWS and np.dot(sizes, [min(n, most) for n in wanted]) > MOST_SUMS:
        most = most * 3 // 4 | 1
    steps = []
    for scope, count in zip(scopes, wanted, strict=True):
        axes = np.arange(2 * len(scope)).reshape(2, -1)
        steps.append(side**axes if count <= most else rng.integers(most, size=axes.shape))
    strides, past_strides = np.concatenate([np.empty((2, 0), np.int64), *steps], axis=1)
    row_counts = np.array([min(count, most) for count in wanted], np.int64)
    sum_start, scope_start = offsets(row_counts * sizes), offsets([*map(len, scopes)])
    vertices, widest = scope_start[-1] + len(scopes), max(map(len, scopes), default=0) + 1
    return ErrorTables(
        resolution,
        np.array([*(block.start for block in blocks), coordinates]),
        sizes,
        scope_start,
        np.array([j for scope in scopes for j in scope], np.int64),
        strides,
        past_strides if memory else past_strides[:0],
        row_counts,
        sum_start,
        np.zeros(sum_start[-1]),
        np.ones(len(scopes), np.int64),
        np.zeros(vertices, np.int64),
        np.ones(vertices),
        np.full(coordinates, resolution / 2),
        np.empty(widest, np.int64),
        np.empty(widest, np.int64),
        np.empty(widest),
    )


@kernel
def locate(tables: ErrorTables, t: int, z: Floats, strides: Ints) -> int:
    """Leave in the scratch the rows and weights of the simplex around z. Return how many.

    From the corner below z, it steps along the coordinates in order of falling fractional part.
    """
    low, size = tables.scope_start[t], tables.scope_start[t + 1] - tables.scope_start[t]
    order, rows, weights, row = tables.order, tables.rows, tables.weights, 0
    for k in range(size):
        value = z[tables.scopes[low + k]]
        corner = min(int(value), tables.resolution - 1)
        row += corner * strides[low + k]
        place = k
        while place and weights[place] < value - corner:
            weights[place + 1], order[place] = weights[place], order[place - 1]
            place -= 1
        weights[place + 1], order[place] = value - corner, k
    weights[0], rows[0] = 1.0, row
    for k in range(size):
        weights[k] -= weights[k + 1]
        rows[k + 1] = rows[k] + strides[low + order[k]]
    return int(size + 1)


@inlined_kernel
def _sums_at(tables: ErrorTables, t: int, row: int) -> int:
    if row >= tables.row_counts[t]:
        row %= tables.row_counts[t]
    return int(tables.sum_start[t] + row * tables.block_sizes[t])


@inlined_kernel
def add_row(tables: ErrorTables, t: int, row: int, weight: float, field: Floats) -> None:
    """Add a multiple of the error field at a vertex to table t's block of `field`."""
    low, past = tables.block_start[t], tables.scope_start[t] + t
    for u in range(past, past + tables.past_counts[t]):
        at, share = _sums_at(tables, t, row + tables.past_rows[u]), weight * tables.past_weights[u]
        for k in range(tables.block_sizes[t]):
            field[low + k] += share * tables.sums[at + k]


@kernel
def add_field(tables: ErrorTables, t: int, z: Floats, field: Floats) -> None:
    """Add table t's e to its block of `field`."""
    for v in range(locate(tables, t, z, tables.strides)):
        add_row(tables, t, tables.rows[v], tables.weights[v], field)


@inlined_kernel
def pull(tables: ErrorTables, j: int, z: float) -> float:
    """What the solvers add to coordinate j of the field, where that coordinate is z."""
    return float(PULL * (tables.centre[j] - z) / tables.resolution)


@kernel
def add_errors(tables: ErrorTables, t: int, z: Floats, errors: Floats) -> float:
    """Enter the errors x − p of the forecast z. Return by how much Σ_v |S_v| has grown."""
    low, past, growth = tables.block_start[t], tables.scope_start[t] + t, 0.0
    for v in range(locate(tables, t, z, tables.strides)):
        for u in range(past, past + tables.past_counts[t]):
            at = _sums_at(tables, t, tables.rows[v] + tables.past_rows[u])
            weight, before, after = tables.weights[v] * tables.past_weights[u], 0.0, 0.0
            for k in range(tables.block_sizes[t] if weight > 0 else 0):
                before += tables.sums[at + k] ** 2
                tables.sums[at + k] += weight * errors[low + k]
                after += tables.sums[at + k] ** 2
            growth += math.sqrt(after) - math.sqrt(before)
    return growth


@kernel
def remember(tables: ErrorTables, t: int, outcome: Floats) -> None:
    """Make this outcome, given as z, the one that table t looks back at."""
    past, count = tables.scope_start[t] + t, 0
    for v in range(locate(tables, t, outcome, tables.past_strides)):
        if tables.weights[v] > 0:
            tables.past_rows[past + count] = tables.rows[v]
            tables.past_weights[past + count] = tables.weights[v]
            count += 1
    tables.past_counts[t] = count


def block_sums(tables: ErrorTables, t: int) -> Floats:
    """Table t as a matrix, with a column for each coordinate of its block."""
    return tables.sums[tables.sum_start[t] : tables.sum_start[t + 1]].reshape(
        tables.row_counts[t], -1
    )
