"""Solve a game at one β, at many, or in the Nash limit."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from pdgame.arrays import Floats
from pdgame.equilibrium.betas import Beta as Beta
from pdgame.equilibrium.betas import checked_beta, listed_betas, refuse_models
from pdgame.equilibrium.brouwer import Brouwer, relax
from pdgame.equilibrium.rationality import Play, checked_play
from pdgame.equilibrium.result import Equilibrium
from pdgame.equilibrium.route import MOST_TRACED_ACTIONS, find
from pdgame.equilibrium.run import Point, Run
from pdgame.equilibrium.watch import Progress, Watch, new_watch
from pdgame.errors import ConvergenceError, InputError
from pdgame.game.game import Game, check_game
from pdgame.game.profile import Profile

Update: TypeAlias = str | Brouwer

_NO_BETAS = np.empty(0)


def solve(
    game: Game,
    beta: Beta | None = None,
    *,
    start: Play | None = None,
    update: Update = "newton",
    time_limit: float | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Equilibrium:
    """The logit equilibrium at β, or without β the Nash equilibrium that annealing selects.

    `beta` is a number, or a mapping from each player's name to a number. `update` is "newton",
    which follows the principal branch, or one of the plain rules of `Brouwer`. Raises
    `ConvergenceError` if there is no checked answer within `time_limit` seconds.

    With `start`, counts or probabilities for each player, it is the equilibrium that play settles
    on from there: under slow adjustment, or under a plain rule without its schedule.

    A large network uses `threads` (by default, every core), and the answer does not depend on
    them. `progress` is told the β reached, and in a large network how many have yet to settle.
    """
    watch = new_watch(time_limit, threads, progress)
    if start is not None:
        return _from_start(game, beta, start, update, watch)
    if beta is None:
        return _to_limit(game, _NO_BETAS, update, watch)[0]
    return _at_betas(game, [beta], update, watch)[0]


def anneal(
    game: Game,
    *,
    update: Update = "newton",
    time_limit: float | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[Equilibrium]:
    """The equilibria at β = 0 and at round values of β on the way, and last the Nash limit."""
    check_game(game)
    cells = game.terms.cells
    spread = float(np.ptp(cells)) if len(cells) else 0.0
    lowest = math.floor(math.log10(0.1 / max(spread, 1e-250))) if spread else 0
    ladder = [float(f"{m}e{e}") for e in range(lowest, lowest + 36) for m in (1, 2, 5)]
    if game.terms.is_graphical and game.terms.first[-1] > MOST_TRACED_ACTIONS:
        ladder = ladder[3:8]  # In an annealed network each is as much work as the limit.
    return _to_limit(
        game, np.array([0.0, *ladder]), update, new_watch(time_limit, threads, progress)
    )


def sweep(
    game: Game,
    betas: Iterable[Beta],
    *,
    update: Update = "newton",
    time_limit: float | None = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> list[Equilibrium]:
    """The equilibrium at each β, in the order given, from one pass along the path."""
    return _at_betas(game, listed_betas(betas), update, new_watch(time_limit, threads, progress))


def _at_betas(game: Game, betas: Iterable[Beta], update: Update, watch: Watch) -> list[Equilibrium]:
    check_game(game)
    asked = [checked_beta(game, beta) for beta in betas]
    rays = [_ray(beta) for beta in asked]
    wanted: dict[tuple[float, ...] | None, set[float]] = {}
    for direction, distance in rays:
        wanted.setdefault(direction, set()).add(distance)

    points: dict[tuple[tuple[float, ...] | None, float], Point] = {}
    stop = None
    for direction, distances in wanted.items():
        shares = _shares(game, direction)
        run = _run(game, shares, np.array(sorted(distances)), False, update, watch)
        points.update({(direction, point.beta): point for point in run.points})
        stop = stop or run.stop
    if stop:
        error = ConvergenceError(stop.message)
        error.answers = [
            _equilibrium(game, beta, points[ray]) if ray in points else None
            for beta, ray in zip(asked, rays, strict=True)
        ]
        raise error
    return [_equilibrium(game, b, points[ray]) for b, ray in zip(asked, rays, strict=True)]


def _from_start(
    game: Game, beta: Beta | None, start: Play, update: Update, watch: Watch
) -> Equilibrium:
    from pdgame.equilibrium.settle import settle

    check_game(game)
    refuse_models(game, "a start")
    if beta is None:
        raise InputError("a start needs a β to settle at. Give one.")
    asked, q = checked_beta(game, beta), checked_play(game, start)
    direction, distance = _ray(asked)
    shares = _shares(game, direction)
    if update == "newton":
        run = settle(game.terms, shares, distance, q, watch)
    else:
        rule = _rule(update)
        run = relax(game.terms, shares, np.array([distance]), rule, False, watch, (distance, q))
    if run.stop:
        raise ConvergenceError(run.stop.message)
    return _equilibrium(game, asked, run.points[0])


def _to_limit(game: Game, betas: Floats, update: Update, watch: Watch) -> list[Equilibrium]:
    check_game(game)
    run = _run(game, _shares(game, None), betas, True, update, watch)
    if run.stop:
        raise ConvergenceError(run.stop.message)
    if not game.needs_beta:
        return [_equilibrium(game, dict.fromkeys(game.players, 0.0), run.points[0])]
    return [_equilibrium(game, point.beta, point) for point in run.points]


def _run(
    game: Game, shares: Floats, betas: Floats, to_limit: bool, update: Update, watch: Watch
) -> Run:
    if game.models:
        from pdgame.equilibrium.models.path import trace_models

        if update != "newton":
            refuse_models(game, "a plain update rule")
        return trace_models(game.terms, game.models, shares, betas, to_limit, watch)
    if update == "newton":
        return find(game.terms, shares, betas, to_limit, watch)
    return relax(game.terms, shares, betas, _rule(update), to_limit, watch)


def _equilibrium(game: Game, beta: float | dict[str, float], point: Point) -> Equilibrium:
    point.q.setflags(write=False)
    if point.modelled and game.models and isinstance(beta, dict):  # Costs set their players' β.
        each = zip(beta.items(), game.models.behaviours, point.modelled.betas.tolist(), strict=True)
        beta = {name: own if model.cost else asked for (name, asked), model, own in each}
    profile = Profile(point.q, game.terms.first)
    return Equilibrium(
        game, beta, profile, point.residual, point.events, point.branch, point.limit, point.modelled
    )


def _ray(beta: float | dict[str, float]) -> tuple[tuple[float, ...] | None, float]:
    """Each player's share of the largest β (None if all are equal), and that largest β."""
    if not isinstance(beta, dict):
        return None, beta
    largest = max(beta.values())
    if min(beta.values()) == largest:
        return None, largest
    return tuple(own / largest for own in beta.values()), largest


def _shares(game: Game, direction: tuple[float, ...] | None) -> Floats:
    return np.array(direction) if direction else _equal_shares(len(game.players))


def _rule(update: Update) -> Brouwer:
    return update if isinstance(update, Brouwer) else Brouwer(update)


@lru_cache(maxsize=8)
def _equal_shares(players: int) -> Floats:
    return np.ones(players)
