"""Solve each part of a network alone. One path would retrace each at the others' folds."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np

from pdgame.core.arrays import Ints
from pdgame.equilibrium.rationality import best_response_gap
from pdgame.equilibrium.request import Method, Request, Solution, Solutions
from pdgame.equilibrium.verify import verify


def by_component(request: Request, components: Ints, method: Method) -> Solutions:
    """`components` names each player's."""
    payoffs, shares, betas, to_limit, *_ = request
    groups = [np.flatnonzero(components == name) for name in np.unique(components)]
    nobody, places = np.zeros(payoffs.size), payoffs.actions_of(np.concatenate(groups))
    parts = [
        request._replace(payoffs=payoffs.restricted(group, nobody), shares=shares[group])
        for group in groups
    ]

    def merged(points: Sequence[Solution], beta: float, limit: bool) -> Solution:
        q = np.empty(len(places))
        q[places] = np.concatenate([point.q for point in points])
        events = tuple(event for point in points for event in point.events)
        traced = all(point.branch == "principal" for point in points)
        branch: Literal["principal", "annealed"] = "principal" if traced else "annealed"
        if beta == math.inf:
            return Solution(beta, q, best_response_gap(payoffs, q), events, branch, True)
        residual, passed, is_limit = verify(payoffs, q, beta, shares, to_limit=limit)
        return Solution(beta, q, residual, events, branch, is_limit and passed)

    runs = [method(part) for part in parts]
    stop = next((run.stop for run in runs if run.stop), None)
    if stop or not to_limit:
        rows = zip(*(run.points for run in runs), strict=False)
        return Solutions([merged(row, row[0].beta, False) for row in rows], stop)

    # Parts that reached their limits sooner go on to the β of the last.
    limits = [run.points[-1] for run in runs]
    last = max(limit.beta for limit in limits)
    if last < math.inf:
        betas = np.append(betas[betas < last], last)
        runs = [
            run if limit.beta == last else method(part._replace(betas=betas, to_limit=False))
            for part, run, limit in zip(parts, runs, limits, strict=True)
        ]
    rows = zip(*(run.points if run.stop else run.points[:-1] for run in runs), strict=False)
    ends = [end if run.stop else run.points[-1] for run, end in zip(runs, limits, strict=True)]
    limit = merged(ends, last, True)
    if not limit.limit:  # No one β serves all the parts.
        limit = merged(limits, math.inf, True)
    return Solutions([*(merged(row, row[0].beta, False) for row in rows), limit])
