"""Tracks: curves on which a node's coordinate runs from 0 to M, and its children are at rest.

A point of a track is (own coordinate, field of the node's earlier tables, children...).
"""

import math
from typing import NamedTuple

from pdgame.compiled import borrow, inlined_kernel, kernel, kernel_methods
from pdgame.core.arrays import Floats, Ints
from pdgame.learning.forecasts.contours import follow
from pdgame.learning.forecasts.polylines import set_between

EARLIER = 1  # The column that is no coordinate.


@kernel
def join(track: Floats, width: int, message: Floats, out: Floats, written: Ints) -> int:
    """Add a child to a track, from its curve of (parent, own). Return the length, or 0 if too long.

    Both curves may turn back, so this is the problem of two climbers who must keep level.
    """
    written[0] = 0
    follow(borrow(_Climbers(track, width, message, out, written)), -1, 0, -1, -1)
    return int(written[0]) if written[0] < len(out) else 0


@kernel_methods
class _Climbers(NamedTuple):
    """Point a of the track against point b of the message."""

    track: Floats
    width: int
    message: Floats
    out: Floats
    written: Ints

    def height(self, a: int, b: int) -> float:
        if b < 0 or (a == len(self.track) and b < len(self.message)):
            return -1.0
        if a < 0 or b == len(self.message):
            return 1.0
        return float(self.message[b, 0] - self.track[a, 0])

    def cross(self, a: int, b: int, c: int, d: int, share: float) -> bool:
        track, message, point = self.track, self.message, self.out[self.written[0]]
        set_between(point, track[inside(a, track)], track[inside(c, track)], share, self.width)
        low, high = message[inside(b, message), 1], message[inside(d, message), 1]
        point[self.width] = low + share * (high - low)
        self.written[0] += 1
        return min(a, c) < len(track) and self.written[0] < len(self.out)


@inlined_kernel
def inside(k: int, curve: Floats) -> int:
    """The nearest number of a point of the curve."""
    return min(max(k, 0), len(curve) - 1)


@kernel
def subdivide(track: Floats, width: int, top: int, out: Floats, levels: Floats, cell: Ints) -> int:
    """Cut a track wherever it enters another simplex, so that a field is linear between points.

    Each point gets `levels`: 0, and then its fractional parts in order. Where the track enters
    another cell, the point is repeated with its levels in that one. Return the length, or 0.
    """
    for j in range(width):
        cell[j] = min(int(track[0, j]), top - 1)
    _add_point(track[0], track[0], 0.0, width, out[0], levels[0], cell)
    count = 1
    for k in range(len(track) - 1):
        one, other, done = track[k], track[k + 1], 0.0
        while done < 1:
            if count + width + 2 > len(out):
                return 0
            until = _next_cut(one, other, width, done)
            for j in range(width):
                corner = min(int(one[j] + (done + until) / 2 * (other[j] - one[j])), top - 1)
                if j != EARLIER and corner != cell[j]:
                    cell[j] = corner
                    _add_point(one, other, done, width, out[count], levels[count], cell)
                    count += 1
            _add_point(one, other, until, width, out[count], levels[count], cell)
            count, done = count + 1, until
    return count


@inlined_kernel
def _next_cut(one: Floats, other: Floats, width: int, done: float) -> float:
    """Where next a coordinate, or the difference of two, is a whole number."""
    until = 1.0
    for j in range(width):
        if j != EARLIER:
            until = min(until, _next_whole(one[j], other[j], done))
            for i in range(j):
                if i != EARLIER:
                    until = min(until, _next_whole(one[j] - one[i], other[j] - other[i], done))
    return until


@inlined_kernel
def _next_whole(start: float, end: float, done: float) -> float:
    speed = abs(end - start)
    if speed < 1e-9:
        return 1.0
    place = (start if end > start else -start) + done * speed
    return done + (math.floor(place + 1e-9) + 1 - place) / speed


@kernel
def _add_point(
    one: Floats, other: Floats, share: float, width: int, point: Floats, levels: Floats, cell: Ints
) -> None:
    set_between(point, one, other, share, width)
    levels[0], count = 0.0, 1
    for j in range(width):
        if j != EARLIER:
            fraction, place = min(max(point[j] - cell[j], 0.0), 1.0), count
            while levels[place - 1] > fraction:
                levels[place] = levels[place - 1]
                place -= 1
            levels[place], count = fraction, count + 1
