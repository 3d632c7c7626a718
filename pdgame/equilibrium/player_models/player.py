"""One player's equations, put together from its entropy, values, objectives and effort."""

from typing import NamedTuple

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.equilibrium.boltzmann import log_sum
from pdgame.equilibrium.player_models import complex_step
from pdgame.equilibrium.player_models.complex_step import Duals
from pdgame.equilibrium.player_models.effort import Effort
from pdgame.equilibrium.player_models.entropy import Entropy
from pdgame.equilibrium.player_models.objectives import Constraints, Maximin
from pdgame.equilibrium.player_models.opponents import Opponents
from pdgame.equilibrium.player_models.risk import Values
from pdgame.game.player_models.behaviour import Behaviour

# At full ease: the width of a corner, and the β by which costs and constraints have taken hold.
WIDTH = 1e-3
RAMP = 1e-6


class Response(NamedTuple):
    """A player's situation at some values of the unknowns."""

    misfit: Duals  # One for each of its unknowns.
    q: Duals
    chances: Duals
    values: Duals
    scores: Duals
    beta: Duals
    nats: Duals


class Player:
    """Its unknowns are a tilt for each action, the t of its entropy, and those of its models."""

    def __init__(
        self, opponents: Opponents, behaviour: Behaviour, span: float, share: float
    ) -> None:
        self.opponents, self.size, self._share = opponents, opponents.tables.shape[1], share
        self.entropy = Entropy(self.size, behaviour.tsallis, behaviour.log_prior)
        self.values = Values(opponents, behaviour.risk, span)
        self.maximin = Maximin(opponents, behaviour, span) if behaviour.maximin else None
        is_bound = behaviour.at_least or behaviour.mean_targets
        self.constraints = Constraints(opponents, behaviour) if is_bound else None
        self.effort = behaviour.cost and Effort(behaviour.cost, span, self.entropy.log_prior)
        parts = [
            part.start if part else [] for part in (self.maximin, self.constraints, self.effort)
        ]
        self.start = np.concatenate([np.zeros(self.size + 1), *parts])
        self._cuts = np.cumsum([self.size, 1, len(parts[0]), len(parts[1])])
        self._bounds = len(behaviour.at_least)
        self._budgets = int(behaviour.cost is not None and behaviour.cost[0] == "budget")
        self.is_ramped = bool(self.maximin or self.constraints or self.effort)

    def parts(self, own: Duals) -> list[Duals]:
        """The tilts, t, and the unknowns of maximin, of the constraints and of the effort."""
        return np.split(own, self._cuts, axis=-1)

    def corners(self, own: Floats) -> Floats:
        """Linear functions of the unknowns, at whose zeros the path can turn sharply."""
        tilt, _, weights, prices, z = self.parts(own)
        k = self.entropy.alpha - 1
        edges = 1 + k * tilt if k > 1 else tilt[:0]
        return np.concatenate([edges, weights[:-1], prices[: self._bounds], z[: self._budgets]])

    def evaluate(self, own: Duals, others: Duals, beta: Duals, ease: float) -> Response:
        """Given its unknowns, the log-probabilities of its opponents' inputs, and the path's β."""
        tilt, t, weights, prices, z = self.parts(own)
        width, ramp = ease * WIDTH, ease * RAMP
        grip = beta / (beta + ramp) if ease else np.ones_like(beta)
        logs, chances = self.entropy.logs(tilt, width), self.opponents.chances(others)
        log_total = log_sum(logs)[..., None]
        q = np.exp(logs - log_total)
        nats = complex_step.mean(q, tilt) - log_total

        conditions, own_beta = [], self._share * beta
        if self.maximin:
            values = self.maximin.values(weights, chances, width)
            conditions.append(self.maximin.conditions(weights, chances, q, grip, width))
        else:
            values = self.values(chances, q)
        if self.effort:
            own_beta = self.effort.beta(z, nats, ramp / (beta + 1e-30), width)
        scores = own_beta * values
        if self.constraints:
            scores = scores + (1 + beta) * self.constraints.values(prices, chances, width)
            conditions.append(self.constraints.conditions(prices, chances, q, grip, width))
        if self.effort and self.effort.start:
            condition = self.effort.condition(z, q, values, nats, width)
            conditions.append(grip * condition + (1 - grip) * (self.effort.start - z))
        balance = tilt + t - self.entropy.gain * (scores - complex_step.mean(q, scores))
        misfit = np.concatenate([balance, log_total, *conditions], axis=-1)
        return Response(misfit, q, chances, values, scores, own_beta, nats)

    def unknowns_for(self, logs: Floats) -> Floats:
        """A start for Newton's method at these log-probabilities."""
        own, tilt = self.start.copy(), self.entropy.tilt(logs)
        own[: self.size], own[self.size] = tilt, -np.exp(logs) @ tilt
        return own

    def better(self, own: Floats, now: Response) -> Floats | None:
        """Unknowns near its best response, if its play is only a lesser peak of its objective."""
        beta = float(now.beta[0])
        if self.effort and self.effort.kind == "per_beta":
            z, net = self.effort.best(now.values)
            if net <= self.effort.net(now.q, now.values, beta) + 1e-10:
                return None
            found = self.unknowns_for(_logs(self.entropy.respond(max(z, 0) * now.values)))
            return np.append(found[:-1], z)
        if self.values.kind != "variance" or self.constraints:
            return None

        def worth(q: Floats) -> float:
            return float(beta * q @ self.values(now.chances, q) + self.entropy.value(q))

        peaks = []
        for q in np.eye(self.size):  # Each round can only raise the objective.
            for _ in range(8):
                q = self.entropy.respond(beta * self.values(now.chances, q))
            peaks.append(q)
        best = max(peaks, key=worth)
        if worth(best) <= worth(now.q) + 1e-9 * (1 + beta):
            return None
        return np.append(self.unknowns_for(_logs(best))[: self.size + 1], own[self.size + 1 :])


def _logs(q: Floats) -> Floats:
    return np.log(np.maximum(q, 1e-300))
