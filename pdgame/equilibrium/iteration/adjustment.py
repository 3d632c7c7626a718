"""The equilibrium that slow adjustment, dq/dt = B(q) − q, reaches from a given play."""

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.equilibrium.boltzmann import log_normalised
from pdgame.equilibrium.iteration.newton import Newton
from pdgame.equilibrium.request import Request, Solution, Solutions, Stop, timed_out
from pdgame.equilibrium.verify import verify

_LONGEST = 3000.0  # In units of the time that a player takes to adjust.
_MOST_STEPS = 6000
_NEAR = 1e-5  # Play this near to rest is handed to Newton's method.
_MOST_NEWTON_ACTIONS = 30_000


def adjust(request: Request, start: Floats) -> Solutions:
    """Follow the adjustment from `start` until it rests, at the one β asked."""
    from scipy.integrate import RK45

    payoffs, shares, deadline, beta = (
        request.payoffs,
        request.shares,
        request.deadline,
        request.betas.item(),
    )
    betas = np.repeat(beta * shares, payoffs.sizes)

    def log_response(q: Floats) -> Floats:
        return log_normalised(payoffs.first, betas * payoffs.gains(np.maximum(q, 0))[1])

    flow = RK45(
        lambda _, q: np.exp(log_response(q)) - q, 0, start, _LONGEST, 1.0, rtol=1e-8, atol=1e-11
    )
    near = _NEAR if len(start) <= _MOST_NEWTON_ACTIONS else 5e-11
    for _ in range(_MOST_STEPS):
        speed = float(np.abs(flow.f).max())
        if speed < near:
            q = np.maximum(flow.y, 0)
            if len(q) <= _MOST_NEWTON_ACTIONS:
                y = Newton(payoffs).converge(
                    betas, np.where(q > 1e-4, np.log(q + 1e-300), log_response(q))
                )
                q = q if y is None or np.abs(np.exp(y) - q).max() > 100 * near else np.exp(y)
            residual, passed, _ = verify(payoffs, q, beta, shares)
            if passed and (speed < 1e-12 or flow.t > 0):
                return Solutions([Solution(beta, q, residual, (), "annealed", False)])
            near /= 10
        if not deadline.tick(beta):
            return Solutions([], timed_out(beta))
        if flow.status != "running":
            break
        flow.step()
    message = (
        f"play does not settle from this start at β = {beta:.4g}: it cycles or crawls, with a "
        f"residual of {speed:.2g}. Solve without a start, or list the equilibria with branches."
    )
    return Solutions([], Stop("unsettled", message, beta))
