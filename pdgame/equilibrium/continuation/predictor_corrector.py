"""One step: predict along the tangent, correct by Newton's method across it, and judge."""

import math
from typing import Any

import numpy as np

from pdgame.compiled import kernel
from pdgame.compiled.linear import add_scaled, fill, set_scaled, weighted_dot
from pdgame.core.arrays import Floats
from pdgame.equilibrium.continuation.soft_modes import (
    ISOLATED,
    NEUTRAL,
    find_least_mode,
    hold_neutral,
    probe_growth,
    renew_probe,
)
from pdgame.equilibrium.continuation.state import FIRST_CHECKPOINT, LAST_TAU, Path, Step
from pdgame.equilibrium.continuation.system import System

_TAIL_TAU = 9.0  # Beyond it the path mostly runs straight,
_TAIL_STEP = 2.5  # so steps may be this long.
_SLACK = 0.03
_MOST_STALLS = 200
_AIMED_CORRECTION = 0.08
_LARGEST_CORRECTION = 0.25
_AIMED_TURN = 0.4  # Radians between one tangent and the next.
_LARGEST_TURN = 0.6
_EXACT = 1e-13  # A misfit that needs no Newton step, which at a bifurcation would be singular.
_NOISE = 1e-14  # Along a mode, in the equations, for each unit of 1 + β.


@kernel
def try_step(system: System, state: Any, path: Path) -> Step:
    """Predict, correct and judge. After a rejection the next try is shorter."""
    length, leap = _predict(system, state, path)
    slack = (state["slack"] or _SLACK) * min(length, state["fineness"])
    correction, orientation = correct(system, state, path, path.trial, slack, length)
    accepted, turn, crossed = correction < np.inf, 0.0, False
    if accepted:
        if max(state["eigenvalue"], state["trial_eigenvalue"]) < NEUTRAL:
            orientation = state["orientation"]
        accepted, turn, crossed = _judge(system, state, path, orientation, leap)
    if not accepted:
        state["rejections"] += 1
        state["rejected"] = 1
        state["leap_failed"] = 1 if leap else state["leap_failed"]
        state["step"] = state["step"] if leap else 0.5 * length
    return Step(accepted, length, leap, correction, turn, crossed, orientation)


@kernel
def _predict(system: System, state: Any, path: Path) -> tuple[float, bool]:
    """Set the trial point and the border. Return the step's length, and whether it is a leap."""
    # An obstacle that outlasts halving down to the resolution is a real crossing: leap over it.
    leap = state["step"] < state["resolution"] and not state["leap_failed"]
    length = 8 * state["resolution"] if leap else state["step"]
    length = min(length, system.reach(path.point, path.tangent))
    system.weigh(path.point, path.weights)
    set_scaled(path.border, path.weights, path.tangent)
    set_scaled(path.trial, 0.0 if leap else 0.5 * length**2, path.bend)
    add_scaled(path.trial, length, path.tangent)
    add_scaled(path.trial, 1.0, path.point)
    return length, leap


@kernel
def correct(
    system: System, state: Any, path: Path, x: Floats, slack: float, length: float
) -> tuple[float, float]:
    """Move x onto the curve, across `path.border`, and leave its weights in `path.weights`.

    Return the size of the first correction (infinite on failure) and the determinant's sign.
    A `length` of 0 asks for an answer, not a step.
    """
    # A last correction d leaves an error near d², and so a residual near β d².
    tolerance = slack * math.exp(-0.5 * max(x[-1], 0.0))
    largest = min(_LARGEST_CORRECTION, 0.5 * length) if length else _LARGEST_CORRECTION
    first, orientation = 0.0, 0.0
    for iteration in range(12):
        if not -0.5 < x[-1] < 2 * LAST_TAU:
            break
        misfit, rounding = system.residual(x, path.right)
        state["iterations"] += 1
        if length == 0 and misfit <= _EXACT:
            return first, orientation
        is_soft = state["eigenvalue"] < 10 * ISOLATED  # Its mode must then be exact.
        orientation = system.factor(x, path.border, 0.0 if is_soft else slack / state["softness"])
        state["factorisations"] += 1
        path.right[-1] = 0.0
        system.solve(path.right, path.change)
        find_least_mode(system, state, path, x)
        hold_neutral(state, path, _NOISE * math.exp(x[-1]), path.change)
        add_scaled(x, -1.0, path.change)
        system.weigh(x, path.weights)
        size = math.sqrt(weighted_dot(path.change, path.change, path.weights))
        if not size <= largest:
            state["stalls"] += 1 if rounding and length else 0
            return (first if rounding and size < 1e-3 else np.inf), orientation
        if iteration == 0:
            first = size
        # The Jacobian was taken `size` away from the curve, and its eigenvalues are off by as much.
        if size <= min(tolerance, max(_SLACK * state["trial_eigenvalue"], 0.01 * NEUTRAL)):
            return first, orientation
        largest = 0.5 * size
    return np.inf, orientation


@kernel
def _judge(
    system: System, state: Any, path: Path, orientation: float, leap: bool
) -> tuple[bool, float, bool]:
    """Whether the corrected trial continues the path, how far it turned, and whether the
    Jacobian was singular in between. That is a jump to another branch, except in a leap.
    """
    find_tangent(system, state, path, path.trial_tangent)
    turn = _angle(path.tangent, path.trial_tangent, path.weights)
    growth = probe_growth(system, path)
    is_neutral = state["eigenvalue"] < NEUTRAL  # The probe's response then means nothing.
    crossed = orientation != state["orientation"] or (growth < 0 and not is_neutral)
    slope, end_slope = path.tangent[-1], path.trial_tangent[-1]
    hides_folds = slope * end_slope > 0 and slope * (path.trial[-1] - path.point[-1]) < 0
    # A point much nearer to a singularity than the last one would have a poor tangent.
    # Among several soft modes, as in a clique of a network, one could also cross unseen.
    is_long = state["step"] > 1000 * state["resolution"]
    most_growth = 2.0 if is_long and state["trial_eigenvalue"] < _SLACK else 10.0
    smooth = not hides_folds and (is_neutral or (not crossed and growth < most_growth))
    if growth > 1.05 or leap or is_neutral or state["steps"] % 3 == 0:
        renew_probe(system, path, path.trial_tangent, path.trial_probe, path.trial_image)
    else:  # No mode is softening.
        set_scaled(path.trial_probe, 1.0, path.probe)
    return turn < _LARGEST_TURN and (leap or smooth), turn, crossed


@kernel
def move_on(state: Any, path: Path, step: Step) -> None:
    """Make the trial the current point, and choose the length of the next step."""
    length, leap = step.length, step.leap
    along = weighted_dot(path.tangent, path.trial_tangent, path.weights)
    rate = 0.0 if leap else 1 / (length * along)
    set_scaled(path.bend, rate, path.trial_tangent)
    add_scaled(path.bend, -rate / along, path.tangent)
    for old, new in (
        (path.point, path.trial), (path.tangent, path.trial_tangent),
        (path.probe, path.trial_probe), (path.image, path.trial_image),
    ):  # fmt: skip
        set_scaled(old, 1.0, new)
    fineness = state["fineness"]
    growth = min(
        math.sqrt(_AIMED_CORRECTION * fineness**2 / (step.correction + 1e-30)),
        _AIMED_TURN * fineness / (step.turn + 1e-30),
        1.0 if state["rejected"] and not leap else 3.0,
    )
    planned = state["step"] if growth >= 1 else 0.0  # Longer, if the system's reach cut it short.
    longest = fineness * (_TAIL_STEP if path.point[-1] > _TAIL_TAU else 1.0)
    state["step"] = min(max(length * max(growth, 0.5), planned), longest)
    state["leap_failed"] = state["leap_failed"] if length < state["resolution"] else 0
    state["rejected"], state["orientation"] = 0, step.orientation
    state["eigenvalue"] = state["trial_eigenvalue"]
    state["softness"] = 1 + weighted_dot(path.image, path.image, path.weights)
    state["furthest"] = max(state["furthest"], path.point[-1])
    state["steps"] += 1
    while FIRST_CHECKPOINT < state["checkpoint"] < np.inf:  # A path that fell meets them again.
        if math.log1p(state["checkpoint"] / 10) <= path.point[-1] + 1:
            break
        state["checkpoint"] /= 10


@kernel
def is_lost(state: Any, path: Path) -> bool:
    worn = state["step"] < 1e-13 or state["stalls"] > _MOST_STALLS
    return bool(worn or not 0 <= path.point[-1] < LAST_TAU)


@kernel
def find_tangent(system: System, state: Any, path: Path, out: Floats) -> None:
    fill(path.right, 0.0)
    path.right[-1] = 1.0
    system.solve(path.right, out)
    # A misfit that the corrector leaves changes with β as fast as the eigenvalue does.
    hold_neutral(state, path, 100 * _NOISE * math.exp(path.point[-1]), out)
    set_scaled(out, 1 / np.sqrt(weighted_dot(out, out, path.weights)), out)


@kernel
def _angle(old: Floats, new: Floats, weights: Floats) -> float:
    """The chord between the directions of two vectors, of which the new has unit length."""
    cosine = weighted_dot(old, new, weights) / np.sqrt(weighted_dot(old, old, weights))
    return float(np.sqrt(abs(2 - 2 * cosine)))
