"""The models of a game's players, in words."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.game.game import Game
from pdgame.game.player_models.behaviour import Behaviour
from pdgame.report.layout.numbers import brief
from pdgame.report.layout.text import series

MOST_NAMED = 4  # Players in one sentence.
MOST_SENTENCES = 6

_RISKS = {
    "variance": "a penalty on the variance of its payoff",
    "action-variance": "a penalty on the variance of each action's payoff",
    "exponential": "exponential utility",
}
_REWRITES = {
    "risk": "Risk is quadratic, and the payoffs shown include its penalty.",
    "weights": "The payoffs shown are weighted sums of objectives.",
    "counts": "A move is a head count, and the payoffs shown include any given price of it.",
    "contract": "A contract is on offer, and signing it is one more move.",
    "leader": "A leader moves first, and the others choose a reply to each of its actions.",
    "coordinates": "The players' moves are coordinates, which together decide the outcome.",
}
_COSTS = {
    "per_nat": "a cost for each nat of effort",
    "quadratic": "a cost that is quadratic in effort",
    "budget": "a budget of effort",
    "per_beta": "a cost for each unit of β",
}


def in_force(game: Game, *, amounts: bool = True) -> Iterator[str]:
    """A sentence for each rewriting of the game, and for each group of players with one model.

    `amounts` adds the models' numbers.
    """
    yield from (_REWRITES[key] for key in dict.fromkeys(game.rewrites))
    groups: dict[str, list[str]] = {}
    for name, text in in_words(game, amounts=amounts).items():
        groups.setdefault(text, []).append(name)
    for text, names in list(groups.items())[:MOST_SENTENCES]:
        who = "every player" if len(names) == len(game.players) > 1 else some(names)
        yield f"Model of {who}: {text}."
    if len(groups) > MOST_SENTENCES:
        yield f"Other players have {len(groups) - MOST_SENTENCES:,} further models."


def in_words(game: Game, *, amounts: bool = True) -> dict[str, str]:
    """The model of each player who is no plain logit player."""
    texts = {}
    for i, behaviour in enumerate(behaviours(game)):
        counts = game.head_counts.counts[i] if game.head_counts else {}
        if text := series(list(_phrases(behaviour, counts, amounts))):
            texts[game.players[i]] = text
    return texts


def behaviours(game: Game) -> list[Behaviour]:
    """Each player's, or none if all are plain."""
    return list(game.models.behaviours) if game.models else []


def some(names: list[str]) -> str:
    """Players, of whom a few are named.

    >>> some(list("abcdef"))
    'a, b, c and 3 others'
    """
    if len(names) > MOST_NAMED:
        names = [*names[: MOST_NAMED - 1], f"{len(names) - MOST_NAMED + 1:,} others"]
    return series(names)


def _is_poisson(log_prior: Floats, counts: Mapping[str, Floats]) -> bool:
    factorials = sum(np.array([math.lgamma(n + 1) for n in own]) for own in counts.values())
    return bool(counts) and bool(np.ptp(log_prior + factorials) < 1e-9)


def _phrases(behaviour: Behaviour, counts: Mapping[str, Floats], amounts: bool) -> Iterator[str]:
    def aside(name: str, amount: float) -> str:
        return f" ({name} = {brief(amount, 6)})" * amounts

    if behaviour.risk:
        yield _RISKS[behaviour.risk[0]] + aside("weight", behaviour.risk[1])
    if behaviour.tsallis is not None:
        yield "Tsallis entropy" + aside("α", behaviour.tsallis)
    if behaviour.log_prior is not None:
        poisson = _is_poisson(behaviour.log_prior, counts)
        yield "Poisson counting" if poisson else "a prior over its actions"
    if behaviour.cost:
        yield _COSTS[behaviour.cost[0]] + aside(*behaviour.cost)
    if behaviour.maximin:
        yield f"the best worst mean of {len(behaviour.maximin)} objectives"
    for _, bound in behaviour.at_least:
        yield "a floor on the mean of another objective" + aside("at_least", bound)
    for _, target in behaviour.mean_targets:
        yield "a price that holds a mean count on target" + aside("mean", target)
