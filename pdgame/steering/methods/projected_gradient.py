"""Climb J itself: projected gradients with the steps of Barzilai and Borwein, and a line search.

Each entry is measured in widths of its range and each gain against earlier ones, so the units of
payoffs and of decisions do not matter.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import ConvergenceError, OutOfTimeError
from pdgame.steering.clock import Clock
from pdgame.steering.feasible import Feasible
from pdgame.steering.models.model import Model
from pdgame.steering.result import Mark, Walk

DEFAULT_ROUNDS = 300
_SHORTEST = 1e-7  # In widths. A loss over so short a step is a jump, or rounding.
_RETREAT = 1e-5  # From a jump, so that the decision can be rounded without crossing it.


class Point(NamedTuple):
    """A decision with its steady state."""

    decision: Floats
    value: float
    state: Floats


class Landscape:
    """J and its gradient. The decision is `lift(point)`, and `lower` is the transpose of that."""

    def __init__(
        self,
        model: Model,
        clock: Clock,
        feasible: Feasible | None = None,
        lift: Callable[[Floats], Floats] = np.asarray,
        lower: Callable[[Floats], Floats] = np.asarray,
    ) -> None:
        self.model, self.clock, self.feasible = model, clock, feasible or model.feasible
        self.lift, self._lower = lift, lower

    def at(self, point: Floats) -> Point:
        self.clock.left()
        decision = self.lift(point)
        state = self.model.settle(decision, self.clock)
        return Point(point, self.model.value(state, decision), state)

    def tried(self, point: Floats) -> Point | None:
        """As `at`, but a decision without a steady state is merely no candidate."""
        try:
            return self.at(point)
        except OutOfTimeError:
            raise
        except ConvergenceError:
            return None

    def gradient(self, point: Point) -> Floats:
        gradient = self.model.gradient(point.state, self.lift(point.decision))
        if not np.isfinite(gradient).all():
            raise ConvergenceError(
                "the objective has no finite slope at a decision on the way. Narrow the range to "
                "where it has one."
            )
        return self._lower(gradient)


def climb(land: Landscape, here: Point, rounds: int = DEFAULT_ROUNDS) -> Walk:
    """Go uphill to a stationary point, to a jump of the steady state, or for so many rounds."""
    feasible, first = land.feasible, here.value
    widths = feasible.widths(len(here.decision))
    # Among thousands of entries some always lag, long after J has stopped changing.
    tolerance = 1e-10 if len(widths) <= 1000 else 1e-5
    gradient, length, scale = land.gradient(here), math.inf, 0.0
    marks = [Mark(0, here.decision[:1].copy(), here.value)]
    for number in range(1, rounds + 1):
        gain = feasible.best_gain(here.decision, gradient)
        scale = max(scale, gain, here.value - first)
        if gain <= tolerance * scale:
            break
        land.clock.tick(number, max(number / rounds, math.log(gain / scale, tolerance)))
        steepest = float(np.abs(gradient * widths).max())
        length = min(length, (0.1 if number == 1 else 1e4) / steepest)
        target = feasible.project(here.decision + length * widths**2 * gradient, widths**2)
        move = target - here.decision
        there, is_jump = _search(land, here, move, float(gradient @ move), scale)
        if there is None:
            if is_jump:
                back = feasible.project(here.decision - _RETREAT * move / _reach(move, widths))
                safer = land.tried(back)
                here = safer if safer and here.value - safer.value < 1e-2 * scale else here
            return Walk(here.decision, number - 1, marks, value=here.value, is_jump=is_jump)
        earlier, gradient = gradient, land.gradient(there)
        moved, here = there.decision - here.decision, there
        curvature = float(moved @ (earlier - gradient))
        length = float(np.sum((moved / widths) ** 2)) / curvature if curvature > 0 else 4 * length
        marks.append(Mark(number, here.decision[:1].copy(), here.value))
    return Walk(here.decision, marks[-1].round, marks, value=here.value)


def _search(
    land: Landscape, here: Point, move: Floats, slope: float, scale: float
) -> tuple[Point | None, bool]:
    """A better point along the move, or else whether J falls off a step just ahead."""
    reach = _reach(move, land.feasible.widths(len(move)))
    noise, share = 1e-14 * (abs(here.value) + scale), 1.0
    while slope > 0 and reach > 1e-13:
        there = land.tried(here.decision + share * move)
        gained = there.value - here.value if there else -math.inf
        if gained >= 1e-4 * share * slope - noise:
            return there, False
        if share * reach < _SHORTEST:
            return None, gained < -1e-5 * scale - 100 * noise
        share *= max(0.5 * share * slope / (share * slope - gained), 0.25)
    return None, False


def _reach(move: Floats, widths: Floats) -> float:
    return float(np.abs(move / widths).max())
