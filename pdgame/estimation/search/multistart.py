"""The best θ over the branches allowed: scans along β, and between them climbs in all of θ."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import ConvergenceError, InputError
from pdgame.equilibrium.stability import is_stable
from pdgame.estimation.predictors.branch_segments import Atlas
from pdgame.estimation.predictors.empirical import response_arc
from pdgame.estimation.predictors.logit import Model, Point
from pdgame.estimation.result import Curve
from pdgame.estimation.search.fisher_scoring import bounds, climb, reach
from pdgame.estimation.search.scan import Peak, Scan

_ROUNDS = 4
_SAME = 1e-7  # Scores within this share of their unit belong to one peak.


class Summit(NamedTuple):
    """The best point, and the scan through it, in which all βs keep their proportions."""

    point: Point
    scan: Scan
    peak: Peak

    @property
    def curves(self) -> list[Curve]:
        return list(self.scan.curves())


def search(model: Model, atlas: Atlas, *, others: bool, hint: Floats | None = None) -> Summit:
    """`others` admits the branches besides the principal one. `hint` is one more θ to try."""
    if len(model.names) == 1:
        return _scan(model, atlas, model.origin, others)
    first = _scan(model, atlas, model.origin if hint is None else hint, others)

    def admits(point: Point) -> bool:
        atlas.time_left()
        return _is_admitted(model, point, atlas.branch if others else "principal")

    starts = [first.point, *filter(admits, _starts(model))]
    for _ in range(_ROUNDS):
        point = _highest(model, starts, atlas)
        summit, slack = _scan(model, atlas, point.theta, others), _SAME * model.score.unit
        if summit.point.score < point.score - slack:  # The climb left the branches allowed.
            ends = (climb(model, start, admits=admits) for start in starts)
            point = max(ends, key=lambda end: end.score)
            summit = _scan(model, atlas, point.theta, others)
        if abs(summit.point.score - point.score) <= slack:
            return summit._replace(point=point)
        starts = [summit.point]
    return summit


def _highest(model: Model, starts: list[Point], atlas: Atlas) -> Point:
    """The best climb. One that does not settle is an error only if none does."""
    ends = []
    for start in starts:
        atlas.time_left()
        try:
            ends.append(climb(model, start))
        except ConvergenceError as error:
            failure = error
    if not ends:
        raise failure
    floor = max(end.score for end in ends) - 1e-4 * _SAME * model.score.unit
    return next(end for end in ends if end.score >= floor)


def _scan(model: Model, atlas: Atlas, theta: Floats, others: bool) -> Summit:
    count, games, parts = model.beta_count, model.games(theta), model.choices.parts
    shares = theta.copy()
    shares[:count] = theta[:count] / theta[:count].max() if theta[:count].any() else 1.0
    if (shares[:count] < 1).any():
        games = [game.scaled(model.betas(shares, game).tolist()) for game in games]
    arcs = [
        [response_arc(game, model.observed[part])] if model.is_empirical else atlas.arcs(game)
        for game, part in zip(games, parts, strict=True)
    ]
    scan = Scan(arcs, parts, model.score)
    peak = scan.best(others=others)
    atlas.time_left()
    theta = np.concatenate([peak.beta * shares[:count], theta[count:]])
    return Summit(Point(np.minimum(theta, bounds(model)[1]), peak.y, peak.score), scan, peak)


def _starts(model: Model) -> list[Point]:
    """Points at a moderate β, and at the empirical estimate, which needs no equilibrium."""
    theta = model.origin.copy()
    theta[: model.beta_count] *= 3
    starts = [model.point(theta, None)]
    if not model.is_empirical and model.score.totals.all():
        with suppress(ConvergenceError, InputError):
            empirical = replace(model, is_empirical=True)
            guess = climb(empirical, empirical.point(theta, None), gain=1e-8)
            starts += filter(None, [reach(model, guess.theta, guess)])
            starts.append(model.point(guess.theta, None))
    return starts


def _is_admitted(model: Model, point: Point, branch: str) -> bool:
    if model.is_empirical or branch == "all":
        return True
    q, solved = np.exp(point.y), np.exp(model.point(point.theta, None).y)
    return all(
        np.abs(q[part] - solved[part]).max() < 1e-6
        or (branch == "stable" and is_stable(game, q[part], model.betas(point.theta, game)))
        for game, part in zip(model.games(point.theta), model.choices.parts, strict=True)
    )
