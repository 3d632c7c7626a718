"""Payoffs as a sum of terms, packed into flat arrays.

A *term* pays its *owner* one cell of a *table*, chosen by the actions of the players in its
*scope*. A normal-form game has one term a player, whose scope is everyone. Actions are numbered
across all players, so a *profile* is one flat vector in which player i has `first[i]:first[i + 1]`.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pdgame.arrays import Floats, Ints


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
    table_start: Ints  # Its table starts at cells[table_start[t]], in C order.
    cells: Floats


def offsets(lengths: Sequence[int] | Ints) -> Ints:
    """Where each of several consecutive runs starts, and where the last one ends.

    >>> offsets([2, 3])
    array([0, 2, 5])
    """
    starts = np.zeros(len(lengths) + 1, dtype=np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def pack_normal_form(payoffs: Floats) -> Terms:
    """Pack an array of shape (players, actions of the first, ..., of the last), without a copy."""
    cells = payoffs.reshape(-1)
    cells.flags.writeable = False
    return _normal_form_layout(payoffs.shape[1:])._replace(cells=cells)


def unpack(terms: Terms) -> Iterator[Term]:
    """Each term in turn, with its table as a view."""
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
    for array in layout:
        array.flags.writeable = False
    return layout
