"""Tables, packed into flat arrays."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np

from pdgame.compiled import Entry, kernel_beside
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
    edges = np.ascontiguousarray(edges, np.int64)
    term_start = offsets(np.bincount(edges.ravel(), minlength=len(sizes)))
    places, scopes = np.empty((2, count), np.int64), np.empty((2 * count, 2), np.int64)
    _place_terms.sized(2e-7 * count)(edges, term_start.copy(), places, scopes)
    if which is None:
        cells = np.empty((2 * count, *forward.shape[1:]))
        table_start = np.arange(0, cells.size, size)
        forward, backward = (np.ascontiguousarray(x, np.float64) for x in (forward, backward))
        _place_tables.sized(1e-8 * cells.size)(places, forward, backward, cells)
    else:
        cells = np.concatenate([forward, backward.transpose(0, 2, 1)], dtype=np.float64)
        table_start = np.empty(2 * count, np.int64)
        table_start[places] = (which + np.array([0, len(forward)])).T * size
    packed = Terms(
        first=offsets(sizes),
        term_start=term_start,
        scope_start=np.arange(0, 4 * count + 1, 2),
        scopes=scopes.ravel(),
        table_start=table_start,
        cells=cells.ravel(),
    )
    return Tables(frozen(packed))


@Entry
def _place_terms(edges: Ints, free: Ints, places: Ints, scopes: Ints) -> None:
    """Order the terms by owner, forward ones first. `free` starts as each owner's first place."""
    _sort_terms(edges, free, places, scopes)


def _sort_terms_in_numpy(edges: Ints, free: Ints, places: Ints, scopes: Ints) -> None:
    places.ravel()[np.argsort(edges.T.ravel(), kind="stable")] = np.arange(places.size)
    scopes[places[0]], scopes[places[1]] = edges, edges[:, ::-1]


@kernel_beside(_sort_terms_in_numpy)
def _sort_terms(edges: Ints, free: Ints, places: Ints, scopes: Ints) -> None:
    for end in range(2):
        for e in range(len(edges)):
            owner = edges[e, end]
            places[end, e] = t = free[owner]
            free[owner], scopes[t, 0], scopes[t, 1] = t + 1, owner, edges[e, 1 - end]


@Entry
def _place_tables(places: Ints, forward: Floats, backward: Floats, cells: Floats) -> None:
    """Each table gets its owner's axis first."""
    _copy_tables(places, forward, backward, cells)


def _copy_tables_in_numpy(places: Ints, forward: Floats, backward: Floats, cells: Floats) -> None:
    cells[places[0]], cells[places[1]] = forward, backward.transpose(0, 2, 1)


@kernel_beside(_copy_tables_in_numpy)
def _copy_tables(places: Ints, forward: Floats, backward: Floats, cells: Floats) -> None:
    for e in range(len(forward)):
        one, other = cells[places[0, e]], cells[places[1, e]]
        for a in range(len(one)):
            for b in range(len(one)):
                one[a, b], other[a, b] = forward[e, a, b], backward[e, b, a]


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
