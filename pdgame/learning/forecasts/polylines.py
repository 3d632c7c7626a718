"""Curves as rows of points, of which the first two columns are the plane that they are drawn in."""

from pdgame.compiled import inlined_kernel, kernel
from pdgame.core.arrays import Floats


@inlined_kernel
def set_between(target: Floats, one: Floats, other: Floats, share: float, width: int) -> None:
    for k in range(width):
        target[k] = one[k] + share * (other[k] - one[k])


@inlined_kernel
def nearest_share(one: Floats, other: Floats, x: float, y: float) -> tuple[float, float]:
    """How far along a segment it is nearest to (x, y), and the squared distance there."""
    across, up = other[0] - one[0], other[1] - one[1]
    length = across * across + up * up
    share = ((x - one[0]) * across + (y - one[1]) * up) / length if length > 0 else 0.0
    share = min(max(share, 0.0), 1.0)
    return share, (one[0] + share * across - x) ** 2 + (one[1] + share * up - y) ** 2


@kernel
def shorten(points: Floats, tolerance: float, out: Floats) -> int:
    """Write a curve with the same ends that stays within twice the tolerance of this one.

    It has no loops, and no two of its parts come within the tolerance of each other at a corner,
    which bounds its length whatever the length of the original. Return its number of points.
    """
    kept, k, count = 0, 0, len(points)
    while True:
        out[kept, 0], out[kept, 1] = points[k, 0], points[k, 1]
        kept += 1
        if k == count - 1:
            return _cut_loops(out, kept, tolerance)
        end = k + 1
        while end + 1 < count and _is_straight(points, k, end + 1, tolerance):
            end += 1
        k = end


@inlined_kernel
def _is_straight(points: Floats, start: int, end: int, tolerance: float) -> bool:
    for k in range(end - 1, start, -1):
        if nearest_share(points[start], points[end], points[k, 0], points[k, 1])[1] > tolerance**2:
            return False
    return True


@kernel
def _cut_loops(points: Floats, count: int, tolerance: float) -> int:
    kept, k = 1, 1  # The current segment runs from the last point kept to point k.
    while k < count:
        x, y = points[kept - 1, 0], points[kept - 1, 1]
        across, up = points[k, 0] - x, points[k, 1] - y
        for later in range(count - 2, k, -1):
            to_x, to_y = points[later, 0] - x, points[later, 1] - y
            if (to_x - across) ** 2 + (to_y - up) ** 2 <= tolerance**2:
                k = later
                break
            own_x, own_y = points[later + 1, 0] - x - to_x, points[later + 1, 1] - y - to_y
            turn = across * own_y - up * own_x
            share = (to_x * own_y - to_y * own_x) / turn if turn else -1.0
            if 0 < share < 1:
                meet_x, meet_y = x + share * across, y + share * up
                if nearest_share(points[later], points[later + 1], meet_x, meet_y)[1] < 1e-20:
                    points[later, 0], points[later, 1], k = meet_x, meet_y, later
                    break
        points[kept, 0], points[kept, 1] = points[k, 0], points[k, 1]
        kept, k = kept + 1, k + 1
    return kept
