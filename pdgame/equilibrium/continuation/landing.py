"""Answers within a step: at the values of β that were asked for, and at the Nash limit.

They are interpolated and then polished, or else reached by a detour of shorter steps on a copy of
the path. So asking for one never moves the steps, or changes another.
"""

import math
from typing import Any

from pdgame.compiled import borrow, kernel
from pdgame.compiled.linear import fill, set_scaled
from pdgame.core.arrays import Floats
from pdgame.equilibrium.continuation.corrector import correct
from pdgame.equilibrium.continuation.soft_modes import NEUTRAL
from pdgame.equilibrium.continuation.state import (
    ARRIVED,
    AT_LIMIT,
    CARRIED,
    LOST,
    PATH_FIELDS,
    RUNNING,
    Path,
    Step,
    path_in,
)
from pdgame.equilibrium.continuation.step import is_lost, move_on, try_step
from pdgame.equilibrium.continuation.system import System

_DETOUR_STEPS = 400


@kernel
def collect_answers(
    system: System, states: Any, rows: Floats, path: Path, step: Step, targets: Floats,
    answers: Floats,
) -> int:  # fmt: skip
    """Land on the limit and the targets within a step. Return RUNNING, AT_LIMIT or LOST."""
    state, status, highest = states[0], RUNNING, _highest(path, step.length)
    while status == RUNNING and math.log1p(state["checkpoint"]) <= highest:
        tau = math.log1p(state["checkpoint"])
        is_ahead = _is_rising(path, step.length) and tau > path.point[-1]
        if is_ahead and system.nears_limit(path.trial):
            if _first_arrival(system, states, rows, path, step, tau, answers[-1]) != ARRIVED:
                status, highest = LOST, tau
            elif system.is_limit(answers[-1]):
                status, highest = AT_LIMIT, tau
        state["checkpoint"] *= 10 if status == RUNNING else 1
    while state["landed"] < len(targets) and math.log1p(targets[state["landed"]]) <= highest:
        tau = math.log1p(targets[state["landed"]])
        outcome = _first_arrival(system, states, rows, path, step, tau, answers[state["landed"]])
        if outcome != ARRIVED:
            return LOST if outcome == LOST or status != RUNNING else RUNNING
        state["landed"] += 1
    if status == AT_LIMIT:
        set_scaled(answers[state["landed"]], 1.0, answers[-1])
        state["landed"] += 1
    return status


@kernel
def _first_arrival(
    system: System, states: Any, rows: Floats, path: Path, step: Step, tau: float, x: Floats
) -> int:
    """Set x to the first arrival at τ within a step. Return ARRIVED, LOST, or RUNNING if there is
    none. Near a fold, only shorter steps can tell.
    """
    if _land(system, states[0], path, step, tau, x):
        return ARRIVED
    states[1] = states[0]
    for k in range(CARRIED):
        set_scaled(rows[PATH_FIELDS + k], 1.0, rows[k])
    state, detour = states[1], borrow(path_in(rows[PATH_FIELDS:]))
    state["step"], state["rejected"], travelled = 0.5 * step.length, 1, 0.0
    for _ in range(_DETOUR_STEPS):
        if travelled > 1.25 * step.length and path.trial[-1] < tau:
            return RUNNING
        if is_lost(state, detour):
            break
        short = try_step(system, state, detour)
        if short.accepted and _highest(detour, short.length) < tau:
            move_on(state, detour, short)
            travelled += short.length
        elif short.accepted and _land(system, state, detour, short, tau, x):
            return ARRIVED
        elif short.accepted:
            state["step"], state["rejected"] = 0.5 * min(short.length, state["step"]), 1
            state["leap_failed"] = 1 if short.leap else state["leap_failed"]
    return LOST


@kernel
def _land(system: System, state: Any, path: Path, step: Step, tau: float, x: Floats) -> bool:
    """Whether the point at τ, interpolated into x and polished, lies on this step."""
    if not _interpolate_at(path, step.length, tau, x):
        return False
    eigenvalue = state["trial_eigenvalue"]
    moved, sign = correct(system, state, path, x, 1e-7, 0.0)
    system.weigh(path.trial, path.weights)
    state["trial_eigenvalue"], x[-1] = eigenvalue, tau
    on_path = step.leap or state["eigenvalue"] < NEUTRAL or sign * state["orientation"] >= 0
    return bool(on_path and moved <= 0.1 * step.length + 1e-6)


@kernel
def _interpolate_at(path: Path, length: float, tau: float, x: Floats) -> bool:
    """Set x near the point at τ within this step, and the border to hold τ there.

    Refuse near a fold, where only shorter steps can tell which is the first arrival.
    """
    if not _is_rising(path, length):
        return False
    low, high = 0.0, 1.0
    for _ in range(12):
        middle = 0.5 * (low + high)
        if interpolate(path, -1, length, middle) < tau:
            low = middle
        else:
            high = middle
    below, above = interpolate(path, -1, length, low), interpolate(path, -1, length, high)
    share = low + (high - low) * (tau - below) / (above - below) if above > below else low
    for k in range(len(x)):
        x[k] = interpolate(path, k, length, share)
    x[-1] = tau
    fill(path.border, 0.0)
    path.border[-1] = 1.0
    return True


@kernel
def interpolate(path: Path, k: int, length: float, share: float) -> float:
    """Unknown k at a share of the way along the step, on the cubic that matches both ends."""
    rise = path.trial[k] - path.point[k]
    early, late = length * path.tangent[k] - rise, rise - length * path.trial_tangent[k]
    return float(path.point[k] + share * (rise + (1 - share) * (early + share * (late - early))))


@kernel
def _highest(path: Path, length: float) -> float:
    """The largest τ that a step may reach."""
    if _is_rising(path, length):
        return float(path.trial[-1])
    slope = max(abs(path.tangent[-1]), abs(path.trial_tangent[-1]))
    return float(max(path.point[-1], path.trial[-1]) + 0.5 * length * slope)


@kernel
def _is_rising(path: Path, length: float) -> bool:
    """Whether τ rises all along the step."""
    slope, end_slope = length * path.tangent[-1], length * path.trial_tangent[-1]
    rise = path.trial[-1] - path.point[-1]
    return bool(slope > 0 and end_slope > 0 and slope + end_slope <= 3 * rise)
