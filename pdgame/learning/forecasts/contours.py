"""Follow the line where a function on a grid changes sign.

The walk reads only signs, each of which belongs to one grid point, so no tie or rounding error can
make it lose the line.
"""

from typing import Protocol

from pdgame.compiled import kernel


class GridFunction(Protocol):
    """A function on the points (a, b) of a grid."""

    def height(self, a: int, b: int) -> float: ...

    def cross(self, a: int, b: int, c: int, d: int, share: float) -> bool:
        """Note a zero, so far from (a, b) towards (c, d). Return whether to go on."""


@kernel
def follow(function: GridFunction, a: int, b: int, c: int, d: int) -> None:
    """Walk with (a, b), where the function is at least 0, on the left, and (c, d) on the right."""
    left, right = function.height(a, b), function.height(c, d)
    while function.cross(a, b, c, d, left / (left - right)):
        along, up = b - d, c - a
        ahead, beside = function.height(a + along, b + up), function.height(c + along, d + up)
        # In a saddle, the more level diagonal is kept whole: its ends may be one point, repeated.
        if ahead < 0 and (beside < 0 or abs(ahead - right) < abs(beside - left)):
            c, d, right = a + along, b + up, ahead
        elif beside < 0:
            a, b, left, c, d, right = a + along, b + up, ahead, c + along, d + up, beside
        else:
            a, b, left = c + along, d + up, beside
