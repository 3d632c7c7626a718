"""Where to start Newton's method in the search for other branches."""

import itertools
from collections.abc import Iterator

import numpy as np

from pdgame.core.arrays import Floats, Ints, offsets

_ABSENT = -60.0  # The log-probability of an action outside a support.


def pure_start(play: Floats) -> Floats:
    """The log-probabilities of pure play."""
    return np.where(play > 0, 0.0, _ABSENT)


def support_starts(sizes: Ints, *, balanced: bool, rng: np.random.Generator) -> Iterator[Floats]:
    """Log-probabilities that are even on a support that is not pure, smallest supports first.

    With `balanced`, only supports that an isolated equilibrium could have: no player mixes over
    more actions than the others' mixing can make it indifferent among. Supports of three players
    or more are tried again unevenly, as they can hold several equilibria.
    """
    first = offsets(sizes)
    for support in _supports(sizes.tolist(), balanced):
        actions = [first[i] + a for i, chosen in enumerate(support) for a in chosen]
        mixers = sum(len(chosen) > 1 for chosen in support)
        for attempt in range(1 if mixers < 3 and balanced else 8):
            start = np.full(first[-1], _ABSENT)
            start[actions] = np.log(rng.exponential(size=len(actions))) if attempt else 0.0
            yield start


def random_starts(sizes: Ints, count: int, rng: np.random.Generator) -> Iterator[Floats]:
    """Log-probabilities from nearly uniform to nearly pure."""
    for spread in np.geomspace(0.5, 6, count):
        yield spread * rng.normal(size=sizes.sum())


def _supports(sizes: list[int], balanced: bool) -> Iterator[tuple[tuple[int, ...], ...]]:
    for spare in range(1, sum(sizes) - len(sizes) + 1):
        for extras in _splits(spare, sizes):
            if not balanced or 2 * max(extras) <= spare:
                choices = map(itertools.combinations, map(range, sizes), (e + 1 for e in extras))
                yield from itertools.product(*choices)


def _splits(total: int, sizes: list[int]) -> Iterator[tuple[int, ...]]:
    """The ways to share out `total`, with less than its size for each."""
    if not sizes:
        yield ()
        return
    room = sum(sizes[1:]) - len(sizes[1:])
    for own in range(max(total - room, 0), min(total, sizes[0] - 1) + 1):
        yield from ((own, *rest) for rest in _splits(total - own, sizes[1:]))
