"""Trace the principal branch of a game with other models of a player."""

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.equilibrium.continuation.drivers import InterpretedDriver
from pdgame.equilibrium.continuation.path import TracedPath
from pdgame.equilibrium.continuation.principal import ATTEMPTS, follow_for
from pdgame.equilibrium.continuation.state import LOST
from pdgame.equilibrium.player_models.polish import polish
from pdgame.equilibrium.player_models.system import ModelSystem
from pdgame.equilibrium.request import Request, Solution, Solutions, Stop
from pdgame.equilibrium.result import Event
from pdgame.game.payoffs import Payoffs
from pdgame.game.player_models.behaviour import Models

_MOST_STEPS = 4000
_SLACK = 1e-4  # Near a corner, the usual loose correction leaves a point far off the path.
_GRIPPED = 1e-3  # By this β, in the system's units, the eased form is close to the exact one.


class _ModelDriver(InterpretedDriver):
    system: ModelSystem

    def __init__(self, system: ModelSystem) -> None:
        self.system, self.span, self.width = system, system.span, len(system.start) + 1
        self.least_beta = _GRIPPED if system.is_ramped else 0.0

    def solution(self, answer: Floats, events: tuple[Event, ...], limit: bool) -> Solution | None:
        beta = answer.item(-3)
        with np.errstate(all="ignore"):
            point = polish(self.system, answer[:-3], beta * self.span)
        # What happens while costs and constraints take hold is at no β of the user's.
        events = tuple(event for event in events if event.beta * self.span > _GRIPPED)
        return point and point._replace(beta=beta, events=events, limit=limit)


def trace_models(request: Request, models: Models) -> Solutions:
    """If everyone has a cost, there is one point, whatever is asked."""
    system = ModelSystem(request.payoffs, models, request.shares)
    if not models.need_beta:
        request = request._replace(betas=np.array([1 / system.span]), to_limit=False)
    for control in ATTEMPTS:
        path = TracedPath(request, _ModelDriver(system), control)
        path.work.rows[0, :-1] = system.start
        path.work.state["slack"] = _SLACK if system.has_corners else 0.0
        points, stop, _ = follow_for(path, _MOST_STEPS)
        if path.status != LOST:
            break
    return Solutions(
        points, _failure(system, stop.beta) if stop and stop.reason != "time" else stop
    )


def refine_models(
    payoffs: Payoffs, models: Models, shares: Floats, beta: float, logs: Floats
) -> Solution | None:
    """The equilibrium that Newton's method finds from these log-probabilities, if any."""
    system = ModelSystem(payoffs, models, shares)
    if system.is_ramped:  # Their other unknowns are not told by the probabilities.
        points = trace_models(Request(payoffs, shares, np.array([beta]), False), models).points
        return points[0] if points else None
    with np.errstate(all="ignore"):
        parts = zip(system.players, np.split(logs, payoffs.first[1:-1]), strict=True)
        start = np.concatenate([player.unknowns_for(own) for player, own in parts])
        point = polish(system, start, beta * system.span)
    return point and point._replace(beta=beta, branch="annealed")


def _failure(system: ModelSystem, beta: float) -> Stop:
    efforts = [player.effort for player in system.players]
    place = "" if all(efforts) else f" at β = {beta:.4g}"
    advice = "Ask for a smaller β."
    if any(player.constraints for player in system.players):
        advice = "A bound or a target may be out of reach, given the others' play. Relax it."
    elif any(effort and effort.kind == "per_beta" for effort in efforts):
        advice = "Under per_beta a response can jump, so there may be none. Try another cost."
    elif all(efforts):
        advice = "Try a larger cost."
    return Stop("unsettled", f"no equilibrium of these models was found{place}. {advice}", beta)
