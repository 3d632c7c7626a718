"""Anneal a graphical game whose principal branch is too long to trace.

Distant parts of a large network fold at nearly the same β, and the path would retrace each of them
whenever another turned back. Here play relaxes loosely as β doubles, and jumps at the folds. Each
answer is settled on a copy, so it does not depend on what else was asked.
"""

import math

import numpy as np

from pdgame.equilibrium.iteration.patches import PatchSolver
from pdgame.equilibrium.iteration.worklist import WorkList
from pdgame.equilibrium.request import Request, Solution, Solutions, Stop, checkpoints, timed_out
from pdgame.equilibrium.verify import TOLERANCE, verify
from pdgame.game.packed.links import Links

_STAGE_TOLERANCE = 2e-2
_STAGE_UPDATES = 3  # For each player.
_TOLERANCES = (1e-3, 1e-6, TOLERANCE)  # In turn: polish is wasted where play is about to jump.


def anneal_network(request: Request, links: Links) -> Solutions:
    """Its answers need not lie on the principal branch."""
    payoffs, shares, betas, to_limit, deadline, threads = request
    sizes = payoffs.sizes
    work = WorkList(payoffs, links, shares, np.repeat(1 / sizes, sizes), deadline, threads)
    span = float(payoffs.spreads.max() if to_limit else links.spreads.max(initial=0)) or 1.0
    tests = checkpoints(span) if to_limit else []
    # Below the first stage a typical player's neighbours cannot unsettle it. Past the last, play
    # is close to best responses.
    stage = 2 / (float(links.spreads.sum()) / len(sizes) or span)
    last_stage = 200 * stage

    repair: PatchSolver | None = None

    def settle(work: WorkList, beta: float, is_test: bool) -> Solution | Stop:
        nonlocal repair
        if repair:  # Updates would only leave a repaired equilibrium again.
            repair.raise_to(beta)
        elif not all(work.relax(beta, step) for step in _TOLERANCES) and deadline.tick(beta):
            mending = PatchSolver(payoffs, links, shares, work.q, deadline)
            mending.settle(beta)
            repair = mending if is_test else None
        residual, passed, is_limit = verify(payoffs, work.q, beta, shares, to_limit=is_test)
        if passed:
            return Solution(beta, work.q, residual, (), "annealed", is_limit)
        message = (
            f"the network did not settle at β = {beta:.4g}: the residual is {residual:.2g}. "
            "Play cycles over regions too large to solve. Ask for a smaller β."
        )
        return Stop("unsettled", message, beta) if deadline.tick(beta) else timed_out(beta)

    points: list[Solution] = []
    asked = [(beta, False) for beta in betas.tolist() if not tests or beta < tests[0]]
    for beta, is_test in [*asked, *((beta, True) for beta in tests)]:
        while stage < min(beta / 1.4, last_stage):
            work.relax(stage, _STAGE_TOLERANCE, _STAGE_UPDATES * len(sizes))
            stage *= 2
        is_last = not tests and len(points) == len(asked) - 1
        found = settle(work if is_test or is_last else work.copy(), beta, is_test)
        if isinstance(found, Stop):
            return Solutions(points, found)
        if found.limit:
            return Solutions([*points, found])
        if is_test:
            last_stage = 0.0  # Play has settled, and a loose stage could only disturb it.
        else:
            points.append(found)
    return Solutions(
        points, Stop("unsettled", "regret did not vanish.", math.inf) if tests else None
    )
