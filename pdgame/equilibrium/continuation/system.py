"""The equations that the tracer follows, as it sees them."""

from typing import Protocol

from pdgame.core.arrays import Floats


class System(Protocol):
    """Equations to trace. Every vector has one entry for each unknown, τ last."""

    def residual(self, x: Floats, out: Floats) -> tuple[float, bool]:
        """Set `out` to F(x). Return its size, and whether rounding could explain it.

        May move x in ways that leave its meaning unchanged, such as normalising it.
        """

    def factor(self, x: Floats, border: Floats, slack: float) -> float:
        """Prepare to solve with the Jacobian at x, the last point given to `residual`, with
        `border` as its last row. Return the determinant's sign. The relative error may be `slack`.
        """

    def solve(self, right: Floats, out: Floats) -> None:
        """Solve with the last matrix factored."""

    def weigh(self, x: Floats, out: Floats) -> None:
        """Set the weights of the squared length of a step from x."""

    def reach(self, x: Floats, tangent: Floats) -> float:
        """The longest step along the tangent for which those weights still hold."""

    def nears_limit(self, x: Floats) -> bool:
        """A quick test that the Nash limit may lie at or before x."""

    def is_limit(self, x: Floats) -> bool:
        """Whether the exact solution x is the Nash limit."""
