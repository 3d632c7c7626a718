"""Payoffs as a sum of terms, packed into flat arrays.

A *term* pays its *owner* one cell of a *table*, chosen by the actions of the players in its
*scope*. A normal-form game has one term a player, whose scope is everyone. Actions are numbered
across all players, so a *profile* is one flat vector in which player i has `first[i]:first[i + 1]`.

In a *counting* game each player has one term, with itself first in the scope, and the table's axes
are its own action and how many of the rest choose each action (see `counts`). A *symmetric* game is
a counting game with one player, who stands for a `crowd` of them.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pdgame.arrays import Floats, Ints

_NO_INTS = np.empty(0, np.int64)


class Term(NamedTuple):
    """One term. The table has an axis for each player in the scope, the owner among them."""

    owner: int
    scope: tuple[int, ...]
    table: Floats


class Terms(NamedTuple):
    """All the terms of a game, ordered by owner. The arrays are read-only."""

    first: Ints  # Player i has the actions first[i]:first[i + 1].
    term_start: Ints  # Player i owns the terms term_start[i]:term_start[i + 1].
    scope_start: Ints  # Term t has the scope scopes[scope_start[t]:scope_start[t + 1]].
    scopes: Ints
    table_start: Ints  # Its table starts at cells[table_start[t]], in C order. Terms may share one.
    cells: Floats
    successors: Ints = _NO_INTS  # Empty unless this is a counting game.
    crowd: int = 0  # In a symmetric game, the number of players.

    @property
    def is_counting(self) -> bool:
        return len(self.successors) > 0

    @property
    def is_graphical(self) -> bool:
        """Whether some payoff leaves out some player, or counts neighbours."""
        everyone = len(self.scopes) == (len(self.first) - 1) * len(self.table_start) > 0
        return not self.crowd and (not everyone or len(self.successors) > 0)


def offsets(lengths: Sequence[int] | Ints) -> Ints:
    """Where each of several consecutive runs starts, and where the last one ends.

    >>> offsets([2, 3])
    array([0, 2, 5])
    """
    starts = np.zeros(len(lengths) + 1, dtype=np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def runs(starts: Ints, lengths: Ints) -> Ints:
    """The positions in several runs, one run after another.

    >>> runs(np.array([5, 1]), np.array([2, 3]))
    array([5, 6, 1, 2, 3])
    """
    ends = offsets(lengths)
    return np.repeat(starts - ends[:-1], lengths) + np.arange(ends[-1])


def frozen(terms: Terms) -> Terms:
    """The same terms, read-only. Kernels are compiled for that, so every builder ends here."""
    for array in terms[:-1]:
        array.setflags(write=False)
    return terms


def pack_normal_form(payoffs: Floats) -> Terms:
    """Pack an array of shape (players, actions of the first, ..., of the last), without a copy."""
    cells = payoffs.reshape(-1)
    cells.setflags(write=False)
    return _normal_form_layout(payoffs.shape[1:])._replace(cells=cells)


def pack_terms(sizes: Sequence[int] | Ints, terms: Iterable[Term]) -> Terms:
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
    return frozen(packed)


def pack_edges(
    sizes: Ints, edges: Ints, forward: Floats, backward: Floats, which: Ints | None = None
) -> Terms:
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
    return frozen(packed)


def unpack(terms: Terms) -> Iterator[Term]:
    """Each term of a game that does not count, with its table as a view."""
    sizes = np.diff(terms.first)
    for owner in range(len(sizes)):
        for t in range(terms.term_start[owner], terms.term_start[owner + 1]):
            scope = terms.scopes[terms.scope_start[t] : terms.scope_start[t + 1]]
            shape, start = sizes[scope], terms.table_start[t]
            table = terms.cells[start : start + shape.prod()].reshape(shape)
            yield Term(owner, tuple(scope.tolist()), table)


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
