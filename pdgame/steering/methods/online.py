"""The three methods with a fixed step, on a population that takes one step of its own a round."""

import math

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import ConvergenceError, InputError
from pdgame.steering.clock import Clock
from pdgame.steering.methods.sensitivities import Estimate, Recursion
from pdgame.steering.models.model import EVERYONE, Model, Population
from pdgame.steering.options import Plan
from pdgame.steering.result import Mark, Walk

DEFAULT_ROUNDS = 2000
_MARKS = 50
_STILL = 1e-14


def steer_online(
    model: Model, method: str, plan: Plan, start: Floats, rng: np.random.Generator, clock: Clock
) -> Walk:
    """Apply a decision, let everyone move, observe a batch, and take a projected step."""
    feasible, size, rounds = model.feasible, len(start), plan.rounds or DEFAULT_ROUNDS
    step, widths = plan.step_of(method), feasible.widths(size)
    assert step is not None
    probe = plan.probe or 0.02 * float(widths.mean())
    carried = _carried(model, plan) if method == "composite" else None
    decision, state, last_value = start, model.first_state(), None
    marked = set(np.geomspace(1, rounds, _MARKS).round().astype(int).tolist())
    marks, late = [Mark(0, start)], np.zeros(size)
    for number in range(1, rounds + 1):
        clock.tick(number, number / rounds)
        applied = decision
        if plan.is_probing(method):
            direction, free = feasible.direction(size, rng)
            applied = feasible.project(decision + probe * direction)
        before, state = state, model.advance(state, applied)
        seen, who = model.sample(state, plan.batch, rng) if plan.batch else (state, EVERYONE)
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
            not plan.is_noisy(method)
            and (np.abs(decision - earlier) <= _STILL * widths).all()
            and np.abs(state - before).max() <= _STILL * np.abs(state).max()
            and number > 2
        ):
            return Walk(decision, number, [*marks, Mark(number, decision)], state)
        if number in marked:
            marks.append(Mark(number, decision))
    return Walk(decision, rounds, marks, state, late if plan.is_noisy(method) else None)


def _carried(model: Model, plan: Plan) -> Recursion | Estimate | None:
    if plan.sensitivity == "adjoint":
        return None
    if not isinstance(model, Population):
        raise InputError(
            "the sensitivity of a game comes from the adjoint. Leave that setting out."
        )
    return Recursion(model) if plan.sensitivity == "recursion" else Estimate(model)
