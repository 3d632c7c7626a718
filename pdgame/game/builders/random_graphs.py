"""Random simple graphs, drawn without a loop over players."""

import numpy as np

from pdgame.game.builders.graphs import Graph, simplified
from pdgame.game.labels import Names


def tree(players: int, rng: np.random.Generator) -> Graph:
    """Each player joins one earlier player, chosen uniformly."""
    children = np.arange(1, players)
    return Graph(Names(range(players)), np.stack([rng.integers(children), children], axis=1))


def uniform(players: int, edges: int, rng: np.random.Generator) -> Graph:
    """So many distinct pairs, chosen uniformly: the graph of Erdős and Rényi."""
    ranks = np.sort(rng.choice(players * (players - 1) // 2, edges, replace=False))
    earlier = np.arange(players).cumsum()  # How many pairs there are among players 0 to k.
    high = np.searchsorted(earlier, ranks, side="right")
    return Graph(Names(range(players)), np.stack([ranks - earlier[high - 1], high], axis=1))


def scale_free(players: int, links: int, rng: np.random.Generator) -> Graph:
    """Each player draws `links` earlier ones by their degrees, as in Barabási and Albert's graph.

    To draw by degree is to copy one end of an earlier edge. That end may itself be a copy, so
    copies are followed back, twice as far each round.
    """
    newcomers = np.arange(1, players).repeat(links)
    ends = np.stack([np.zeros_like(newcomers), newcomers], axis=1).ravel()
    copied = np.arange(len(ends))
    copied[2 * links :: 2] = rng.integers(2 * links * (newcomers[links:] - 1))
    while not np.array_equal(further := copied[copied], copied):
        copied = further
    graph = Graph(Names(range(players)), ends[copied].reshape(-1, 2))
    return simplified(graph, directed=False)._replace(notes=())
