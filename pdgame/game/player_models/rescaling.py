"""The models of a game whose payoffs change their units."""

from collections.abc import Sequence
from dataclasses import replace

from pdgame.core.errors import InputError
from pdgame.game.player_models.behaviour import Behaviour, Models

_COST_POWERS = {"per_nat": 1, "quadratic": 1, "budget": 0, "per_beta": 2}  # Of payoff, in its unit.


def scaled_models(models: Models, factors: Sequence[float]) -> Models:
    """Models under which multiplying a player's payoffs does what multiplying its β would."""
    return Models(
        tuple(map(_scaled, models.behaviours, factors)),
        tuple(payoffs.scaled(factors) for payoffs in models.objectives),
        None if models.masks is None else models.masks.scaled([1.0] * len(factors)),
        models.names,
    )


def _scaled(behaviour: Behaviour, factor: float) -> Behaviour:
    risk, cost, bounds = behaviour.risk, behaviour.cost, behaviour.at_least
    if factor <= 0 and (cost or bounds):
        raise InputError(
            f"a player with a cost or with at_least needs a factor above 0, got {factor:g}."
        )
    return replace(
        behaviour,
        risk=(risk[0], risk[1] / factor) if risk and factor else None,
        cost=(cost[0], cost[1] * factor ** _COST_POWERS[cost[0]]) if cost else None,
        at_least=tuple((k, bound * factor) for k, bound in bounds),
    )
