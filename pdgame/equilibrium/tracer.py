"""Follow a curve of solutions from β = 0, by arclength, through folds and bifurcations.

The tracer knows nothing about games. It sees a `System` of equations F(x) = 0, whose unknowns x
end with τ = log(1 + β). This one source runs compiled with a compiled system, and interpreted
with a system written in Python. All its state is in arrays, so `follow` can stop after any number
of steps and go on later, in either mode.

A step predicts along the tangent, and corrects by Newton's method across it. Answers are
interpolated within a step and then polished, or else reached by a detour of shorter steps on a
copy of the path. So asking for one never moves the steps, or changes another.

A *neutral* mode is an eigenvalue of the Jacobian that stays near 0 along a stretch of the path, as
where a bump of play could slide along a row of actions at almost no cost. Rounding would push the
path along it, so a push that rounding explains is left out.
"""

import math
from typing import Any, NamedTuple, Protocol

import numpy as np

from pdgame.arrays import Floats
from pdgame.compiled import borrow, kernel
from pdgame.linear import add_scaled, dot, fill, set_scaled, weighted_dot

RUNNING, ARRIVED, AT_LIMIT, LOST = range(4)
FOLD, BIFURCATION = range(2)

_FIRST_STEP = 0.3183  # Not round, so that steps do not land on the bifurcations of textbook games.
_FIRST_CHECKPOINT = 100.0  # Uniform play can be Nash from the start, with bifurcations to come.
_TAIL_TAU = 9.0  # Beyond it the path mostly runs straight,
_TAIL_STEP = 2.5  # so steps may be this long.
_LAST_TAU = 120.0
_SLACK = 0.03
_MOST_STALLS = 200
_AIMED_CORRECTION = 0.08
_LARGEST_CORRECTION = 0.25
_AIMED_TURN = 0.4  # Radians between one tangent and the next.
_LARGEST_TURN = 0.6
_EXACT = 1e-13  # A misfit that needs no Newton step, which at a bifurcation would be singular.
_NOISE = 1e-14  # Along a mode, in the equations, for each unit of 1 + β.
_DETOUR_STEPS = 400
_SOFT = 30.0  # The softness from which the least eigenvalue is measured,
_NEUTRAL_TAU = 12.0  # short of the tail, where the modes of any degenerate game soften.
_ISOLATED = 1e-4  # An eigenvalue so small that two inverse iterations give its mode.
_NEUTRAL = 1e-7  # One whose sign cannot be told.

STATE = np.dtype(
    [
        ("fineness", "f8"),  # Input: steps are this fraction of their usual length.
        ("resolution", "f8"),  # Input: branches that pass closer than this are taken to cross.
        ("slack", "f8"),  # Input: the last correction, as a share of the step. 0 for the usual.
        ("checkpoint", "f8"),  # The next β at which to test for the Nash limit.
        ("step", "f8"),
        ("orientation", "f8"),  # The sign of the bordered determinant.
        ("softness", "f8"),  # How much the Jacobian's inverse can magnify an error; at least 1.
        ("eigenvalue", "f8"),  # The size of the least one at the point, or 1 if it is not small,
        ("trial_eigenvalue", "f8"),  # and in the last matrix factored.
        ("furthest", "f8"),  # The largest τ so far.
        ("rejected", "i8"),  # Whether the last step tried was rejected.
        ("leapt", "i8"),  # Whether a leap has failed at this obstacle.
        ("stalls", "i8"),  # Corrections that rounding has cut short.
        ("landed", "i8"),  # Rows of `answers` filled.
        ("events", "i8"),  # Rows of `events` filled.
        ("steps", "i8"),
        ("rejections", "i8"),
        ("iterations", "i8"),
        ("factorisations", "i8"),
    ],
    align=True,
)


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


class Path(NamedTuple):
    """The tracer's vectors. The first six carry its position from one step to the next."""

    point: Floats
    tangent: Floats
    bend: Floats  # The rate at which the tangent turns.
    probe: Floats  # A right-hand side that excites the Jacobian's softest mode,
    echo: Floats  # and its solution at `point`.
    stir: Floats  # A fixed vector with no pattern.
    trial: Floats
    trial_tangent: Floats
    trial_probe: Floats
    trial_echo: Floats
    weights: Floats
    border: Floats
    right: Floats
    change: Floats
    mode: Floats  # Of the least eigenvalue, where that is measured.


class Step(NamedTuple):
    """A step that has been tried, from a path's point to its trial."""

    accepted: bool
    length: float
    leap: bool
    correction: float
    turn: float
    crossed: bool  # Whether the Jacobian was singular on the way.
    orientation: float


_CARRIED, _FIELDS = 6, len(Path._fields)
PATH_ROWS = 2 * _FIELDS  # For the path, and for a detour.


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
    state, path = states[0], borrow(_path_in(rows))
    if state["step"] == 0:
        path.border[-1] += 0.0 if dot(path.border, path.border) else 1.0
        state["softness"] = state["eigenvalue"] = 1.0
        state["orientation"] = _correct(system, state, path, path.point, 1e-7, 1.0)[1]
        _start(system, state, path, targets, answers)
    state["events"] = 0
    for _ in range(steps):
        if state["landed"] == len(answers):
            return ARRIVED
        if state["events"] + 2 > len(events):
            break
        if _is_lost(state, path):
            return LOST
        step = _try_step(system, state, path)
        if step.accepted:
            landed = state["landed"]
            status = _collect_answers(system, states, rows, path, step, targets, answers)
            _record_events(state, path, step, landed, answers, events)
            _move_on(state, path, step)
            if status != RUNNING:
                return status
    return ARRIVED if state["landed"] == len(answers) else RUNNING


@kernel
def _path_in(rows: Floats) -> Path:
    return Path(
        rows[0], rows[1], rows[2], rows[3], rows[4], rows[5], rows[6], rows[7],
        rows[8], rows[9], rows[10], rows[11], rows[12], rows[13], rows[14],
    )  # fmt: skip


@kernel
def _is_lost(state: Any, path: Path) -> bool:
    worn = state["step"] < 1e-13 or state["stalls"] > _MOST_STALLS
    return bool(worn or not 0 <= path.point[-1] < _LAST_TAU)


@kernel
def _try_step(system: System, state: Any, path: Path) -> Step:
    """Predict, correct and judge. After a rejection the next try is shorter."""
    length, leap = _predict(system, state, path)
    slack = (state["slack"] or _SLACK) * min(length, state["fineness"])
    correction, orientation = _correct(system, state, path, path.trial, slack, length)
    accepted, turn, crossed = correction < np.inf, 0.0, False
    if accepted:
        if max(state["eigenvalue"], state["trial_eigenvalue"]) < _NEUTRAL:
            orientation = state["orientation"]
        accepted, turn, crossed = _judge(system, state, path, orientation, leap)
    if not accepted:
        state["rejections"] += 1
        state["rejected"] = 1
        state["leapt"] = 1 if leap else state["leapt"]
        state["step"] = state["step"] if leap else 0.5 * length
    return Step(accepted, length, leap, correction, turn, crossed, orientation)


@kernel
def _collect_answers(
    system: System, states: Any, rows: Floats, path: Path, step: Step, targets: Floats,
    answers: Floats,
) -> int:  # fmt: skip
    """Land on the limit and the targets within a step. Return RUNNING, AT_LIMIT or LOST."""
    state, status, highest = states[0], RUNNING, _highest(path, step.length)
    while status == RUNNING and math.log1p(state["checkpoint"]) <= highest:
        tau = math.log1p(state["checkpoint"])
        is_ahead = _is_rising(path, step.length) and tau > path.point[-1]
        if is_ahead and system.nears_limit(path.trial):
            if _reach(system, states, rows, path, step, tau, answers[-1]) != ARRIVED:
                status, highest = LOST, tau
            elif system.is_limit(answers[-1]):
                status, highest = AT_LIMIT, tau
        state["checkpoint"] *= 10 if status == RUNNING else 1
    while state["landed"] < len(targets) and math.log1p(targets[state["landed"]]) <= highest:
        tau = math.log1p(targets[state["landed"]])
        outcome = _reach(system, states, rows, path, step, tau, answers[state["landed"]])
        if outcome != ARRIVED:
            return LOST if outcome == LOST or status != RUNNING else RUNNING
        state["landed"] += 1
    if status == AT_LIMIT:
        set_scaled(answers[state["landed"]], 1.0, answers[-1])
        state["landed"] += 1
    return status


@kernel
def _reach(
    system: System, states: Any, rows: Floats, path: Path, step: Step, tau: float, x: Floats
) -> int:
    """Set x to the first arrival at τ within a step. Return ARRIVED, LOST, or RUNNING if there is
    none. Near a fold, only shorter steps can tell.
    """
    if _land(system, states[0], path, step, tau, x):
        return ARRIVED
    states[1] = states[0]
    for k in range(_CARRIED):
        set_scaled(rows[_FIELDS + k], 1.0, rows[k])
    state, detour = states[1], borrow(_path_in(rows[_FIELDS:]))
    state["step"], state["rejected"], travelled = 0.5 * step.length, 1, 0.0
    for _ in range(_DETOUR_STEPS):
        if travelled > 1.25 * step.length and path.trial[-1] < tau:
            return RUNNING
        if _is_lost(state, detour):
            break
        short = _try_step(system, state, detour)
        if short.accepted and _highest(detour, short.length) < tau:
            _move_on(state, detour, short)
            travelled += short.length
        elif short.accepted and _land(system, state, detour, short, tau, x):
            return ARRIVED
        elif short.accepted:
            state["step"], state["rejected"] = 0.5 * min(short.length, state["step"]), 1
            state["leapt"] = 1 if short.leap else state["leapt"]
    return LOST


@kernel
def _land(system: System, state: Any, path: Path, step: Step, tau: float, x: Floats) -> bool:
    """Whether the point at τ, interpolated into x and polished, lies on this step."""
    if not _aim_at(path, step.length, tau, x):
        return False
    eigenvalue = state["trial_eigenvalue"]
    moved, sign = _correct(system, state, path, x, 1e-7, 0.0)
    system.weigh(path.trial, path.weights)
    state["trial_eigenvalue"], x[-1] = eigenvalue, tau
    on_path = step.leap or state["eigenvalue"] < _NEUTRAL or sign * state["orientation"] >= 0
    return bool(on_path and moved <= 0.1 * step.length + 1e-6)


@kernel
def _start(system: System, state: Any, path: Path, targets: Floats, answers: Floats) -> None:
    path.point[-1] = path.point[-1] if path.point[-1] > 1e-15 else 0.0
    for k in range(len(path.stir)):
        path.stir[k] = ((k + 1) * (k + 8) * 40503 % 1021 / 1021 - 0.5) / math.sqrt(len(path.stir))
    _find_tangent(system, state, path, path.tangent)
    _renew_probe(system, path, path.tangent, path.probe, path.echo)
    state["step"] = _FIRST_STEP * state["fineness"]
    state["checkpoint"] = _FIRST_CHECKPOINT if len(answers) > len(targets) else np.inf
    if len(targets) and targets[0] == 0:
        set_scaled(answers[0], 1.0, path.point)
        state["landed"] = 1


@kernel
def _predict(system: System, state: Any, path: Path) -> tuple[float, bool]:
    """Set the trial point and the border. Return the step's length, and whether it is a leap."""
    # An obstacle that outlasts halving down to the resolution is a real crossing: leap over it.
    leap = state["step"] < state["resolution"] and not state["leapt"]
    length = 8 * state["resolution"] if leap else state["step"]
    length = min(length, system.reach(path.point, path.tangent))
    system.weigh(path.point, path.weights)
    set_scaled(path.border, path.weights, path.tangent)
    set_scaled(path.trial, 0.0 if leap else 0.5 * length**2, path.bend)
    add_scaled(path.trial, length, path.tangent)
    add_scaled(path.trial, 1.0, path.point)
    return length, leap


@kernel
def _judge(
    system: System, state: Any, path: Path, orientation: float, leap: bool
) -> tuple[bool, float, bool]:
    """Whether the corrected trial continues the path, how far it turned, and whether the
    Jacobian was singular in between. That is a jump to another branch, except in a leap.
    """
    _find_tangent(system, state, path, path.trial_tangent)
    turn = _angle(path.tangent, path.trial_tangent, path.weights)
    growth = _probe_growth(system, path)
    is_neutral = state["eigenvalue"] < _NEUTRAL  # The probe's response then means nothing.
    crossed = orientation != state["orientation"] or (growth < 0 and not is_neutral)
    slope, end_slope = path.tangent[-1], path.trial_tangent[-1]
    hides_folds = slope * end_slope > 0 and slope * (path.trial[-1] - path.point[-1]) < 0
    # A point much nearer to a singularity than the last one would have a poor tangent.
    # Among several soft modes, as in a clique of a network, one could also cross unseen.
    is_long = state["step"] > 1000 * state["resolution"]
    most_growth = 2.0 if is_long and state["trial_eigenvalue"] < _SLACK else 10.0
    smooth = not hides_folds and (is_neutral or (not crossed and growth < most_growth))
    if growth > 1.05 or leap or is_neutral or state["steps"] % 3 == 0:
        _renew_probe(system, path, path.trial_tangent, path.trial_probe, path.trial_echo)
    else:  # No mode is softening.
        set_scaled(path.trial_probe, 1.0, path.probe)
    return turn < _LARGEST_TURN and (leap or smooth), turn, crossed


@kernel
def _correct(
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
        if not -0.5 < x[-1] < 2 * _LAST_TAU:
            break
        misfit, rounding = system.residual(x, path.right)
        state["iterations"] += 1
        if length == 0 and misfit <= _EXACT:
            return first, orientation
        is_soft = state["eigenvalue"] < 10 * _ISOLATED  # Its mode must then be exact.
        orientation = system.factor(x, path.border, 0.0 if is_soft else slack / state["softness"])
        state["factorisations"] += 1
        path.right[-1] = 0.0
        system.solve(path.right, path.change)
        _find_least_mode(system, state, path, x)
        _hold_neutral(state, path, _NOISE * math.exp(x[-1]), path.change)
        add_scaled(x, -1.0, path.change)
        system.weigh(x, path.weights)
        size = math.sqrt(weighted_dot(path.change, path.change, path.weights))
        if not size <= largest:
            state["stalls"] += 1 if rounding and length else 0
            return (first if rounding and size < 1e-3 else np.inf), orientation
        if iteration == 0:
            first = size
        # The Jacobian was taken `size` away from the curve, and its eigenvalues are off by as much.
        if size <= min(tolerance, max(_SLACK * state["trial_eigenvalue"], 0.01 * _NEUTRAL)):
            return first, orientation
        largest = 0.5 * size
    return np.inf, orientation


@kernel
def _find_least_mode(system: System, state: Any, path: Path, x: Floats) -> None:
    """Where the last matrix factored may be nearly singular, measure its least eigenvalue."""
    state["trial_eigenvalue"] = 1.0
    if (state["softness"] > _SOFT or state["eigenvalue"] < _ISOLATED) and x[-1] < _NEUTRAL_TAU:
        system.weigh(x, path.weights)
        set_scaled(path.mode, 1.0, path.stir)
        for _ in range(2):
            set_scaled(path.right, 1.0, path.mode)
            path.right[-1] = 0.0
            system.solve(path.right, path.mode)
            shrinkage = 1 / np.sqrt(weighted_dot(path.mode, path.mode, path.weights))
            set_scaled(path.mode, shrinkage, path.mode)
            state["trial_eigenvalue"] = shrinkage if shrinkage < 1 else 1.0


@kernel
def _hold_neutral(state: Any, path: Path, noise: float, solution: Floats) -> None:
    """Take from a solution its part along the least mode, if this much noise could cause that."""
    if state["trial_eigenvalue"] < _ISOLATED:
        along = weighted_dot(solution, path.mode, path.weights)
        if abs(along) * state["trial_eigenvalue"] < noise:
            add_scaled(solution, -along, path.mode)


@kernel
def _find_tangent(system: System, state: Any, path: Path, out: Floats) -> None:
    fill(path.right, 0.0)
    path.right[-1] = 1.0
    system.solve(path.right, out)
    # A misfit that the corrector leaves changes with β as fast as the eigenvalue does.
    _hold_neutral(state, path, 100 * _NOISE * math.exp(path.point[-1]), out)
    set_scaled(out, 1 / np.sqrt(weighted_dot(out, out, path.weights)), out)


@kernel
def _angle(old: Floats, new: Floats, weights: Floats) -> float:
    """The chord between the directions of two vectors, of which the new has unit length."""
    cosine = weighted_dot(old, new, weights) / np.sqrt(weighted_dot(old, old, weights))
    return float(np.sqrt(abs(2 - 2 * cosine)))


@kernel
def _probe_growth(system: System, path: Path) -> float:
    """By what factor the response to the probe has grown over the step; negative if it flipped.

    Two eigenvalues that cross zero in one step leave the determinant's sign alone, as in a nearly
    symmetric game with three actions. Either of them flips this response.
    """
    system.solve(path.probe, path.trial_echo)
    _remove_tangent(path.trial_echo, path.trial_tangent, path.weights)
    old = weighted_dot(path.echo, path.echo, path.weights)
    new = weighted_dot(path.trial_echo, path.trial_echo, path.weights)
    if old == 0:
        return 1.0
    growth = float(np.sqrt(new / old))
    return -growth if weighted_dot(path.echo, path.trial_echo, path.weights) < 0 else growth


@kernel
def _renew_probe(system: System, path: Path, tangent: Floats, probe: Floats, echo: Floats) -> None:
    """One round of inverse iteration from `echo`, with some of every other mode stirred in."""
    scale = 1 / np.sqrt(weighted_dot(echo, echo, path.weights) + 1e-300)
    set_scaled(probe, scale, echo)
    add_scaled(probe, 1.0, path.stir)
    set_scaled(probe, probe, path.weights)
    probe[-1] = 0.0
    system.solve(probe, echo)
    _remove_tangent(echo, tangent, path.weights)


@kernel
def _remove_tangent(x: Floats, tangent: Floats, weights: Floats) -> None:
    add_scaled(x, -weighted_dot(x, tangent, weights), tangent)


@kernel
def _is_rising(path: Path, length: float) -> bool:
    """Whether τ rises all along the step."""
    slope, end_slope = length * path.tangent[-1], length * path.trial_tangent[-1]
    rise = path.trial[-1] - path.point[-1]
    return bool(slope > 0 and end_slope > 0 and slope + end_slope <= 3 * rise)


@kernel
def _highest(path: Path, length: float) -> float:
    """The largest τ that a step may reach."""
    if _is_rising(path, length):
        return float(path.trial[-1])
    slope = max(abs(path.tangent[-1]), abs(path.trial_tangent[-1]))
    return float(max(path.point[-1], path.trial[-1]) + 0.5 * length * slope)


@kernel
def _aim_at(path: Path, length: float, tau: float, x: Floats) -> bool:
    """Set x near the point at τ within this step, and the border to hold τ there.

    Refuse near a fold, where only shorter steps can tell which is the first arrival.
    """
    if not _is_rising(path, length):
        return False
    low, high = 0.0, 1.0
    for _ in range(12):
        middle = 0.5 * (low + high)
        if _interpolate(path, -1, length, middle) < tau:
            low = middle
        else:
            high = middle
    below, above = _interpolate(path, -1, length, low), _interpolate(path, -1, length, high)
    share = low + (high - low) * (tau - below) / (above - below) if above > below else low
    for k in range(len(x)):
        x[k] = _interpolate(path, k, length, share)
    x[-1] = tau
    fill(path.border, 0.0)
    path.border[-1] = 1.0
    return True


@kernel
def _interpolate(path: Path, k: int, length: float, share: float) -> float:
    """Unknown k at a share of the way along the step, on the cubic that matches both ends."""
    rise = path.trial[k] - path.point[k]
    early, late = length * path.tangent[k] - rise, rise - length * path.trial_tangent[k]
    return float(path.point[k] + share * (rise + (1 - share) * (early + share * (late - early))))


@kernel
def _record_events(
    state: Any, path: Path, step: Step, landed: int, answers: Floats, events: Floats
) -> None:
    slope, end_slope, length = path.tangent[-1], path.trial_tangent[-1], step.length
    for kind in (FOLD, BIFURCATION):
        if kind == FOLD and slope * end_slope < 0:
            tau = path.point[-1]
            for k in range(1, 33):
                there = _interpolate(path, -1, length, k / 32)
                tau = there if slope * (there - tau) > 0 else tau
        elif kind == BIFURCATION and step.crossed:
            tau = _interpolate(path, -1, length, 1 / 16)
        else:
            continue
        row = events[state["events"]]
        row[0], row[1], row[2] = kind, math.expm1(tau), landed
        for k in range(landed, state["landed"]):
            is_earlier = slope > 0 if kind == FOLD else answers[k, -1] < tau - length / 8
            row[2] += 1 if is_earlier else 0
        state["events"] += 1


@kernel
def _move_on(state: Any, path: Path, step: Step) -> None:
    """Make the trial the current point, and choose the length of the next step."""
    length, leap = step.length, step.leap
    along = weighted_dot(path.tangent, path.trial_tangent, path.weights)
    rate = 0.0 if leap else 1 / (length * along)
    set_scaled(path.bend, rate, path.trial_tangent)
    add_scaled(path.bend, -rate / along, path.tangent)
    for old, new in (
        (path.point, path.trial), (path.tangent, path.trial_tangent),
        (path.probe, path.trial_probe), (path.echo, path.trial_echo),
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
    state["leapt"] = state["leapt"] if length < state["resolution"] else 0
    state["rejected"], state["orientation"] = 0, step.orientation
    state["eigenvalue"] = state["trial_eigenvalue"]
    state["softness"] = 1 + weighted_dot(path.echo, path.echo, path.weights)
    state["furthest"] = max(state["furthest"], path.point[-1])
    state["steps"] += 1
    while _FIRST_CHECKPOINT < state["checkpoint"] < np.inf:  # A path that fell meets them again.
        if math.log1p(state["checkpoint"] / 10) <= path.point[-1] + 1:
            break
        state["checkpoint"] /= 10
