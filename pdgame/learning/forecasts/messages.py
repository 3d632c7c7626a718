"""A fixed point on a tree of single coordinates, by passing curves from the leaves to the root.

A node's *message* is a curve in the plane of its parent's coordinate and its own, from one end of
the parent's range to the other. At each point of it, the node and all below it can be at rest.

A node takes its tables in turn. It joins the messages of a table's children to its track, and adds
that table's field to the sum along the track. The last table looks at the parent as well. The field
on (track) × (parent's range) points inwards at both ends of the track, so a line on which it is
zero spans that range, and is the message. The root picks a zero on its track. Going back down, each
node reads its children's coordinates off the curves that it kept.

Every curve is shortened before it is used again, which bounds its length. So the cost is linear in
the number of nodes, and exponential only in the number of children that share one table.
"""

from typing import NamedTuple

import numpy as np

from pdgame.compiled import borrow, kernel, kernel_methods
from pdgame.core.arrays import Floats, Ints
from pdgame.learning.forecasts.contours import follow
from pdgame.learning.forecasts.polylines import nearest_share, set_between, shorten
from pdgame.learning.forecasts.tables import ErrorTables, add_field, pull
from pdgame.learning.forecasts.tracks import EARLIER, inside, join, subdivide

MOST_NEIGHBOURS = 6  # That one table looks at.
_MOST_POINTS = 100_000  # Of a curve.
_MEAN_POINTS = 100  # For each step of the grid. About a twentieth of that room is used.
_MOST_NUMBERS = 100_000_000  # In all the curves of a tree: 800 MB.


class Messages(NamedTuple):
    """The forest, and scratch. A node is a coordinate, and comes after its parent."""

    parents: Ints
    last_tables: Ints  # By node.
    child_start: Ints  # Table t looks at the children child_start[t]:child_stop[t].
    child_stop: Ints
    # Each table keeps a curve. Its points are (own, sum of fields) or for the last table
    # (parent, own), and then the rest of the track's point.
    curves: Floats
    curve_start: Ints
    curve_stop: Ints
    tracks: Floats  # Two, which take turns.
    levels: Floats
    cell: Ints
    message: Floats
    point: Floats
    trial: Floats
    field: Floats
    written: Ints


def new_messages(tables: ErrorTables, parents: Ints) -> Messages:
    """`parents` is −1 at a root, and outside the trees. One table's children are consecutive."""
    count, nodes = len(tables.block_sizes), np.arange(len(parents))
    lookers = np.repeat(np.arange(count), np.diff(tables.scope_start))
    is_child = parents[tables.scopes] == tables.block_start[lookers]
    children = np.bincount(lookers[is_child], minlength=count)
    child_stop = np.zeros(count, np.int64)
    np.maximum.at(child_stop, lookers[is_child], tables.scopes[is_child] + 1)
    width, linked = 3 + int(children.max(initial=0)), int(is_child.sum())
    most = _MOST_POINTS if linked else 4 * tables.resolution + 8
    room = min(most + 2 * linked * _MEAN_POINTS * tables.resolution, _MOST_NUMBERS // width)
    return Messages(
        parents, np.searchsorted(tables.block_start, nodes, side="right") - 1,
        child_stop - children, child_stop, np.empty((room, width)),
        np.zeros(count, np.int64), np.zeros(count, np.int64), np.empty((2, most, width)),
        np.empty((most, width)), np.empty(width, np.int64), np.empty((most, width)),
        np.empty(width), np.zeros(len(nodes)), np.empty(len(nodes)), np.zeros(1, np.int64),
    )  # fmt: skip


@kernel
def pass_messages(
    tables: ErrorTables, first: int, last: int, z: Floats, tolerance: float, work: Messages
) -> None:
    """Move z to a fixed point of the tree of tables first:last, unless a curve is too long."""
    root, stop, used = tables.block_start[first], tables.block_start[last], 0
    for node in range(stop - 1, root - 1, -1):
        earliest = work.last_tables[node - 1] + 1 if node > root else first
        for t in range(earliest, work.last_tables[node] + 1):
            length, side = _build_track(tables, t, t == earliest, tolerance, work)
            track, room = work.tracks[side, :length], work.curves[used:][: len(work.message)]
            if not 0 < length < len(room):
                return
            if t < work.last_tables[node]:
                _add_along(tables, t, track, room, work)
            elif node == root:
                _choose_at_root(tables, t, track, z, work)
            else:
                follow(borrow(_Field(tables, work, t, track, room)), -1, -1, 0, -1)
                length = work.written[0]
                if length == len(room):
                    return
            work.curve_start[t], work.curve_stop[t] = used, used + length
            used += length
    point = work.point
    for node in range(root, stop):
        earliest = work.last_tables[node - 1] + 1 if node > root else first
        for t in range(work.last_tables[node], earliest - 1, -1):
            if t < work.last_tables[node]:
                _read_off(t, z[node], point[2], work)
            elif node > root:
                _read_off(t, z[work.parents[node]], z[node], work)
            for child in range(work.child_start[t], work.child_stop[t]):
                z[child] = point[3 + child - work.child_start[t]]


@kernel
def _build_track(
    tables: ErrorTables, t: int, is_earliest: bool, tolerance: float, work: Messages
) -> tuple[int, int]:
    """Return the length of table t's track, 0 if too long, and which of `tracks` holds it."""
    tracks, length, side, width = work.tracks, 2, 0, 2
    if is_earliest:
        tracks[0, 0, 0], tracks[0, 1, 0] = 0.0, tables.resolution
        tracks[0, 0, EARLIER] = tracks[0, 1, EARLIER] = 0.0
    else:
        curve = work.curves[work.curve_start[t - 1] : work.curve_stop[t - 1]]
        length = shorten(curve, tolerance, tracks[0])
    for child in range(work.child_start[t], work.child_stop[t]):
        own = work.last_tables[child]
        curve = work.curves[work.curve_start[own] : work.curve_stop[own]]
        message = work.message[: shorten(curve, tolerance, work.message)]
        length = join(tracks[side, :length], width, message, tracks[1 - side], work.written)
        side, width = 1 - side, width + 1
        if not length:
            return 0, 0
    track, out = tracks[side, :length], tracks[1 - side]
    return subdivide(track, width, tables.resolution, out, work.levels, work.cell), 1 - side


@kernel
def _sum_at(tables: ErrorTables, t: int, point: Floats, work: Messages) -> float:
    """The fields up to table t's, at a point of its track. `trial` holds the parent already."""
    node = tables.block_start[t]
    work.trial[node], work.field[node] = point[0], point[EARLIER]
    for child in range(work.child_start[t], work.child_stop[t]):
        work.trial[child] = point[2 + child - work.child_start[t]]
    add_field(tables, t, work.trial, work.field)
    return float(work.field[node])


@kernel
def _add_along(tables: ErrorTables, t: int, track: Floats, out: Floats, work: Messages) -> None:
    for a in range(len(track)):
        out[a, 0], out[a, 1] = track[a, 0], _sum_at(tables, t, track[a], work)
        for j in range(1, 2 + work.child_stop[t] - work.child_start[t]):
            out[a, 1 + j] = track[a, j]


@kernel
def _level(t: int, a: int, b: int, work: Messages) -> float:
    """The b-th value of the parent at which the field bends, at point a of the track."""
    whole, rank = divmod(b, 2 + work.child_stop[t] - work.child_start[t])
    return float(whole + work.levels[a, rank])


@kernel_methods
class _Field(NamedTuple):
    """A node's field at point a of its last track and level b of its parent."""

    tables: ErrorTables
    work: Messages
    t: int
    track: Floats
    out: Floats

    def height(self, a: int, b: int) -> float:
        # The row below the first has one change of sign, so the walk finds a line that spans.
        if a < 0 or a == len(self.track) or b < 0:
            return 1.0 if a < 0 else -1.0
        tables, work, point = self.tables, self.work, self.track[a]
        node = tables.block_start[self.t]
        work.trial[work.parents[node]] = _level(self.t, a, b, work)
        return _sum_at(tables, self.t, point, work) + pull(tables, node, point[0])

    def cross(self, a: int, b: int, c: int, d: int, share: float) -> bool:
        work, t, track = self.work, self.t, self.track
        if min(b, d) < 0:
            work.written[0] = 0
            return True
        point, width = self.out[work.written[0]], 2 + work.child_stop[t] - work.child_start[t]
        low, high = _level(t, inside(a, track), b, work), _level(t, inside(c, track), d, work)
        point[0] = low + share * (high - low)
        set_between(point[1:], track[inside(a, track)], track[inside(c, track)], share, width)
        work.written[0] += 1
        return bool(min(b, d) < self.tables.resolution * width and work.written[0] < len(self.out))


@kernel
def _choose_at_root(tables: ErrorTables, t: int, track: Floats, z: Floats, work: Messages) -> None:
    """Take the zero on the track that is nearest to the last forecast, as `point`."""
    node, width = tables.block_start[t], 2 + work.child_stop[t] - work.child_start[t]
    best, before, least = work.point, 1.0, np.inf
    for a in range(len(track) + 1):
        one, other, value = track[inside(a - 1, track)], track[inside(a, track)], -1.0
        if a < len(track):
            value = _sum_at(tables, t, other, work) + pull(tables, node, other[0])
        if before >= 0 > value:
            share = before / (before - value)
            distance = abs(one[0] + share * (other[0] - one[0]) - z[node])
            if distance < least:
                least = distance
                set_between(best[1:], one, other, share, width)
        before = value
    z[node] = best[1]


@kernel
def _read_off(t: int, x: float, y: float, work: Messages) -> None:
    """Set `point` to that of table t's curve which is nearest to (x, y)."""
    curves, best, best_share, least = work.curves, 0, 0.0, np.inf
    for k in range(work.curve_start[t], work.curve_stop[t] - 1):
        share, distance = nearest_share(curves[k], curves[k + 1], x, y)
        if distance < least:
            best, best_share, least = k, share, distance
    width = 3 + work.child_stop[t] - work.child_start[t]
    set_between(work.point, curves[best], curves[best + 1], best_share, width)
