"""Games played along edges, from arrays."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from pdgame.arrays import Floats, Ints
from pdgame.errors import InputError
from pdgame.game.game import Game, check_payoffs, checked_labels
from pdgame.game.labels import Names, Repeated
from pdgame.game.terms import pack_edges

MAX_PLAYERS = 20_000_000


def polymatrix(
    edges: ArrayLike,
    forward: ArrayLike,
    backward: ArrayLike,
    players: Sequence[str] | None,
    actions: Sequence[str] | None,
    title: str,
) -> Game:
    """See `Game.polymatrix`."""
    pairs = _checked_edges(edges, MAX_PLAYERS if players is None else len(players))
    tables = [_checked_tables(given, len(pairs)) for given in (forward, backward)]
    size = tables[0].shape[-1]
    if tables[1].shape[-1] != size:
        raise InputError("forward and backward must have the same number of actions.")
    which = None
    if any(len(table) != len(pairs) for table in tables):
        which = np.stack([np.arange(len(pairs)) % len(table) for table in tables], axis=1)
    names = Names(range(pairs.max() + 1)) if players is None else players
    if not isinstance(names, Names):
        names = Names(
            np.array(checked_labels(names, len(names), "player"), np.dtypes.StringDType())
        )
    terms = pack_edges(np.full(len(names), size), pairs, tables[0], tables[1], which)
    return Game(names, Repeated(checked_labels(actions, size, "action"), len(names)), terms, title)


def _checked_edges(edges: ArrayLike, players: int) -> Ints:
    try:
        pairs = np.asarray(edges)
    except ValueError:
        pairs = np.empty(0)
    if pairs.ndim != 2 or pairs.shape[1] != 2 or not len(pairs) or pairs.dtype.kind not in "iu":
        raise InputError("edges must be one or more pairs of player numbers, of shape (E, 2).")
    if pairs.min() < 0 or pairs.max() >= players:
        raise InputError(
            f"player numbers must be from 0 to {players - 1:,}, and the edges have "
            f"{pairs.min():,} to {pairs.max():,}."
        )
    if len(loops := np.flatnonzero(pairs[:, 0] == pairs[:, 1])):
        raise InputError(f"edge {loops[0]} joins player {pairs[loops[0], 0]} to itself. Remove it.")
    return pairs.astype(np.int64, copy=False)


def _checked_tables(given: ArrayLike, edges: int) -> Floats:
    try:
        tables = np.asarray(given, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"payoffs must be rectangular arrays of numbers: {error}") from None
    size = tables.shape[-1] if tables.ndim else 0
    if not size or tables.shape not in ((size, size), (1, size, size), (edges, size, size)):
        raise InputError(
            f"the payoffs of {edges:,} edges must have the shape ({edges}, m, m), or (m, m) for "
            f"one table on all of them, with m the number of actions. Got {tables.shape}."
        )
    check_payoffs(tables)
    return tables.reshape(-1, size, size)
