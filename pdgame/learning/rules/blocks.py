"""Which coordinates of a forecast belong to which player, and which tables look at them.

A local check looks at a player's own block and its neighbours'. Where its payoff is a sum of terms,
its error is exposed by a sum of test functions, one for each term, so each term's neighbours get a
table of their own. Those are far smaller than one over all the neighbours, and fill sooner.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pdgame.core.arrays import offsets
from pdgame.game.payoffs import Payoffs
from pdgame.learning.forecasts.messages import MOST_NEIGHBOURS
from pdgame.learning.forecasts.pivoting import MOST_IN_LINKED_TABLES, MOST_IN_ONE_TABLE
from pdgame.learning.forecasts.state import Forecasts, new_forecasts
from pdgame.learning.forecasts.tables import new_tables


class Blocks(NamedTuple):
    """The players who have a block. Those in a group look only at each other's."""

    is_public: bool
    groups: list[list[int]]
    sizes: dict[int, int]  # Each player's number of coordinates.
    views: dict[int, list[set[int]]]  # For each of its tables, the others that it looks at.
    parents: dict[int, int]  # In the groups that are solved as trees.
    joint: int  # The most coordinates that pivoting must find together, and the limit on that.
    limit: int

    @property
    def owners(self) -> list[int]:
        """In the order of their coordinates."""
        return [i for group in self.groups for i in group]

    @property
    def is_feasible(self) -> bool:
        return self.joint <= self.limit


def neighbours(payoffs: Payoffs, i: int) -> list[int]:
    """The other players on whom player i's payoff depends."""
    return [j for j in payoffs.reads(i).tolist() if j != i]


def arrange(payoffs: Payoffs, sizes: dict[int, int], scope: str, *, by_terms: bool) -> Blocks:
    """`sizes` has the players with any coordinates."""
    views = {i: _views(payoffs, i, sizes, by_terms) if scope == "local" else [] for i in sizes}
    links = {i: set().union(*own) for i, own in views.items()}
    for i in sizes:
        for j in links[i]:
            links[j].add(i)
    parents: dict[int, int] = {}
    groups, joint = [], sum(sizes.values()) if scope == "public" else 0
    placed: set[int] = set()
    for root in sorted(sizes, key=lambda i: -len(links[i])):
        if root in placed:
            continue
        group, above = [root], dict[int, int]()
        placed.add(root)
        for i in group:  # Breadth first, and table by table.
            for view in (*views[i], links[i]):
                children = sorted(view - placed)
                placed.update(children)
                group += children
                above |= dict.fromkeys(children, i)
        groups.append(group)
        coordinates, ends = sum(sizes[i] for i in group), sum(len(links[i]) for i in group)
        widest = max((len(view) for i in group for view in views[i]), default=0)
        if coordinates == len(group) == ends // 2 + 1 and widest <= MOST_NEIGHBOURS:
            parents |= above
            for i in group:  # Messages pass along every link, and the parent's table comes last.
                views[i] += [{j} for j in links[i].difference(*views[i])]
                views[i].sort(key={above.get(i)}.issubset)
        else:
            joint = max(joint, coordinates)
    limit = MOST_IN_LINKED_TABLES if any(links.values()) else MOST_IN_ONE_TABLE
    return Blocks(scope == "public", groups, sizes, views, parents, joint, limit)


def _views(payoffs: Payoffs, i: int, sizes: dict[int, int], by_terms: bool) -> list[set[int]]:
    """The neighbours in each of a player's terms. Terms that share one are merged."""
    view_of: dict[int, set[int]] = {}
    for scope in payoffs.scopes(i) if by_terms else [payoffs.reads(i)]:
        others = {j for j in scope.tolist() if j != i and j in sizes}
        merged = others.union(*(view_of.get(j, ()) for j in others))
        view_of |= dict.fromkeys(merged, merged)
    return list({id(view): view for view in view_of.values()}.values())


def forecasts_for(blocks: Blocks, resolution: int, *, memory: bool) -> Forecasts:
    owners = blocks.owners
    starts = offsets([blocks.sizes[i] for i in owners]).tolist()
    parents = np.full(starts[-1], -1)
    if blocks.is_public and owners:
        whole = [range(starts[-1])]
        return new_forecasts(new_tables(whole, whole, resolution, memory=memory), [0, 1], parents)
    spans = {i: range(*span) for i, span in zip(owners, pairwise(starts), strict=True)}
    for child, parent in blocks.parents.items():
        parents[spans[child].start] = spans[parent].start
    views = {i: blocks.views[i] or [set()] for i in owners}
    own = [spans[i] for i in owners for _ in views[i]]
    scopes = [[k for j in (i, *view) for k in spans[j]] for i in owners for view in views[i]]
    group_start = offsets([sum(len(views[i]) for i in group) for group in blocks.groups])
    tables = new_tables(own, scopes, resolution, memory=memory)
    return new_forecasts(tables, group_start.tolist(), parents)
