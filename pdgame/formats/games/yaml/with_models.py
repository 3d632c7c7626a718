"""Other models of a player, from Python values in the shape of the YAML keys."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from pdgame.core.errors import InputError
from pdgame.formats.games.yaml.player_models.apply import Modelled, apply_models
from pdgame.formats.games.yaml.reader import MODEL_KEYS
from pdgame.formats.text.yaml_nodes import Node
from pdgame.game.game import Game
from pdgame.game.parts import Parameters


def with_models(game: Game, /, **models: object) -> Game:
    """The game with other models of its players.

    Args:
        game: One that has not been rewritten already.
        models: Keys of a game file, such as `risk` or `cost`, with values of the same shape.

    Returns:
        A new game.

    Raises:
        InputError: A model is unknown, or does not fit the game.

    >>> game = Game.from_arrays([[2, 4], [1, 3]], [[1, 0], [0, 1]])
    >>> with_models(game, leader="1", cost={"quadratic": 1}).players
    ('1', '2 after 1', '2 after 2')
    """
    if set(game.rewrites) - {"counts"} or (game.models and game.models.objectives):
        raise InputError("this game is already rewritten. Give all its models in one call or file.")
    with _without_lines():
        given = {key: value for key, value in models.items() if value is not None}
        fields = _node(given).fields("the models", (), MODEL_KEYS)
        modelled = apply_models(game, fields)
    return replace(modelled, family=_Family(game.family, fields) if game.family else None)


class _Family(Modelled):
    def __call__(self, parameters: Parameters) -> Game:
        with _without_lines():
            return super().__call__(parameters)


def _node(value: object) -> Node:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, Mapping):
        return Node(0, {str(key): _node(item) for key, item in value.items()})
    if isinstance(value, Iterable) and not isinstance(value, str):
        return Node(0, [_node(item) for item in value])
    return Node(0, str(value))


@contextmanager
def _without_lines() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(re.sub(r"\bline 0: ", "", str(error))) from None
