"""The best θ for players with a model of their own, among the equilibria that `solve` gives.

Their branches are not traced. A sweep up a ladder of βs finds where to climb from.
"""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import ConvergenceError, InputError
from pdgame.core.messages import quoted
from pdgame.equilibrium.result import Equilibrium
from pdgame.equilibrium.solve import sweep
from pdgame.estimation.predictors.branch_segments import Atlas
from pdgame.estimation.predictors.logit import Model, Point
from pdgame.estimation.result import Curve
from pdgame.estimation.score import RULED_OUT, floored
from pdgame.estimation.search.fisher_scoring import climb
from pdgame.estimation.search.scan import TIE

_ROUNDS = 4
_RUNGS = np.append(0.0, np.geomspace(0.03, 3000, 21))  # In multiples of a moderate β.
_NEARBY = np.exp(np.outer([-1, 1], np.geomspace(0.004, 0.6, 12))).ravel()  # Of the estimate.
_FACTORS = (0.1, 0.3, 3, 10)  # Of a parameter, tried where there is no β to sweep.


class Ascent(NamedTuple):
    """The best point, and the log-likelihood against β through it, if there is a β."""

    point: Point
    curves: list[Curve]


def ascend(model: Model, atlas: Atlas, hint: Floats | None = None) -> Ascent:
    """`hint` is the θ to begin from."""
    theta = model.origin if hint is None else hint
    if not model.beta_count:
        return Ascent(_climb(model, atlas, _best(model, _spread(model, atlas, theta))), [])
    rungs = model.choices.beta_unit * _RUNGS
    ladder = _ladder(model, atlas, theta, rungs)
    # At either end of the ladder the parameters have no effect, and so would not move.
    start = _best(model, ladder[1:12] if model.parameters and len(ladder) > 1 else ladder)
    for _ in range(_ROUNDS):
        point = _climb(model, atlas, start)
        top = point.theta[: model.beta_count].max()
        ladder = _ladder(model, atlas, point.theta, np.union1d(rungs, top * _NEARBY))
        start = _best(model, ladder)
        if start.score <= point.score + TIE * model.score.unit:
            break
    else:
        point = start
    betas = np.array([rung.theta[: model.beta_count].max() for rung in ladder])
    heights = np.array([model.score.log_likelihood(rung.y) for rung in ladder])
    return Ascent(point, [Curve(betas, heights, True)])


def _best(model: Model, points: list[Point]) -> Point:
    """The first of those that tie."""
    floor = max(point.score for point in points) - 1e-4 * TIE * model.score.unit
    best = next(point for point in points if point.score >= floor)
    if best.score > RULED_OUT / 2:
        return best
    names = [
        f"{quoted(action)} by {quoted(player)} in {own.name}"
        for own in model.choices.treatments
        for player, actions in zip(own.game.players, own.game.actions, strict=True)
        for action in actions
    ]
    raise InputError(
        "at every value tried, the model gives probability 0 to a choice that was observed, such "
        f"as {names[np.argmin(model.score.counts * best.y)]}, so the likelihood is 0. Start "
        "elsewhere with --set, or use --method least-squares."
    )


def _climb(model: Model, atlas: Atlas, start: Point) -> Point:
    """If the quick climb leaves the equilibria of `solve`, another checks every step."""

    def admits(point: Point) -> bool:
        atlas.time_left()
        with suppress(ConvergenceError):
            solved = model.point(point.theta, None)
            return bool(np.abs(np.exp(point.y) - np.exp(solved.y)).max() < 1e-6)
        return False

    def is_in_time(_: Point) -> bool:
        atlas.time_left()
        return True

    end = climb(model, start, admits=is_in_time)
    return end if admits(end) else climb(model, start, admits=admits)


def _ladder(model: Model, atlas: Atlas, theta: Floats, rungs: Floats) -> list[Point]:
    """The points that can be solved, with the largest β at each rung and the rest in proportion."""
    betas, rest = np.split(theta, [model.beta_count])
    shares = betas / betas.max() if betas.any() else np.ones(len(betas))
    thetas = [np.append(rung * shares, rest) for rung in rungs]
    columns: list[list[Equilibrium | None]] = []
    for game in model.games(theta):
        asked = [beta for own in thetas if (beta := model.asked(own, game)) is not None]
        left = atlas.time_left()
        if not asked:
            columns.append([model.solved(theta, game)] * len(thetas))
            continue
        try:
            columns.append([*sweep(game, asked, time_limit=left)])
        except ConvergenceError as error:
            if not any(error.answers):
                raise
            columns.append([own if isinstance(own, Equilibrium) else None for own in error.answers])
    atlas.time_left()
    points = []
    for own, *results in zip(thetas, *columns, strict=False):
        if all(results):
            y = floored(np.concatenate([result.log_profile.flat for result in results]))
            points.append(Point(own, y, model.score(y)))
    return points


def _spread(model: Model, atlas: Atlas, theta: Floats) -> list[Point]:
    """The point at θ, and those with one parameter much smaller or larger."""
    points = [model.point(theta, None)]
    for axis in np.eye(len(theta), dtype=bool):
        for factor in _FACTORS:
            atlas.time_left()
            with suppress(ConvergenceError, InputError):
                points.append(model.point(np.where(axis, factor * theta, theta), None))
    return points
