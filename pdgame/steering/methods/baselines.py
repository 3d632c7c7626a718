"""The two baselines for a population that settles after each decision. They need no step."""

import math

import numpy as np

from pdgame.steering.methods.projected_gradient import Landscape, Point
from pdgame.steering.result import Mark, Walk


def vanilla(land: Landscape, here: Point, rounds: int) -> Walk:
    """Follow ∇ᵤΦ, with a stride that halves whenever the direction turns back."""
    feasible, marks = land.feasible, [Mark(0, here.decision[:1].copy(), here.value)]
    widths = feasible.widths(len(here.decision))
    stride, last = 0.1, np.zeros(len(widths))
    for number in range(1, rounds + 1):
        land.clock.tick(number, number / rounds)
        pull = land.model.direct_gradient(here.state, here.decision) * widths
        if not 0 < (steepest := np.abs(pull).max()) < math.inf:
            break
        target = feasible.project(here.decision + stride * widths * pull / steepest, widths**2)
        move = (target - here.decision) / widths
        if np.abs(move).max() < 1e-9 or (there := land.tried(target)) is None:
            break
        stride *= 0.5 if move @ last < 0 else 1.0
        here, last = there, move
        marks.append(Mark(number, here.decision[:1].copy(), here.value))
    return Walk(here.decision, marks[-1].round, marks, value=here.value)


def derivative_free(
    land: Landscape, here: Point, rounds: int, probe: float | None, rng: np.random.Generator
) -> Walk:
    """Step along random probes, by the change in J over the typical size of such changes."""
    feasible, decision = land.feasible, here.decision
    widths = feasible.widths(len(decision))
    reach = probe / float(widths.mean()) if probe else 0.02
    marks, last, typical = [Mark(0, decision[:1].copy(), here.value)], here.value, 0.0
    for number in range(1, rounds + 1):
        land.clock.tick(number, number / rounds)
        direction = feasible.direction(len(decision), rng)[0] * widths
        if probed := land.tried(feasible.project(decision + reach * direction, widths**2)):
            change, last = probed.value - last, probed.value
            typical += (change**2 - typical) / min(number, 50)
            stride = 2 * reach * (1 - number / rounds) * change / (math.sqrt(typical) or 1.0)
            decision = feasible.project(decision + stride * direction, widths**2)
            marks.append(Mark(number, decision[:1].copy(), probed.value))
    return Walk(decision, rounds, marks)
