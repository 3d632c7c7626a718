"""Choose the method for a game, so that the user need not."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from pdgame.arrays import Floats, Ints
from pdgame.equilibrium.brouwer import Brouwer, relax
from pdgame.equilibrium.drivers import MOST_DENSE_ACTIONS
from pdgame.equilibrium.principal import trace
from pdgame.equilibrium.rationality import best_response_gap
from pdgame.equilibrium.response import check
from pdgame.equilibrium.result import Event
from pdgame.equilibrium.run import Point, Run, Stop
from pdgame.equilibrium.watch import Watch
from pdgame.game.profile import Profile
from pdgame.game.terms import Terms

MOST_TRACED_ACTIONS = 2000  # In a graphical game. A larger one is annealed at once.
_EARLY_WORK = 400_000_000  # Steps times payoffs: a few seconds.
_EARLY_STARTS = 16
_JUMP_RATIO = 100.0


def find(terms: Terms, shares: Floats, betas: Floats, to_limit: bool, watch: Watch) -> Run:
    """The equilibria at the rising `betas`, and with `to_limit` the Nash limit."""
    if terms.is_graphical:
        return _graphical(terms, shares, betas, to_limit, watch)
    if not to_limit or terms.crowd:
        return trace(terms, shares, betas, to_limit, watch)
    # Random games take about a step for each action. The traveller's dilemma with 121 claims
    # winds through more folds than can be followed, though best responses end it at once.
    patience = 2000 + 10 * terms.first.item(-1)
    affordable = max(_EARLY_WORK // len(terms.cells), 200)
    for steps in (affordable, patience)[affordable >= patience :]:
        run = trace(terms, shares, betas, True, watch, steps)
        if run.stop is None or run.stop.reason != "length":
            return run
        if limit := _jump(terms, shares, run.stop, watch, is_early=steps < patience):
            return Run([*run.points, limit])
    return trace(terms, shares, betas, True, watch)


def _jump(terms: Terms, shares: Floats, stop: Stop, watch: Watch, is_early: bool) -> Point | None:
    """The limit that best responses reach from where the path was left, if they reach one.

    An early jump, off a path whose steps are costly, also needs them to reach it from all over.
    """
    from pdgame.equilibrium.pure import as_play, best_response_end

    assert stop.q is not None
    likeliest = np.array([own.argmax() for own in Profile(stop.q, terms.first)])
    end = best_response_end(terms, likeliest)
    if end is None:
        return None
    for share in np.linspace(0, 1, _EARLY_STARTS if is_early else 0):
        other = best_response_end(terms, (share * (np.diff(terms.first) - 1)).astype(np.int64))
        if other is None or (other != end).any():
            return None
    rule = Brouwer("serial", schedule="constant", damping=1.0, max_sweeps=20)
    start = stop.beta * _JUMP_RATIO, as_play(terms, end)
    jumped = relax(terms, shares, np.empty(0), rule, True, watch, start)
    events = (*stop.events, Event("jump", stop.beta))
    return None if jumped.stop else jumped.points[0]._replace(events=events)


def _graphical(terms: Terms, shares: Floats, betas: Floats, to_limit: bool, watch: Watch) -> Run:
    from pdgame.equilibrium.network import anneal_network
    from pdgame.game.links import links_of

    links, actions = links_of(terms), int(terms.first[-1])
    traced: list[Point] = []
    if actions <= MOST_TRACED_ACTIONS:
        if links.components.any():
            return _by_component(terms, links.components, shares, betas, to_limit, watch)
        patience = 3000 if actions <= MOST_DENSE_ACTIONS else 200
        run = trace(terms, shares, betas, to_limit, watch, patience)
        if run.stop is None or run.stop.reason == "time":
            return run
        traced = run.points
    run = anneal_network(terms, links, shares, betas[len(traced) :], to_limit, watch)
    if to_limit and not run.stop:
        traced = [point for point in traced if point.beta < run.points[-1].beta]
    return run._replace(points=[*traced, *run.points])


def _by_component(
    terms: Terms, components: Ints, shares: Floats, betas: Floats, to_limit: bool, watch: Watch
) -> Run:
    """Solve each part alone: one path through all would retrace each part at the others' folds."""
    from pdgame.game.subgames import actions_of, restrict

    groups = [np.flatnonzero(components == name) for name in np.unique(components)]
    games = [(restrict(terms, group, np.zeros(terms.first[-1])), shares[group]) for group in groups]
    places = actions_of(terms, np.concatenate(groups))

    def merged(parts: Sequence[Point], beta: float, limit: bool) -> Point:
        q = np.empty(len(places))
        q[places] = np.concatenate([part.q for part in parts])
        events = tuple(event for part in parts for event in part.events)
        traced = all(part.branch == "principal" for part in parts)
        branch: Literal["principal", "annealed"] = "principal" if traced else "annealed"
        if beta == math.inf:
            return Point(beta, q, best_response_gap(terms, q), events, branch, True)
        residual, passed, is_limit = check(terms, q, beta, shares, to_limit=limit)
        return Point(beta, q, residual, events, branch, is_limit and passed)

    runs = [find(*game, betas, to_limit, watch) for game in games]
    stop = next((run.stop for run in runs if run.stop), None)
    if stop or not to_limit:
        rows = zip(*(run.points for run in runs), strict=False)
        return Run([merged(row, row[0].beta, False) for row in rows], stop)

    # Parts that reached their limits sooner go on to the β of the last.
    limits = [run.points[-1] for run in runs]
    last = max(limit.beta for limit in limits)
    if last < math.inf:
        betas = np.append(betas[betas < last], last)
        runs = [
            run if limit.beta == last else find(*game, betas, False, watch)
            for game, run, limit in zip(games, runs, limits, strict=True)
        ]
    rows = zip(*(run.points if run.stop else run.points[:-1] for run in runs), strict=False)
    ends = [end if run.stop else run.points[-1] for run, end in zip(runs, limits, strict=True)]
    limit = merged(ends, last, True)
    if not limit.limit:  # No one β serves all the parts.
        limit = merged(limits, math.inf, True)
    return Run([*(merged(row, row[0].beta, False) for row in rows), limit])
