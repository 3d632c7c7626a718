"""Follow a curve of solutions from β = 0, by arclength, through folds and bifurcations.

The tracer knows nothing about games. It sees a `System` of equations F(x) = 0, whose unknowns x
end with τ = log(1 + β). This one source runs compiled with a compiled system, and interpreted
with a system written in Python.
"""

import math
from typing import Any

import numpy as np

from pdgame.compiled import borrow, kernel
from pdgame.compiled.linear import dot, set_scaled
from pdgame.core.arrays import Floats
from pdgame.equilibrium.continuation.corrector import correct, find_tangent
from pdgame.equilibrium.continuation.landing import collect_answers, interpolate
from pdgame.equilibrium.continuation.soft_modes import renew_probe
from pdgame.equilibrium.continuation.state import (
    ARRIVED,
    BIFURCATION,
    FIRST_CHECKPOINT,
    FOLD,
    LOST,
    RUNNING,
    Path,
    Step,
    path_in,
)
from pdgame.equilibrium.continuation.step import is_lost, move_on, try_step
from pdgame.equilibrium.continuation.system import System

_FIRST_STEP = 0.3183  # Not round, so that steps do not land on the bifurcations of textbook games.


@kernel
def follow(
    system: System, states: Any, rows: Floats, targets: Floats, answers: Floats, events: Floats,
    steps: int,
) -> int:  # fmt: skip
    """Try up to `steps` steps, and return RUNNING, ARRIVED, AT_LIMIT or LOST.

    `states` has a record of type STATE, zero at first but for its inputs, and a spare one. `rows`
    has PATH_ROWS rows, zero at first but for a solution in `point`, usually at β = 0, and in
    `border` the way to set out from it, if that is not towards higher β. The first arrival at each
    of the rising `targets` goes into `answers`. If that has a row more than there are targets, the
    path goes on to the Nash limit, which follows the targets reached before it. A row of `events`
    is a kind, a β, and the number of answers before it. The caller empties `events` between calls.
    """
    state, path = states[0], borrow(path_in(rows))
    if state["step"] == 0:
        path.border[-1] += 0.0 if dot(path.border, path.border) else 1.0
        state["softness"] = state["eigenvalue"] = 1.0
        state["orientation"] = correct(system, state, path, path.point, 1e-7, 1.0)[1]
        _start(system, state, path, targets, answers)
    state["events"] = 0
    for _ in range(steps):
        if state["landed"] == len(answers):
            return ARRIVED
        if state["events"] + 2 > len(events):
            break
        if is_lost(state, path):
            return LOST
        step = try_step(system, state, path)
        if step.accepted:
            landed = state["landed"]
            status = collect_answers(system, states, rows, path, step, targets, answers)
            _record_events(state, path, step, landed, answers, events)
            move_on(state, path, step)
            if status != RUNNING:
                return status
    return ARRIVED if state["landed"] == len(answers) else RUNNING


@kernel
def _start(system: System, state: Any, path: Path, targets: Floats, answers: Floats) -> None:
    path.point[-1] = path.point[-1] if path.point[-1] > 1e-15 else 0.0
    for k in range(len(path.scramble)):
        path.scramble[k] = ((k + 1) * (k + 8) * 40503 % 1021 / 1021 - 0.5) / math.sqrt(
            len(path.scramble)
        )
    find_tangent(system, state, path, path.tangent)
    renew_probe(system, path, path.tangent, path.probe, path.image)
    state["step"] = _FIRST_STEP * state["fineness"]
    state["checkpoint"] = FIRST_CHECKPOINT if len(answers) > len(targets) else np.inf
    if len(targets) and targets[0] == 0:
        set_scaled(answers[0], 1.0, path.point)
        state["landed"] = 1


@kernel
def _record_events(
    state: Any, path: Path, step: Step, landed: int, answers: Floats, events: Floats
) -> None:
    slope, end_slope, length = path.tangent[-1], path.trial_tangent[-1], step.length
    for kind in (FOLD, BIFURCATION):
        if kind == FOLD and slope * end_slope < 0:
            tau = path.point[-1]
            for k in range(1, 33):
                there = interpolate(path, -1, length, k / 32)
                tau = there if slope * (there - tau) > 0 else tau
        elif kind == BIFURCATION and step.crossed:
            tau = interpolate(path, -1, length, 1 / 16)
        else:
            continue
        row = events[state["events"]]
        row[0], row[1], row[2] = kind, math.expm1(tau), landed
        for k in range(landed, state["landed"]):
            is_earlier = slope > 0 if kind == FOLD else answers[k, -1] < tau - length / 8
            row[2] += 1 if is_earlier else 0
        state["events"] += 1
