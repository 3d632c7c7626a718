"""Newton's method at one β, from a given start."""

import math

import numpy as np

from pdgame.arrays import Floats
from pdgame.equilibrium.betas import Beta, checked_beta, each_beta
from pdgame.equilibrium.boltzmann import log_normalised
from pdgame.equilibrium.response import ROUNDING, check
from pdgame.equilibrium.result import Equilibrium
from pdgame.equilibrium.sparse import Jacobian, references
from pdgame.errors import ConvergenceError
from pdgame.game.couplings import Couplings
from pdgame.game.game import Game
from pdgame.game.profile import Profile
from pdgame.game.terms import Terms
from pdgame.game.values import action_gains

_DEAD = 1e-24  # A probability that moves nobody.


class Newton:
    """Solves one game's logit equations from many starts."""

    def __init__(self, terms: Terms) -> None:
        self._terms, self._couplings = terms, Couplings(terms)

    def converge(self, betas: Floats, start: Floats, *, overshoots: int = 40) -> Floats | None:
        """The log-probabilities of a solution with these βs, one an action; or None.

        It gives up once so many steps would have taken a likely action below probability 0.
        """
        first = self._terms.first
        y, least, stalled = log_normalised(first, start), math.inf, 0
        for _ in range(40):
            q = np.exp(y)
            _, gains, sizes = action_gains(self._terms, q)
            misfit = y - y[references(first, q)] - betas * gains
            size = float(np.max(np.abs(misfit) / (1 - y + betas * sizes)))
            least, stalled = (size, 0) if size < 0.8 * least else (least, stalled + 1)
            if size <= ROUNDING / 8 or (stalled and size <= ROUNDING):
                return y
            with np.errstate(all="ignore"):
                change = -Jacobian(first, self._couplings, q, betas, q > _DEAD).solve(misfit)
            likely = q > 1e-6
            overshoots -= bool(change[likely].min() < -1)
            if stalled > 5 or not overshoots or not np.isfinite(change).all():
                return None
            # Values are linear in each player's q, so likely actions move in q and not in log q.
            linear = np.log1p(np.clip(change, -0.9, 1e3))
            dead = np.minimum(y + change, np.maximum(y + 3, -5))
            y = log_normalised(first, np.where(likely & (y + change > -25), y + linear, dead))
        return None


def refine(game: Game, beta: Beta, log_start: Floats) -> Equilibrium:
    """The checked equilibrium at β that Newton's method finds from these log-probabilities."""
    asked = checked_beta(game, beta)
    own = each_beta(game, asked)
    if game.models:
        from pdgame.equilibrium.models.path import refine_models

        largest = float(own.max())
        shares = own / largest if largest else own + 1
        if point := refine_models(game.terms, game.models, shares, largest, log_start):
            play = Profile(point.q, game.terms.first)
            return Equilibrium(game, asked, play, *point[2:])
    y = None if game.models else Newton(game.terms).converge(np.repeat(own, game.sizes), log_start)
    if y is not None:
        residual, passed, _ = check(game.terms, np.exp(y), 1.0, own)
        if passed:
            profile = Profile(np.exp(y), game.terms.first)
            return Equilibrium(game, asked, profile, float(residual), (), "annealed", False)
    raise ConvergenceError(f"there is no equilibrium near this play at β = {own.max():.6g}.")
