"""The log-likelihood at one β, among the equilibria that a fit may use."""

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import ConvergenceError, InputError
from pdgame.core.messages import quoted
from pdgame.equilibrium.betas import Beta, checked_beta, each_beta
from pdgame.equilibrium.branches.search import MOST_ACTIONS
from pdgame.equilibrium.solve import solve
from pdgame.estimation.choices import Choices, beta_unit
from pdgame.estimation.options import Settings
from pdgame.estimation.pooling import pooled
from pdgame.estimation.predictors.branch_segments import Arc, Atlas
from pdgame.estimation.predictors.empirical import check_all_observed, response_arc
from pdgame.estimation.score import Score, floored
from pdgame.estimation.search.fisher_scoring import FARTHEST
from pdgame.game.game import Game

_SLACK = 1e-6  # Relative, in β: an estimate may be at the very end of its arc.


def likelihood_of(
    choices: Choices, beta: Beta | None, parameters: Mapping[str, float], settings: Settings
) -> float:
    """Each treatment takes the equilibrium that fits it best, as in a fit with these settings."""
    games = [own.game for own in choices.treatments]
    if beta is None and any(game.needs_beta for game in games):
        raise InputError("the likelihood needs a β, unless every player has a cost. Give beta=.")
    if unknown := set(parameters).difference(*(game.parameters for game in games)):
        raise InputError(f"no game has a parameter {quoted(min(unknown))}.")
    treatments = []
    for own in choices.treatments:
        values = {k: v for k, v in parameters.items() if k in own.game.parameters}
        treatments.append(replace(own, game=own.game.at(**values)))
    choices = replace(choices, treatments=tuple(treatments))
    roles = {name for game in games for name in (*game.players, *(game.owners or ()))}
    if not isinstance(beta, Mapping):
        choices = pooled(choices)
    elif unknown := set(beta) - roles:
        raise InputError(f"no game has a player {quoted(str(min(unknown)))}.")
    if settings.method == "empirical":
        check_all_observed(choices)
    total = 0.0
    for own in choices.treatments:
        game = own.game
        score = Score(
            own.counts.sum(axis=0), game.payoffs.first, settings.method == "least-squares"
        )
        found = map(floored, _candidates(game, _asked(game, beta), score, settings))
        total += score.log_likelihood(max(found, key=score))
    return total


def _asked(game: Game, beta: Beta | None) -> float | dict[str, float] | None:
    """This game's part of β. An infinite one is as far as a fit goes."""
    far = FARTHEST * beta_unit(game)
    if not game.needs_beta or beta is None:
        return None
    if not isinstance(beta, Mapping):
        return checked_beta(game, far if np.isscalar(beta) and beta == math.inf else beta)
    pairs = zip(game.players, game.owners or game.players, strict=True)
    own = {name: beta.get(name, beta.get(owner)) for name, owner in pairs}
    return checked_beta(
        game, {k: far if v == math.inf else v for k, v in own.items() if v is not None}
    )


def _candidates(
    game: Game, beta: float | dict[str, float] | None, score: Score, settings: Settings
) -> Iterator[Floats]:
    is_empirical = settings.method == "empirical"
    if beta is None or game.models or (game.payoffs.size > MOST_ACTIONS and not is_empirical):
        yield solve(game, beta).log_profile.flat
        return
    betas = each_beta(game, beta)
    top = float(betas.max())
    scaled = game.scaled((betas / top).tolist()) if (betas < top).any() else game
    if is_empirical:
        yield response_arc(scaled, score.frequencies).exact(top)
        return
    is_found = False
    for arc in _arcs(scaled, settings.branch):
        if arc.knots[0] * (1 - _SLACK) <= top <= arc.highest * (1 + _SLACK):
            with suppress(ConvergenceError):
                yield arc.exact(top)
                is_found = True
    if not is_found:
        yield solve(game, beta).log_profile.flat


@lru_cache(maxsize=32)  # A caller mostly asks about many βs in the same games.
def _arcs(game: Game, branch: str) -> list[Arc]:
    return Atlas(branch, None).arcs(game)
