"""Maximise J itself: projected gradients with the steps of Barzilai and Borwein, and a line search.

Each entry is measured in widths of its range and each gain against earlier ones, so the units of
payoffs and of decisions do not matter.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.deadline import Deadline
from pdgame.core.errors import ConvergenceError, OutOfTimeError
from pdgame.steering.feasible import Feasible
from pdgame.steering.models.model import Model
from pdgame.steering.options import FEWER_ROUNDS
from pdgame.steering.result import Iterate, Trajectory

DEFAULT_ROUNDS = 300
_SHORTEST = 1e-7  # In widths. A loss over so short a step is a jump, or rounding.
_RETREAT = 1e-5  # From a jump, so that the decision can be rounded without crossing it.


class SteadyState(NamedTuple):
    """A decision with its steady state."""

    decision: Floats
    value: float
    state: Floats


class ReducedObjective:
    """J(u) = Φ(h(u), u), and its gradient.

    The decision is `lift(point)`, and `lower` is the transpose of that.
    """

    def __init__(
        self,
        model: Model,
        deadline: Deadline,
        feasible: Feasible | None = None,
        lift: Callable[[Floats], Floats] = np.asarray,
        lower: Callable[[Floats], Floats] = np.asarray,
    ) -> None:
        self.model, self.deadline, self.feasible = model, deadline, feasible or model.feasible
        self.lift, self._lower = lift, lower

    def at(self, point: Floats) -> SteadyState:
        self.deadline.check("in a steady state")
        decision = self.lift(point)
        state = self.model.settle(decision, self.deadline)
        return SteadyState(point, self.model.value(state, decision), state)

    def tried(self, point: Floats) -> SteadyState | None:
        """As `at`, but a decision without a steady state is merely no candidate."""
        try:
            return self.at(point)
        except OutOfTimeError:
            raise
        except ConvergenceError:
            return None

    def gradient(self, point: SteadyState) -> Floats:
        gradient = self.model.gradient(point.state, self.lift(point.decision))
        if not np.isfinite(gradient).all():
            raise ConvergenceError(
                "the objective has no finite slope at a decision on the way. Narrow the range to "
                "where it has one."
            )
        return self._lower(gradient)


def gradient_ascent(
    reduced: ReducedObjective, here: SteadyState, rounds: int = DEFAULT_ROUNDS
) -> Trajectory:
    """Go uphill to a stationary point, to a jump of the steady state, or for so many rounds."""
    feasible, first = reduced.feasible, here.value
    widths = feasible.widths(len(here.decision))
    # Among thousands of entries some always lag, long after J has stopped changing.
    tolerance = 1e-10 if len(widths) <= 1000 else 1e-5
    gradient, length, scale = reduced.gradient(here), math.inf, 0.0
    iterates = [Iterate(0, here.decision[:1].copy(), here.value)]
    for number in range(1, rounds + 1):
        gain = feasible.best_gain(here.decision, gradient)
        scale = max(scale, gain, here.value - first)
        if gain <= tolerance * scale:
            break
        reduced.deadline.check(
            f"in round {number:,}",
            max(number / rounds, math.log(gain / scale, tolerance)),
            FEWER_ROUNDS,
        )
        steepest = float(np.abs(gradient * widths).max())
        length = min(length, (0.1 if number == 1 else 1e4) / steepest)
        target = feasible.project(here.decision + length * widths**2 * gradient, widths**2)
        move = target - here.decision
        there, is_jump = _search(reduced, here, move, float(gradient @ move), scale)
        if there is None:
            if is_jump:
                back = feasible.project(here.decision - _RETREAT * move / _reach(move, widths))
                safer = reduced.tried(back)
                here = safer if safer and here.value - safer.value < 1e-2 * scale else here
            return Trajectory(
                here.decision, number - 1, iterates, value=here.value, is_jump=is_jump
            )
        earlier, gradient = gradient, reduced.gradient(there)
        moved, here = there.decision - here.decision, there
        curvature = float(moved @ (earlier - gradient))
        length = float(np.sum((moved / widths) ** 2)) / curvature if curvature > 0 else 4 * length
        iterates.append(Iterate(number, here.decision[:1].copy(), here.value))
    return Trajectory(here.decision, iterates[-1].round, iterates, value=here.value)


def _search(
    reduced: ReducedObjective, here: SteadyState, move: Floats, slope: float, scale: float
) -> tuple[SteadyState | None, bool]:
    """A better point along the move, or else whether J falls off a step just ahead."""
    reach = _reach(move, reduced.feasible.widths(len(move)))
    noise, share = 1e-14 * (abs(here.value) + scale), 1.0
    while slope > 0 and reach > 1e-13:
        there = reduced.tried(here.decision + share * move)
        gained = there.value - here.value if there else -math.inf
        if gained >= 1e-4 * share * slope - noise:
            return there, False
        if share * reach < _SHORTEST:
            return None, gained < -1e-5 * scale - 100 * noise
        share *= max(0.5 * share * slope / (share * slope - gained), 0.25)
    return None, False


def _reach(move: Floats, widths: Floats) -> float:
    return float(np.abs(move / widths).max())
