"""The three methods with a fixed step, on a population that takes one step of its own a round."""

import math

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import ConvergenceError, InputError
from pdgame.steering.methods.projected_gradient import ReducedObjective
from pdgame.steering.methods.sensitivities import FittedSensitivity, RecursiveSensitivity
from pdgame.steering.models.model import EVERYONE, Model, Population
from pdgame.steering.options import FEWER_ROUNDS, SteeringOptions
from pdgame.steering.result import Iterate, Trajectory

DEFAULT_ROUNDS = 2000
_KEPT_ITERATES = 50
_STILL = 1e-14


def steer_online(
    reduced: ReducedObjective,
    method: str,
    options: SteeringOptions,
    start: Floats,
    rng: np.random.Generator,
) -> Trajectory:
    """Apply a decision, let everyone move, observe a batch, and take a projected step."""
    model, deadline = reduced.model, reduced.deadline
    feasible, size, rounds = model.feasible, len(start), options.rounds or DEFAULT_ROUNDS
    step, widths = options.step_of(method), feasible.widths(size)
    assert step is not None
    probe = options.probe or 0.02 * float(widths.mean())
    carried = _carried(model, options) if method == "composite" else None
    decision, state, last_value = start, model.first_state(), None
    kept = set(np.geomspace(1, rounds, _KEPT_ITERATES).round().astype(int).tolist())
    iterates, late = [Iterate(0, start)], np.zeros(size)
    for number in range(1, rounds + 1):
        deadline.check(f"in round {number:,}", number / rounds, FEWER_ROUNDS)
        applied = decision
        if options.is_probing(method):
            direction, free = feasible.direction(size, rng)
            applied = feasible.project(decision + probe * direction)
        before, state = state, model.advance(state, applied)
        seen, who = model.sample(state, options.batch, rng) if options.batch else (state, EVERYONE)
        if method == "derivative-free":
            value = model.value(seen, applied)
            change = 0.0 if last_value is None else value - last_value
            gradient, last_value = free / probe * change * direction, value
        elif method == "vanilla":
            gradient = model.direct_gradient(seen, applied)
        elif carried:
            carried.record(before, applied, state)
            gradient = carried.gradient(seen, applied, who)
        else:
            gradient = model.gradient(seen, applied, who)
        target = decision + step * gradient
        if not math.isfinite(target @ target):
            raise ConvergenceError(
                f"the {method} step is not finite in round {number:,}. Use a smaller step, or "
                "keep the decision to where the objective has a slope."
            )
        earlier, decision = decision, feasible.project(target)
        if number > rounds // 2:
            late += decision / (rounds - rounds // 2)
        if (
            not options.is_noisy(method)
            and (np.abs(decision - earlier) <= _STILL * widths).all()
            and np.abs(state - before).max() <= _STILL * np.abs(state).max()
            and number > 2
        ):
            return Trajectory(decision, number, [*iterates, Iterate(number, decision)], state)
        if number in kept:
            iterates.append(Iterate(number, decision))
    return Trajectory(decision, rounds, iterates, state, late if options.is_noisy(method) else None)


def _carried(
    model: Model, options: SteeringOptions
) -> RecursiveSensitivity | FittedSensitivity | None:
    if options.sensitivity == "adjoint":
        return None
    if not isinstance(model, Population):
        raise InputError(
            "the sensitivity of a game comes from the adjoint. Leave that setting out."
        )
    return (
        RecursiveSensitivity(model)
        if options.sensitivity == "recursion"
        else FittedSensitivity(model)
    )
