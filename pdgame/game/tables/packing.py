"""Tables, packed into flat arrays."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from pdgame.core.arrays import Floats, Ints, offsets
from pdgame.game.packed.terms import Terms, frozen
from pdgame.game.payoffs import Term
from pdgame.game.tables.payoffs import Tables


def pack_normal_form(payoffs: Floats) -> Tables:
    """Pack an array of shape (players, actions of the first, ..., of the last), without a copy."""
    cells = payoffs.reshape(-1)
    cells.setflags(write=False)
    return Tables(_normal_form_layout(payoffs.shape[1:])._replace(cells=cells))


def pack_terms(sizes: Sequence[int] | Ints, terms: Iterable[Term]) -> Tables:
    """Pack terms whose scopes hold the owner and no player twice, and whose tables fit them."""
    ordered = sorted(terms, key=lambda term: term.owner)
    owners = np.array([term.owner for term in ordered], dtype=np.int64)
    packed = Terms(
        first=offsets(sizes),
        term_start=offsets(np.bincount(owners, minlength=len(sizes))),
        scope_start=offsets([len(term.scope) for term in ordered]),
        scopes=np.array([j for term in ordered for j in term.scope], dtype=np.int64),
        table_start=offsets([term.table.size for term in ordered])[:-1],
        cells=np.concatenate([np.empty(0), *(term.table.ravel() for term in ordered)]),
    )
    return Tables(frozen(packed))


def pack_edges(
    sizes: Ints, edges: Ints, forward: Floats, backward: Floats, which: Ints | None = None
) -> Tables:
    """Pack a game on each edge (i, j) between two different players.

    `forward[e, a_i, a_j]` is paid to i, and `backward[e, a_i, a_j]` to j. With `which`, edges share
    tables: edge e has `forward[which[e, 0]]` and `backward[which[e, 1]]`.
    """
    count, size = len(edges), forward.shape[1] * forward.shape[2]
    order = np.argsort(edges.T.ravel(), kind="stable")  # Terms: all forward, then all backward.
    places = np.empty_like(order)
    places[order] = np.arange(2 * count)
    scopes = np.empty((2 * count, 2), np.int64)
    scopes[places[:count]], scopes[places[count:]] = edges, edges[:, ::-1]
    turned = backward.transpose(0, 2, 1)  # Each table gets its owner's axis first.
    if which is None:
        cells, tables = np.empty((2 * count, size)), np.arange(2 * count)
        cells.reshape(-1, *forward.shape[1:])[places[:count]] = forward
        cells.reshape(-1, *turned.shape[1:])[places[count:]] = turned
    else:
        cells = np.concatenate([forward.ravel(), turned.ravel()], dtype=np.float64)
        tables = np.concatenate([which[:, 0], which[:, 1] + len(forward)], dtype=np.int64)[order]
    packed = Terms(
        first=offsets(sizes),
        term_start=offsets(np.bincount(edges.ravel(), minlength=len(sizes))),
        scope_start=np.arange(0, 4 * count + 1, 2),
        scopes=scopes.ravel(),
        table_start=tables * size,
        cells=cells.ravel(),
    )
    return Tables(frozen(packed))


@lru_cache(maxsize=64)
def _normal_form_layout(shape: tuple[int, ...]) -> Terms:
    players = np.arange(len(shape), dtype=np.int64)
    layout = Terms(
        first=offsets(shape),
        term_start=offsets([1] * len(shape)),
        scope_start=offsets([len(shape)] * len(shape)),
        scopes=np.tile(players, len(shape)),
        table_start=players * np.prod(shape),
        cells=np.empty(0),
    )
    return frozen(layout)
