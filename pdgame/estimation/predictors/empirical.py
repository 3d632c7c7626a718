"""The empirical-payoff estimator: a logit response to the others' observed play."""

import math

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError
from pdgame.core.messages import listed
from pdgame.equilibrium.boltzmann import log_normalised
from pdgame.equilibrium.verify import ROUNDING
from pdgame.estimation.choices import Choices
from pdgame.estimation.predictors.branch_segments import Arc
from pdgame.game.game import Game


def check_all_observed(choices: Choices) -> None:
    """Refuse data in which some player's part is unknown."""
    for own in choices.treatments:
        totals = np.add.reduceat(own.counts.sum(axis=0), own.game.payoffs.first[:-1])
        if unseen := [own.game.players[i] for i in np.flatnonzero(totals == 0).tolist()]:
            raise InputError(
                f"the empirical method needs choices by every player, and {own.name} has none by "
                f"{listed(unseen)}. Add them, or use --method mle."
            )


def losses(game: Game, observed: Floats) -> Floats:
    """How much less than the best action each earns, with ties up to rounding made exact."""
    _, gains, sizes = game.payoffs.gains(observed)
    starts = game.payoffs.first[:-1]
    gaps = np.repeat(np.maximum.reduceat(gains, starts), game.sizes) - gains
    noise = ROUNDING * np.repeat(np.maximum.reduceat(sizes, starts), game.sizes)
    return np.where(gaps > noise, gaps, 0.0)


def response_arc(game: Game, observed: Floats) -> Arc:
    """The response to this play, at every β."""
    gaps = losses(game, observed)
    positive = gaps[gaps > 0] if gaps.any() else np.ones(1)
    knots = np.geomspace(0.01 / positive.max(), 100 / positive.min(), 300)

    def near(betas: Floats) -> Floats:
        return log_normalised(game.payoffs.first, -betas[:, None] * gaps)

    def exact(beta: float) -> Floats:
        return log_normalised(game.payoffs.first, -beta * gaps)

    return Arc(None, np.append(0.0, knots), math.inf, near, exact)
