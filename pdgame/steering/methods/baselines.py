"""The two baselines for a population that settles after each decision. They need no step."""

import math

import numpy as np

from pdgame.steering.methods.projected_gradient import ReducedObjective, SteadyState
from pdgame.steering.options import FEWER_ROUNDS
from pdgame.steering.result import Iterate, Trajectory


def vanilla(reduced: ReducedObjective, here: SteadyState, rounds: int) -> Trajectory:
    """Follow ∇ᵤΦ, with a stride that halves whenever the direction turns back."""
    feasible, iterates = reduced.feasible, [Iterate(0, here.decision[:1].copy(), here.value)]
    widths = feasible.widths(len(here.decision))
    stride, last = 0.1, np.zeros(len(widths))
    for number in range(1, rounds + 1):
        reduced.deadline.check(f"in round {number:,}", number / rounds, FEWER_ROUNDS)
        pull = reduced.model.direct_gradient(here.state, here.decision) * widths
        if not 0 < (steepest := np.abs(pull).max()) < math.inf:
            break
        target = feasible.project(here.decision + stride * widths * pull / steepest, widths**2)
        move = (target - here.decision) / widths
        if np.abs(move).max() < 1e-9 or (there := reduced.tried(target)) is None:
            break
        stride *= 0.5 if move @ last < 0 else 1.0
        here, last = there, move
        iterates.append(Iterate(number, here.decision[:1].copy(), here.value))
    return Trajectory(here.decision, iterates[-1].round, iterates, value=here.value)


def derivative_free(
    reduced: ReducedObjective,
    here: SteadyState,
    rounds: int,
    probe: float | None,
    rng: np.random.Generator,
) -> Trajectory:
    """Step along random probes, by the change in J over the typical size of such changes."""
    feasible, decision = reduced.feasible, here.decision
    widths = feasible.widths(len(decision))
    reach = probe / float(widths.mean()) if probe else 0.02
    iterates, last, typical = [Iterate(0, decision[:1].copy(), here.value)], here.value, 0.0
    for number in range(1, rounds + 1):
        reduced.deadline.check(f"in round {number:,}", number / rounds, FEWER_ROUNDS)
        direction = feasible.direction(len(decision), rng)[0] * widths
        if probed := reduced.tried(feasible.project(decision + reach * direction, widths**2)):
            change, last = probed.value - last, probed.value
            typical += (change**2 - typical) / min(number, 50)
            stride = 2 * reach * (1 - number / rounds) * change / (math.sqrt(typical) or 1.0)
            decision = feasible.project(decision + stride * direction, widths**2)
            iterates.append(Iterate(number, decision[:1].copy(), probed.value))
    return Trajectory(decision, rounds, iterates)
