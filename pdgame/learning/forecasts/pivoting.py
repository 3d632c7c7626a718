"""A fixed point of any error field, by Merrill's simplicial pivoting.

One more coordinate has the levels 0 and 1. A vertex v on level 1 is labelled with the field, and on
level 0 with start − v. The path of zeros of the interpolated labels leads from the start on level 0
to a fixed point on level 1. Its length grows quickly with the number of coordinates.
"""

import math
from typing import NamedTuple

import numpy as np

from pdgame.compiled import kernel
from pdgame.core.arrays import Floats, Ints
from pdgame.learning.forecasts.tables import ErrorTables, add_row, pull

# A round takes a few milliseconds at these sizes. Tables that look at few coordinates each fill
# sooner, which lengthens the path.
MOST_IN_ONE_TABLE, MOST_IN_LINKED_TABLES = 32, 16
_MOST_PIVOTS = 1_000_000


class Pivots(NamedTuple):
    """Scratch for d coordinates."""

    vertices: Ints  # The d + 2 of the simplex, each one step from the last. Level in column d.
    slots: Ints  # Each vertex's row in the inverse.
    inverse: Floats  # Of the columns (label, 1) of the face. Its last column holds their weights.
    column: Floats
    start: Floats
    label: Floats  # This one has every coordinate of every table.


def new_pivots(most: int, coordinates: int) -> Pivots:
    return Pivots(
        np.empty((most + 2, most + 1), np.int64),
        np.empty(most + 2, np.int64),
        np.empty((most + 1, most + 1)),
        np.empty(most + 1),
        np.empty(most),
        np.empty(coordinates),
    )


@kernel
def pivot_to_fixed_point(
    tables: ErrorTables, first: int, last: int, z: Floats, attempt: int, work: Pivots
) -> None:
    """Move z to a fixed point of the tables first:last, unless the path is too long."""
    low = tables.block_start[first]
    d, y, slots = tables.block_start[last] - low, work.vertices, work.slots
    for j in range(d):  # No two fractional parts may be equal.
        work.start[j] = z[low + j] + 1e-3 * 4.0**attempt * math.sin((j + 1) * (attempt + 1))
    _first_simplex(d, work)
    entering = d + 1
    for _ in range(_MOST_PIVOTS):
        _label(tables, first, last, y[entering], work)
        slot = _exchange(d, work.label[low:], work)
        if slot < 0:
            return
        k = 0
        while k == entering or slots[k] != slot:
            k += 1
        slots[entering] = slot
        if k == 0 and y[1, d] == 1:
            for j in range(d):
                value = 0.0
                for v in range(1, d + 2):
                    value += work.inverse[slots[v], d] * y[v, j]
                z[low + j] = min(max(value, 0.0), tables.resolution)
            return
        if k == d + 1 and y[d, d] == 0:  # Rounding has led back to the start.
            return
        entering = _reflect(d, k, work)


@kernel
def _first_simplex(d: int, work: Pivots) -> None:
    """The simplex around the start. The rows of its inverse are barycentric coordinates."""
    y, inverse, fractions = work.vertices, work.inverse, work.column
    for j in range(d):
        y[0, j] = math.floor(work.start[j])
        fractions[j] = work.start[j] - y[0, j]
    for k in range(d + 1):
        work.slots[k] = k
        for j in range(d + 1):
            inverse[k, j] = 0.0
    y[0, d], inverse[0, d] = 0, 1.0
    for k in range(d + 1):
        step = d
        for j in range(d):
            if y[k, j] == y[0, j] and (step == d or fractions[j] > fractions[step]):
                step = j
        for j in range(d + 1):
            y[k + 1, j] = y[k, j] + (j == step)
        if k < d:
            inverse[k, step], inverse[k + 1, step] = 1.0, -1.0
            inverse[k, d] -= fractions[step]
            inverse[k + 1, d] = fractions[step]


@kernel
def _label(tables: ErrorTables, first: int, last: int, vertex: Ints, work: Pivots) -> None:
    low, top, label = tables.block_start[first], tables.resolution, work.label
    d = tables.block_start[last] - low
    if vertex[d] == 0:
        for j in range(d):
            label[low + j] = work.start[j] - vertex[j]
        return
    for j in range(d):
        label[low + j] = pull(tables, low + j, min(max(vertex[j], 0), top))
    for t in range(first, last):
        row = 0
        for s in range(tables.scope_start[t], tables.scope_start[t + 1]):
            row += tables.strides[s] * min(max(vertex[tables.scopes[s] - low], 0), top)
        add_row(tables, t, row, 1.0, label)
    for j in range(d):  # Outside the box the label points back in, so no path leaves it far.
        if not 0 <= vertex[j] <= top:
            inwards = 1.0 + abs(label[low + j])
            label[low + j] += inwards * (min(max(vertex[j], 0), top) - vertex[j])


@kernel
def _exchange(d: int, label: Floats, work: Pivots) -> int:
    """Bring a label into the face by the ratio test. Return the row that it takes, or −1."""
    inverse, column, slot = work.inverse, work.column, -1
    for r in range(d + 1):
        value = inverse[r, d]
        for j in range(d):
            value += inverse[r, j] * label[j]
        column[r] = value
        if value > 1e-12 and (slot < 0 or inverse[r, d] * column[slot] < inverse[slot, d] * value):
            slot = r
    if slot >= 0:
        for j in range(d + 1):
            inverse[slot, j] /= column[slot]
        for r in range(d + 1):
            for j in range(d + 1 if r != slot else 0):
                inverse[r, j] -= column[r] * inverse[slot, j]
    return slot


@kernel
def _reflect(d: int, k: int, work: Pivots) -> int:
    """Replace vertex k by the one beyond the opposite face. Return the place of the new one."""
    y, slots = work.vertices, work.slots
    if 0 < k < d + 1:
        for j in range(d + 1):
            y[k, j] = y[k - 1, j] + y[k + 1, j] - y[k, j]
        return k
    way, end = (1, d + 1) if k == 0 else (-1, 0)
    for j in range(d + 1):
        step = y[k + way, j] - y[k, j]
        for v in range(k, end, way):
            y[v, j] = y[v + way, j]
        y[end, j] += step
    for v in range(k, end, way):
        slots[v] = slots[v + way]
    return end
