"""Where the players of a network go in a picture."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csgraph, csr_array

from pdgame.core.arrays import Floats, Ints
from pdgame.game.payoffs import Payoffs

PIVOTS = 150
ROUNDS = 80


def adjacency(payoffs: Payoffs) -> csr_array:
    """A symmetric matrix that joins two players if the payoff of either depends on the other."""
    count, (start, listeners, *_) = len(payoffs.sizes), payoffs.links()
    pairs = np.repeat(np.arange(count), np.diff(start)), listeners
    links = csr_array((np.ones(len(listeners), bool), pairs), shape=(count, count))
    return links + links.T


def lattice_shape(links: csr_array) -> tuple[int, int] | None:
    """The rows and columns of a grid or torus that is numbered row by row, if this is one."""
    count = links.shape[0]
    ones, others = links.nonzero()
    for columns in links.indices[: links.indptr[1]][:4].tolist():
        rows = count // columns
        if (
            min(rows, columns) < 3
            or count % columns
            or len(ones) < 4 * count - 2 * (rows + columns)
        ):
            continue
        down = np.abs(ones // columns - others // columns)
        right = np.abs(ones % columns - others % columns)
        if (np.minimum(down, rows - down) + np.minimum(right, columns - right) == 1).all():
            return rows, columns
    return None


def nearest_to_hub(links: csr_array, count: int) -> Ints:
    """`count` players, taken outwards from the best connected, and then from other components."""
    hub = int(np.diff(links.indptr).argmax())
    reached = csgraph.breadth_first_order(links, hub, return_predecessors=False)
    if len(reached) < count:
        components = csgraph.connected_components(links)[1]
        rest = np.argsort(components, kind="stable")
        reached = np.concatenate([reached, rest[components[rest] != components[hub]]])
    return np.sort(reached[:count]).astype(np.int64)


def positions(links: csr_array) -> Floats:
    """Points (n, 2) whose distances are near those in the graph. Components lie side by side."""
    components = csgraph.connected_components(links)[1]
    order = np.argsort(components, kind="stable")
    groups = sorted(np.split(order, np.cumsum(np.bincount(components))[:-1]), key=len, reverse=True)
    parts = [_connected(links[group][:, group]) for group in groups]
    sizes = np.array([np.ptp(part, axis=0) + 1 for part in parts])
    room = max(sizes[:, 0].max(), 1.2 * np.sqrt(sizes.prod(axis=1).sum()))
    points, left, top, bottom = np.empty((len(order), 2)), 0.0, 0.0, 0.0
    for group, part, (across, down) in zip(groups, parts, sizes, strict=True):
        if left + across > room:
            left, top = 0.0, bottom
        points[group] = part - part.min(axis=0) + (left, top)
        left, bottom = left + across, max(bottom, top + down)
    return points * (1, -1)


def _connected(links: csr_array) -> Floats:
    """Scaling from the distances to a few pivots, then less stress on those and on the edges."""
    count = links.shape[0]
    if count < 3:
        return np.eye(2)[:count] * (1, 0)
    random = np.random.default_rng(0)
    pivots = random.permutation(count)[:PIVOTS]
    distances = csgraph.shortest_path(links, unweighted=True, indices=pivots).T
    squares = distances**2 - (distances**2).mean(axis=0)
    vectors, strengths, _ = np.linalg.svd(squares - squares.mean(axis=1)[:, None], False)
    start = vectors[:, :2] * np.sqrt(strengths[:2])
    # The noise parts players who are equally far from every pivot.
    points = start @ (1, 1j) * distances.max() / np.ptp(start[:, 0])
    points += random.normal(0, 0.2, (count, 2)) @ (1, 1j)

    # A pivot speaks for the players around it, except to those who are close enough to tell.
    weights = np.divide(1, distances**2, where=distances > 0, out=np.zeros_like(distances))
    weights *= np.minimum(count / len(pivots), distances)
    totals = weights.sum(axis=1) + np.diff(links.indptr)
    ones, others = links.nonzero()
    for _ in range(ROUNDS):
        wished = points[pivots] + distances * _unit(points[:, None] - points[pivots])
        beside = points[others] + _unit(points[ones] - points[others])
        pulls = (weights * wished).sum(axis=1) + np.add.reduceat(beside, links.indptr[:-1])
        points = 0.2 * points + 0.8 * pulls / totals
    return np.stack([points.real, points.imag], axis=1)


def _unit(arrows: NDArray[np.complex128]) -> NDArray[np.complex128]:
    return np.asarray(arrows / (np.abs(arrows) + 1e-12))
