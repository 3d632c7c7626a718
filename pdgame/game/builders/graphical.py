"""Games as a sum of local terms, from Python values."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError
from pdgame.core.messages import located, quoted, suggestion
from pdgame.game.labels import checked_labels
from pdgame.game.limits import check_payoffs, float_array
from pdgame.game.parts import Parts
from pdgame.game.payoffs import Term
from pdgame.game.tables.packing import pack_terms


def from_terms(
    players: Mapping[str, Sequence[str]],
    terms: Iterable[tuple[str, Sequence[str], ArrayLike]],
) -> Parts:
    """See `Game.from_terms`."""
    if not isinstance(players, Mapping) or not players or not all(map(len, players.values())):
        raise InputError("players must map each name to one action or more.")
    names = checked_labels(list(players), len(players), "player")
    actions = tuple(
        checked_labels(labels, len(labels), f"action of {name}") for name, labels in players.items()
    )
    places, sizes = {name: i for i, name in enumerate(names)}, [len(labels) for labels in actions]
    packed = []
    for k, (owner, over, given) in enumerate(terms):
        with located(f"terms[{k}]"):
            scope, table = find_players(map(str, over), places), float_array(given)
            if table.shape != (shape := tuple(sizes[j] for j in scope)):
                raise InputError(f"the table must have the shape {shape}, got {table.shape}.")
            check_payoffs(table)
            packed.append(owned_term(find_players([str(owner)], places)[0], scope, table, sizes))
    return Parts(names, actions, pack_terms(sizes, packed))


def find_players(names: Iterable[str], places: Mapping[str, int]) -> tuple[int, ...]:
    """The numbers of some distinct players."""
    found: dict[int, None] = {}
    for name in names:
        if name not in places:
            raise InputError(f"there is no player {quoted(name)}. {suggestion(name, places)}")
        if places[name] in found:
            raise InputError(f"{quoted(name)} is listed twice. List each player once.")
        found[places[name]] = None
    return tuple(found)


def owned_term(owner: int, scope: tuple[int, ...], table: Floats, sizes: Sequence[int]) -> Term:
    """A term, with an axis added for an owner whose own action does not matter to it."""
    if owner in scope:
        return Term(owner, scope, table)
    return Term(owner, (owner, *scope), np.broadcast_to(table, (sizes[owner], *table.shape)))
