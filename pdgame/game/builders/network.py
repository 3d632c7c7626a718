"""One game on every edge of a graph, or one set of counting rules, from Python values."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pdgame.core.errors import InputError
from pdgame.game.builders.count_rules import GivenRules, Rules, counting_game
from pdgame.game.builders.graphs import as_graph, checked_weights, simplified
from pdgame.game.builders.polymatrix import check_symmetric, edge_game
from pdgame.game.labels import checked_labels
from pdgame.game.limits import check_payoffs, float_array
from pdgame.game.parts import Parts


def network(
    given: Any,
    payoffs: ArrayLike | GivenRules,
    players: Sequence[str] | None,
    actions: Sequence[str] | None,
    weights: ArrayLike | bool,
    combine: str,
    directed: bool | None,
) -> Parts:
    """See `Game.network`."""
    if combine not in ("sum", "mean"):
        raise InputError(f"combine must be 'sum' or 'mean', got {combine!r}.")
    if directed is None:
        directed = hasattr(given, "is_directed") and bool(given.is_directed())
    graph = as_graph(given, players)
    if weights is True and hasattr(given, "edges"):
        weights = [weight for _, _, weight in given.edges(data="weight", default=1.0)]
    if not isinstance(weights, bool):
        graph = graph._replace(weights=checked_weights(weights, len(graph.edges)))
    graph = simplified(graph, directed=directed)
    if isinstance(payoffs, Mapping):
        if combine == "mean" or actions is not None:
            raise InputError(
                "payoffs that count neighbours take neither actions nor combine='mean'. "
                "Their keys name the actions, and a formula can divide by degree."
            )
        return counting_game(graph, Rules.of(payoffs), {}, directed=directed)
    table = float_array(payoffs)
    size = len(table) if table.ndim else 0
    if not size or table.shape not in ((size, size), (size, size, 2)):
        raise InputError(
            "the edge game must have the shape (m, m), for the row's payoffs in a symmetric game, "
            f"or (m, m, 2), for the row's and the column's. Got {table.shape}."
        )
    check_payoffs(table)
    row, column = (table, table.T) if table.ndim == 2 else np.moveaxis(table, -1, 0)
    labels = checked_labels(actions, size, "action")
    if not directed:
        check_symmetric(row[None], column[None], labels)
    return edge_game(graph, labels, row[None], column[None], mean=combine == "mean")
