"""A game whose terms each join two players, as the arrays of `Game.polymatrix`."""

import numpy as np

from pdgame.core.arrays import Floats, Ints
from pdgame.game.limits import check_payoff_count
from pdgame.game.payoffs import Payoffs

_CELLS_AT_ONCE = 1_000_000


def is_pairwise(payoffs: Payoffs) -> bool:
    """Whether the game is graphical, with terms of two players at most, and sizes all alike."""
    if not (payoffs.is_tabular and payoffs.is_local) or len(payoffs.sizes) < 2:
        return False
    return bool(0 < payoffs.order <= 2 and np.ptp(payoffs.sizes) == 0)


def edge_arrays(payoffs: Payoffs) -> tuple[Ints, Floats, Floats]:
    """`edges`, `forward` and `backward`, with one edge for each pair, the lower number first.

    A term of one player alone is added to one of that player's edges.
    """
    terms, players, size = payoffs.packed, len(payoffs.sizes), int(payoffs.sizes[0])
    owners = np.repeat(np.arange(players), np.diff(terms.term_start))
    rows, columns = terms.scopes[terms.scope_start[:-1]], terms.scopes[terms.scope_start[1:] - 1]
    alone = rows == columns
    partners = np.roll(np.arange(players), -1)
    partners[rows[~alone]], partners[columns[~alone]] = columns[~alone], rows[~alone]
    columns[alone] = partners[rows[alone]]
    low = np.minimum(rows, columns)
    pairs, edge = np.unique(low * players + np.maximum(rows, columns), return_inverse=True)
    check_payoff_count(2 * len(pairs) * size**2)

    tables = np.zeros(2 * len(pairs) * size**2)
    starts = ((owners != low) * len(pairs) + edge) * size**2
    cell = np.arange(size**2)
    turned, step = cell.reshape(size, size).T.ravel(), max(_CELLS_AT_ONCE // size**2, 1)
    for part in (slice(start, start + step) for start in range(0, len(rows), step)):
        read = terms.table_start[part, None] + np.where(alone[part, None], cell // size, cell)
        write = starts[part, None] + np.where((rows[part] == low[part])[:, None], cell, turned)
        np.add.at(tables, write.ravel(), terms.cells[read.ravel()])
    forward, backward = tables.reshape(2, -1, size, size)
    return np.stack(np.divmod(pairs, players), axis=1), forward, backward
