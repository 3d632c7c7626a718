"""A table that treats all its players alike, as the symmetric game that it is."""

import math
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import partial

import numpy as np

from pdgame.core.arrays import Floats, Ints
from pdgame.core.errors import InputError
from pdgame.game.counting.packing import pack_symmetric
from pdgame.game.game import Game
from pdgame.game.limits import MAX_TABLE_PLAYERS
from pdgame.game.parts import Parameters
from pdgame.game.payoffs import Payoffs

_MOST_PAYOFFS = 20_000_000  # In the table that is tested.
_ROUNDING = 1e-13  # Of the largest payoff.


@dataclass(frozen=True, eq=False)
class Symmetry:
    """`game` lists one player for all. Its action `places[k]` is the table's action k."""

    game: Game
    places: Ints

    def pooled(self, flat: Floats) -> Floats:
        """The sum of all players' counts, along the last axis."""
        order = np.argsort(self.places, kind="stable").reshape(-1, self.game.count)
        return np.asarray(flat[..., order].sum(axis=-1))


def symmetry_of(game: Game) -> Symmetry | None:
    """None unless the game lists several players, and exchanging any two changes nothing.

    Actions match by label if the players share their labels, and otherwise by position.

    >>> symmetry_of(Game.from_arrays([[4, 0], [3, 2]], [[4, 3], [0, 2]])).game
    <Game: 2 players, 2 actions>
    """
    count, size, models = len(game.players), int(game.sizes[0]), game.models
    if not 1 < count <= MAX_TABLE_PLAYERS or (game.sizes != size).any() or game.owners:
        return None
    if count * math.prod([size] * count) > _MOST_PAYOFFS:
        return None
    first = {label: k for k, label in enumerate(game.actions[0])}
    places = [
        np.array([first[label] for label in own]) if set(own) == set(first) else np.arange(size)
        for own in game.actions
    ]
    layers = [game.payoffs, *(models.objectives if models else ())]
    packed = [_packed(replace(game, payoffs=layer).to_arrays(), places) for layer in layers]
    terms = [own for own in packed if own is not None]
    if len(terms) < len(layers):
        return None
    if models:
        one, *others = models.behaviours
        is_ordered = all((own == places[0]).all() for own in places)
        if models.masks is not None or not is_ordered or not all(_same(one, b) for b in others):
            return None
        models = replace(models, behaviours=(one,), objectives=tuple(terms[1:]))
    symmetric = replace(
        game, players=("each",), actions=(game.actions[0],), payoffs=terms[0], models=models,
        family=game.family and partial(_member, game), outcomes=None, head_counts=None,
    )  # fmt: skip
    return Symmetry(symmetric, np.concatenate(places))


def _packed(payoffs: Floats, places: list[Ints]) -> Payoffs | None:
    count, size = len(places), len(places[0])
    payoffs = payoffs[np.ix_(np.arange(count), *map(np.argsort, places))]
    own, slack = payoffs[0], _ROUNDING * np.abs(payoffs).max()
    mirrors = [payoffs[i].swapaxes(0, i) for i in range(1, count)]
    mirrors += [own.swapaxes(1, i) for i in range(2, count)]
    if any(np.abs(own - mirror).max() > slack for mirror in mirrors):
        return None

    def against(counts: Ints, _: Ints) -> Floats:
        rows, actions = np.nonzero(counts)
        others = np.repeat(actions, counts[rows, actions]).reshape(len(counts), count - 1)
        return np.asarray(own[(slice(None), *others.T)])

    return pack_symmetric(count, size, against)


def _same(one: object, other: object) -> bool:
    """Whether two records, which may hold arrays and further records, are equal."""
    if type(one) is not type(other):
        return False
    if is_dataclass(one):
        return all(_same(getattr(one, f.name), getattr(other, f.name)) for f in fields(one))
    if isinstance(one, tuple) and isinstance(other, tuple):
        return len(one) == len(other) and all(map(_same, one, other))
    return np.array_equal(np.asarray(one), np.asarray(other))


def _member(table: Game, parameters: Parameters) -> Game:
    if not (symmetry := symmetry_of(table.at(**parameters))):
        raise InputError(
            "at other values of its parameters the game is not symmetric, so choices cannot be "
            "pooled. Name the player of each."
        )
    return symmetry.game
