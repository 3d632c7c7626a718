"""Trace the principal branch of a game with other models of a player."""

import math

import numpy as np

from pdgame.arrays import Floats
from pdgame.equilibrium.models.exact import exact_point
from pdgame.equilibrium.models.system import ModelSystem
from pdgame.equilibrium.principal import ATTEMPTS, Care, Passed
from pdgame.equilibrium.run import Point, Run, Stop, out_of_time
from pdgame.equilibrium.tracer import AT_LIMIT, LOST, PATH_ROWS, RUNNING, STATE, follow
from pdgame.equilibrium.watch import Watch
from pdgame.game.behaviour import Models
from pdgame.game.terms import Terms

_MOST_STEPS = 4000
_SLACK = 1e-4  # Near a corner, the usual loose correction leaves a point far off the path.
_GRIPPED = 1e-3  # By this β, in the system's units, the eased form is close to the exact one.


def trace_models(
    terms: Terms, models: Models, shares: Floats, betas: Floats, to_limit: bool, watch: Watch
) -> Run:
    """As `trace`. If everyone has a cost, there is one point, whatever is asked."""
    system = ModelSystem(terms, models, shares)
    if not models.need_beta:
        betas, to_limit = np.array([1 / system.span]), False
    with np.errstate(all="ignore"):
        for care in ATTEMPTS:
            run = _attempt(system, betas, to_limit, watch, care)
            if run.stop is None or run.stop.reason != "lost":
                break
    return run


def refine_models(
    terms: Terms, models: Models, shares: Floats, beta: float, logs: Floats
) -> Point | None:
    """The equilibrium that Newton's method finds from these log-probabilities, if any."""
    system = ModelSystem(terms, models, shares)
    if system.is_ramped:  # Their other unknowns are not told by the probabilities.
        points = trace_models(terms, models, shares, np.array([beta]), False, Watch()).points
        return points[0] if points else None
    with np.errstate(all="ignore"):
        parts = zip(system.players, np.split(logs, terms.first[1:-1]), strict=True)
        start = np.concatenate([player.unknowns_for(own) for player, own in parts])
        point = exact_point(system, start, beta * system.span)
    return point and point._replace(beta=beta, branch="annealed")


def _attempt(system: ModelSystem, betas: Floats, to_limit: bool, watch: Watch, care: Care) -> Run:
    span, width = system.span, len(system.start) + 1
    targets, goals = np.unique(
        np.maximum(betas * span, _GRIPPED if system.is_ramped else 0.0), return_inverse=True
    )
    states, rows = np.zeros(2, STATE), np.zeros((PATH_ROWS, width))
    state = states[0]
    state["fineness"], state["resolution"], rows[0, :-1] = *care, system.start
    state["slack"] = _SLACK if system.has_corners else 0.0
    answers, found = np.empty((len(targets) + to_limit, width)), np.empty((4, 3))
    passed = Passed()
    status, reached, stop = RUNNING, 0.0, None
    while status == RUNNING and stop is None:
        status = follow(system, states, rows, targets, answers, found, 1)
        reached = math.expm1(state["furthest"]) / span
        passed.add(found[: state["events"]], span)
        if status == LOST or state["steps"] + state["rejections"] > _MOST_STEPS / care.fineness:
            stop = _failure(system, reached)._replace(reason="lost" if status == LOST else "length")
        elif status == RUNNING and not watch.tick(reached):
            stop = out_of_time(reached)

    count = state["landed"] - (status == AT_LIMIT)
    asked = [(beta, k, False) for beta, k in zip(betas.tolist(), goals, strict=True) if k < count]
    if status == AT_LIMIT:
        asked.append((float(state["checkpoint"]) / span, count, True))
    points: list[Point] = []
    for beta, k, limit in asked:
        if not (point := exact_point(system, answers[k, :-1], beta * span)):
            return Run(points, _failure(system, beta))
        # What happens while costs and constraints take hold is at no β of the user's.
        events = tuple(event for event in passed.before(k) if event.beta * span > _GRIPPED)
        points.append(point._replace(beta=beta, events=events, limit=limit))
    return Run(points, stop)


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
