"""Trace a whole branch from any point on it, and keep every node."""

import math
from typing import NamedTuple

import numpy as np

from pdgame.arrays import Floats
from pdgame.equilibrium.curve import Branch, Nodes
from pdgame.equilibrium.drivers import driver_for
from pdgame.equilibrium.principal import Care, new_task
from pdgame.equilibrium.result import Equilibrium
from pdgame.equilibrium.tracer import AT_LIMIT, BIFURCATION, FOLD, RUNNING, Path
from pdgame.equilibrium.watch import OutOfTimeError, Watch
from pdgame.game.game import Game
from pdgame.game.profile import Profile

_CARE = Care(fineness=0.5)
_MOST_STEPS = 3000
_LEAST_KEPT = 200  # Steps of a branch that is too long. Each costs the search its eigenvalues.
_FOLD_STEP = 0.05  # A fold is passed in a step this short, which places it to about 1e-6.
_POINT, _TANGENT, _WEIGHTS, _BORDER = map(
    Path._fields.index, ("point", "tangent", "weights", "border")
)


class _Half(NamedTuple):
    """A branch, one way from its start."""

    points: list[Floats]
    tangents: list[Floats]
    lengths: list[float]
    crossed: list[float]
    end: Equilibrium | None
    is_closed: bool


def walk(
    game: Game, span: float, start: Floats, heading: Floats, watch: Watch, kept: float = math.inf
) -> Branch | None:
    """The branch through the point `start`, or None if the tracer cannot leave it.

    A point is log q and then τ. The branch crosses the plane at `start` whose normal is `heading`.
    Where it is too long to follow, its first steps are kept, and all that stay below β = `kept`.
    """
    principal = bool(start[-1] == 0)
    last = math.log1p(kept * span)
    ahead = _half(game, start, heading, watch, last)
    back = _Half([], [], [], [], None, False)
    if not (principal or ahead.is_closed):
        back = _half(game, start, -heading, watch, last)
    if not ahead.lengths and not back.lengths:
        return None
    nodes = Nodes(
        np.array(back.points[:0:-1] + ahead.points),
        np.array([-tangent for tangent in back.tangents[:0:-1]] + ahead.tangents),
        np.array(back.lengths[::-1] + ahead.lengths),
    )
    middle = len(back.lengths)
    crossed = [middle - at for at in back.crossed] + [middle + at for at in ahead.crossed]
    ends = [(half.end, at) for half, at in ((back, 0), (ahead, len(nodes.lengths))) if half.end]
    limits, positions = tuple(end for end, _ in ends), tuple(float(at) for _, at in ends)
    is_whole = ahead.is_closed or len(ends) == (1 if principal else 2)
    return Branch(game, principal, span, nodes, limits, positions, tuple(crossed), is_whole)


def keep_time(watch: Watch, beta: float) -> None:
    """Report the β that the search for branches is at, and end it if the time is up."""
    if not watch.tick(beta):
        raise OutOfTimeError("time ran out in the search for branches. Raise the time limit.")


def _half(game: Game, start: Floats, heading: Floats, watch: Watch, last_tau: float) -> _Half:
    task = new_task(game.terms, np.ones(len(game.players)), np.empty(0), True, _CARE)
    rows, driver = task.rows, driver_for(game.terms)
    rows[_POINT], rows[_BORDER] = start, heading
    status = driver.advance(task, 0)[0]
    half = _Half([rows[_POINT].copy()], [rows[_TANGENT].copy()], [], [], None, False)
    for _ in range(_MOST_STEPS):
        if status != RUNNING:
            break
        before = rows.copy(), task.state.copy()
        status, _, count, reached = driver.advance(task, 1)
        if FOLD in task.events[:count, 0] and before[1]["step"][0] > _FOLD_STEP:
            rows[:], task.state[:], status = *before, RUNNING
            task.state["step"] /= 4
        keep_time(watch, reached)
        if task.state["steps"][0] > len(half.lengths):
            if BIFURCATION in task.events[:count, 0]:
                half.crossed.append(len(half.lengths) + 1 / 16)
            chord = rows[_POINT] - half.points[-1]
            half.lengths.append(math.sqrt(chord**2 @ rows[_WEIGHTS]))
            half.points.append(rows[_POINT].copy())
            half.tangents.append(rows[_TANGENT].copy())
            if _closes(half, rows[_WEIGHTS]):
                return half._replace(is_closed=True)
    if status == RUNNING:
        below = [k for k, point in enumerate(half.points) if point[-1] <= last_tau]
        count = max([_LEAST_KEPT, *below])
        crossed = [at for at in half.crossed if at < count]
        points, tangents = half.points[: count + 1], half.tangents[: count + 1]
        return _Half(points, tangents, half.lengths[:count], crossed, None, False)
    beta, residual, passed = task.answers[0, -3:].tolist()
    if status != AT_LIMIT or not passed:
        return half
    profile = Profile(task.answers[0, :-3], game.terms.first)
    end = Equilibrium(game, beta, profile, residual, (), "other", True)
    return half._replace(end=end)


def _closes(half: _Half, weights: Floats) -> bool:
    """Whether the last step passed the start again. If so, make it end there."""
    home, step, length = (
        half.points[0] - half.points[-2],
        half.points[-1] - half.points[-2],
        half.lengths[-1],
    )
    share = float((home * step) @ weights / length**2)
    aligned = (half.tangents[0] * step) @ weights > 0.8 * length
    near = (home - share * step) ** 2 @ weights < (0.05 * length) ** 2
    if len(half.lengths) < 6 or not (0 < share <= 1 and aligned and near):
        return False
    if np.abs(home - share * step).max() > 0.2 * np.abs(step).max():
        return False  # Dead actions have almost no weight, but tell two places apart.
    half.points[-1], half.tangents[-1] = half.points[0], half.tangents[0]
    half.lengths[-1] = share * length
    return True
