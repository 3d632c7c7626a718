"""The numbers that other models of a player add to an equilibrium, each with a name."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pdgame.equilibrium.result import Equilibrium
from pdgame.game.game import Game
from pdgame.report.equilibria.behaviour import behaviours


class Quantity(NamedTuple):
    """One number of one player."""

    kind: str
    player: str
    subject: str  # Which objective or type of head, if there may be several.
    value: float


def response_quantities(game: Game, result: Equilibrium | None = None) -> Iterator[Quantity]:
    """What each player's response settled on. Without a result, every value is nan."""
    found = result.modelled if result else None
    for i, (name, own) in enumerate(zip(game.players, behaviours(game), strict=False)):
        if own.cost:
            yield Quantity("beta", name, "", float(found.betas[i]) if found else math.nan)
            yield Quantity("effort", name, "", float(found.efforts[i]) if found else math.nan)
        multipliers = map(float, found.multipliers[i]) if found else itertools.repeat(math.nan)
        weighed = own.maximin or [k for k, _ in own.at_least]
        labels = dict(enumerate(["payoff", *(game.models.names.get(i, ()) if game.models else ())]))
        for k in weighed:
            label = labels.get(k, str(k))
            yield Quantity(
                "weight" if own.maximin else "multiplier", name, label, next(multipliers)
            )
            yield Quantity(
                "mean", name, label, float(found.objectives[i][k]) if found else math.nan
            )
        for number in range(1, len(own.mean_targets) + 1):
            yield Quantity("price", name, str(number), next(multipliers))


def count_quantities(game: Game, result: Equilibrium | None = None) -> Iterator[Quantity]:
    """Each mean head count, and the probability at its cap."""
    if counts := game.head_counts:
        profile = list(result.profile) if result else [np.full(n, math.nan) for n in game.sizes]
        at_cap = counts.at_cap(profile)
        for name, means in counts.means(profile).items():
            for kind, mean in means.items():
                yield Quantity("count", name, kind, mean)
                yield Quantity("at_cap", name, kind, at_cap[name][kind])


def csv_quantities(game: Game, result: Equilibrium | None = None) -> dict[str, float]:
    """All of them, and the probability of each outcome, by the names of their columns."""
    figures = (*response_quantities(game, result), *count_quantities(game, result))
    columns = {":".join(filter(None, figure[:3])): figure.value for figure in figures}
    if outcomes := game.outcomes:
        names = (":".join(["outcome", *labels]) for labels in itertools.product(*outcomes.actions))
        if not result:
            return columns | dict.fromkeys(names, math.nan)
        chances = outcomes.distribution(list(result.profile)).ravel().tolist()
        columns.update(zip(names, chances, strict=True))
    return columns
