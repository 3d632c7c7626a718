"""Games in which a payoff depends on how many others choose each action.

A *count vector* says how many of d others choose each of m actions. They are ranked by their
running sums, the last sum first, which leaves the last action's count implied. The vectors for d
others then come first among those for any larger d, so one table of `successors` serves every
player: `successors[r * m + b]` is the rank of vector r with one more on action b.
"""

import math
from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from pdgame.arrays import Floats, Ints
from pdgame.errors import InputError
from pdgame.game.terms import Term, Terms, frozen, offsets, runs

MAX_COUNTED_PAYOFFS = 50_000_000
MAX_COUNTING_WORK = 500_000_000  # Neighbours times count vectors, for one player.

# Takes count vectors (K, m) and the player that each is for, and gives each action's payoff (m, K).
CountPayoffs: TypeAlias = Callable[[Ints, Ints], Floats]


def count_vectors(others: int, actions: int) -> Ints:
    """All count vectors, in rank order.

    >>> count_vectors(2, 3).tolist()
    [[0, 0, 2], [0, 1, 1], [1, 0, 1], [0, 2, 0], [1, 1, 0], [2, 0, 0]]
    """
    levels, left = [], np.array([others])
    for _ in range(actions - 1):
        parents = np.repeat(np.arange(len(left)), left + 1)
        sums = runs(np.zeros_like(left), left + 1)
        levels.append((parents, left[parents] - sums))
        left = sums
    counts, places = np.empty((len(left), actions), np.int64), np.arange(len(left))
    counts[:, 0] = left
    for action, (parents, chosen) in enumerate(reversed(levels), start=1):
        counts[:, action], places = chosen[places], parents[places]
    return counts


def pack_symmetric(players: int, actions: int, payoffs: CountPayoffs) -> Terms:
    """Pack a game among interchangeable players, as one player who stands for them all."""
    _check_size(np.array([players - 1]), np.array([1]), actions)
    counts = count_vectors(players - 1, actions)
    table = np.array(payoffs(counts, np.zeros(len(counts), np.int64)), np.float64, order="C")
    one, start = offsets([1]), np.zeros(1, np.int64)
    successors = _successors(counts, players - 1)
    return frozen(
        Terms(offsets([actions]), one, one, start, start, table.ravel(), successors, players)
    )


def pack_counting(
    players: int, actions: int, links: Ints, payoffs: CountPayoffs, *, alike: bool
) -> Terms:
    """Pack a game in which, for each distinct link (i, j), player i counts the action of j.

    If players are `alike`, those with the same number of neighbours share one table.
    """
    degrees = np.bincount(links[:, 0], minlength=players)
    distinct, examples, kinds, times = np.unique(degrees, True, True, True)
    _check_size(distinct, np.ones_like(times) if alike else times, actions)
    most = int(distinct[-1])
    if most * math.comb(most + actions - 1, most) > MAX_COUNTING_WORK:
        raise InputError(
            f"a player has {most:,} neighbours, too many to count over {actions} actions. "
            "Give the payoffs as a table for each edge, which has no such limit."
        )
    owners, kinds = (examples, kinds) if alike else (np.arange(players), np.arange(players))
    widest = count_vectors(most, actions)
    lengths = np.searchsorted(most - widest[:, -1], degrees[owners], side="right")
    ranks, whose = runs(np.zeros_like(lengths), lengths), np.repeat(owners, lengths)
    counts = widest[ranks]
    counts[:, -1] -= most - degrees[whose]
    starts = offsets(lengths)[:-1] * actions
    cells = np.empty(len(ranks) * actions)
    for action, column in enumerate(payoffs(counts, whose)):
        cells[np.repeat(starts + action * lengths, lengths) + ranks] = column

    everyone = np.arange(players)
    order = np.argsort(np.concatenate([everyone, links[:, 0]]), kind="stable")
    packed = Terms(
        first=np.arange(players + 1) * actions,
        term_start=np.arange(players + 1),
        scope_start=offsets(degrees + 1),
        scopes=np.concatenate([everyone, links[:, 1]])[order],
        table_start=starts[kinds],
        cells=cells,
        successors=_successors(widest, most),
    )
    return frozen(packed)


def tabulate(terms: Terms) -> Iterator[Term]:
    """The terms of a small counting game as plain tables, with a symmetric game's every player."""
    actions = int(terms.first[1])
    successors = terms.successors.reshape(-1, actions)
    for owner in range(terms.crowd or len(terms.first) - 1):
        if terms.crowd:
            scope, start = (owner, *(j for j in range(terms.crowd) if j != owner)), 0
        else:
            members = terms.scopes[terms.scope_start[owner] : terms.scope_start[owner + 1]]
            scope, start = tuple(members.tolist()), terms.table_start[owner]
        ranks = np.array(0)
        for _ in scope[1:]:
            ranks = successors[ranks]
        size = math.comb(len(scope) + actions - 2, actions - 1)
        table = terms.cells[start : start + actions * size].reshape(actions, size)
        yield Term(owner, scope, table[:, ranks])


def _successors(counts: Ints, others: int) -> Ints:
    """The rank is the sum over k of C(s + k − 1, k), with s the k-th running sum."""
    actions = counts.shape[1]
    successors = np.empty_like(counts)
    successors[:, -1] = np.arange(len(counts))
    rises = np.ones((actions, others + 1), np.int64)  # rises[k, s] = C(s + k, k).
    for k in range(1, actions):
        rises[k] = rises[k - 1].cumsum()
    sums = others - counts[:, -1]
    for b in range(actions - 2, -1, -1):
        successors[:, b] = successors[:, b + 1] + rises[b, sums]
        sums = sums - counts[:, b]
    return successors.ravel()


def _check_size(others: Ints, times: Ints, actions: int) -> None:
    size = 0.0
    for count, repeats in zip(others.tolist(), times.tolist(), strict=True):
        logarithm = math.lgamma(count + actions) - math.lgamma(count + 1) - math.lgamma(actions)
        size += repeats * actions * math.exp(min(logarithm, 600))
    if size > MAX_COUNTED_PAYOFFS:
        raise InputError(
            f"counting up to {others[-1]:,} others over {actions:,} actions takes {size:.2g} "
            f"payoffs, and the limit is {MAX_COUNTED_PAYOFFS:,}. Use fewer players or actions."
        )
