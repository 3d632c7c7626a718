"""Games played along edges, from arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pdgame.core.arrays import Floats
from pdgame.core.errors import InputError
from pdgame.core.messages import quoted
from pdgame.game.builders.graphs import Graph, as_graph
from pdgame.game.labels import Repeated, checked_labels
from pdgame.game.limits import check_payoff_count, check_payoffs, float_array
from pdgame.game.parts import Parts
from pdgame.game.tables.packing import pack_edges


def polymatrix(
    edges: Any,
    forward: ArrayLike,
    backward: ArrayLike,
    players: Sequence[str] | None,
    actions: Sequence[str] | None,
) -> Parts:
    """See `Game.polymatrix`."""
    names, pairs, *_ = as_graph(edges, players)
    if len(loops := np.flatnonzero(pairs[:, 0] == pairs[:, 1])):
        raise InputError(f"edge {loops[0]} joins player {pairs[loops[0], 0]} to itself. Remove it.")
    tables = [_checked_tables(given, len(pairs)) for given in (forward, backward)]
    size = tables[0].shape[-1]
    if tables[1].shape[-1] != size:
        raise InputError("forward and backward must have the same number of actions.")
    check_payoff_count(len(names) * size, "actions")
    which = None
    if any(len(table) != len(pairs) for table in tables):
        which = np.stack([np.arange(len(pairs)) % len(table) for table in tables], axis=1)
    terms = pack_edges(np.full(len(names), size), pairs, tables[0], tables[1], which)
    return Parts(names, Repeated(checked_labels(actions, size, "action"), len(names)), terms)


def edge_game(
    graph: Graph, actions: tuple[str, ...], row: Floats, column: Floats, *, mean: bool
) -> Parts:
    """One two-player game on every edge of a simple graph, scaled by the edge's weight.

    `row[i]` is what player i gets as the first end of an edge, and `column[i]` as the second.
    Either may hold just one table, for everyone.
    """
    players, edges, weights, notes, _ = graph
    check_payoff_count(len(players) * len(actions), "actions")
    tables = [row, column]
    if mean:
        check_payoff_count(2 * len(players) * len(actions) ** 2)
        sizes = None if weights is None else np.abs(weights).repeat(2)
        totals = np.bincount(edges.ravel(), sizes, len(players))
        tables = [table / np.where(totals, totals, 1)[:, None, None] for table in tables]
    which = edges % np.array([len(table) for table in tables], np.int64)
    if weights is not None:
        check_payoff_count(2 * len(edges) * len(actions) ** 2)
        with np.errstate(over="ignore"):
            tables = [tables[end][which[:, end]] * weights[:, None, None] for end in (0, 1)]
    for table in tables:
        check_payoffs(table)
    terms = pack_edges(
        np.full(len(players), len(actions)),
        edges,
        tables[0],
        tables[1],
        which if weights is None else None,
    )
    return Parts(players, Repeated(actions, len(players)), terms, notes=notes)


def check_symmetric(row: Floats, column: Floats, actions: Sequence[str]) -> None:
    """Refuse an edge game in which it would matter which end of an edge is listed first."""
    row, turned = np.broadcast_arrays(row, column.transpose(0, 2, 1))
    differs = np.abs(row - turned) > 1e-13 * np.abs(row).max()
    if differs.any():
        place = np.unravel_index(differs.argmax(), differs.shape)
        raise InputError(
            f"the edge game is not symmetric: {quoted(actions[place[1]])} against "
            f"{quoted(actions[place[2]])} pays the row {row[place]:g} and the column "
            f"{turned[place]:g}. If that is meant, set 'directed: true', and the first end of "
            "each edge plays the rows."
        )


def _checked_tables(given: ArrayLike, edges: int) -> Floats:
    tables = float_array(given)
    size = tables.shape[-1] if tables.ndim else 0
    if not size or tables.shape not in ((size, size), (1, size, size), (edges, size, size)):
        raise InputError(
            f"the payoffs of {edges:,} edges must have the shape ({edges}, m, m), or (m, m) for "
            f"one table on all of them, with m the number of actions. Got {tables.shape}."
        )
    check_payoffs(tables)
    return tables.reshape(-1, size, size)
