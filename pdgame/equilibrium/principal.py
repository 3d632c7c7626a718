"""Trace a game's principal branch: run the tracer in slices, and check what it lands on."""

import math
import time
from bisect import bisect_right
from itertools import pairwise
from typing import Any

import numpy as np

from pdgame.arrays import Floats
from pdgame.compiled import Entry
from pdgame.equilibrium import tracer
from pdgame.equilibrium.dense import new_dense_logit, to_probabilities
from pdgame.equilibrium.finish import finish_on_support
from pdgame.equilibrium.response import TOLERANCE, check, check_equilibrium
from pdgame.equilibrium.result import Event
from pdgame.equilibrium.run import Point, Run, Stop, out_of_time
from pdgame.equilibrium.tracer import AT_LIMIT, LOST, PATH_ROWS, RUNNING, follow
from pdgame.game.spread import payoff_spread
from pdgame.game.terms import Terms

# The fineness and resolution of each attempt. A lost path is traced again with more care.
ATTEMPTS = ((1.0, 1e-5), (0.3, 1e-4), (0.1, 1e-6))
_MOST_STEPS = 200_000
_LEAST_TO_FINISH = 2e3  # β times the range. Short of this, rounding is not what lost the path.


def trace(
    terms: Terms, shares: Floats, betas: Floats, *, to_limit: bool, deadline: float,
    most_steps: int = _MOST_STEPS, attempts: tuple[tuple[float, float], ...] = ATTEMPTS,
) -> Run:  # fmt: skip
    """The first arrival at each of the rising `betas`, where player i has β * shares[i].

    With `to_limit`, the points are those that come before the Nash limit, and then the limit.
    """
    runs = []
    for care in attempts:
        runs.append(_attempt(terms, shares, betas, to_limit, deadline, most_steps, *care))
        if runs[-1].stop is None or runs[-1].stop.reason != "lost":
            return runs[-1]
    if to_limit and (finished := _finish(terms, shares, runs[0], deadline, attempts[0])):
        return finished
    return max(runs, key=lambda run: len(run.points))


def _finish(
    terms: Terms, shares: Floats, lost: Run, deadline: float, care: tuple[float, float]
) -> Run | None:
    """Complete a run that was lost short of the limit, from the last safe β before that point."""
    assert lost.stop is not None
    furthest = math.expm1(lost.effort["furthest"][0])
    if furthest < _LEAST_TO_FINISH:
        return None
    top = math.floor(math.log2(furthest)) - 2
    betas = 2.0 ** np.arange(top - 6, top + 1) * lost.stop.beta / furthest
    points = _attempt(terms, shares, betas, False, deadline, _MOST_STEPS, *care).points
    for earlier, later in reversed(list(pairwise(points))):
        if any(e.beta < lost.stop.beta / 2 for e in lost.stop.events[len(earlier.events) :]):
            break  # The path turned again after these points.
        q = finish_on_support(terms, earlier.q, later.q)
        residual, _, is_limit = check(terms, q, later.beta, shares)
        if is_limit and np.abs(q - later.q).max() < 0.02:
            before = [point for point in lost.points if point.beta < later.beta]
            return Run([*before, later._replace(q=q, residual=residual, limit=True)])
    return None


def _attempt(
    terms: Terms, shares: Floats, betas: Floats, to_limit: bool, deadline: float, most_steps: int,
    fineness: float, resolution: float,
) -> Run:  # fmt: skip
    actions, players = int(terms.first[-1]), len(shares)
    state = np.zeros(1, tracer.STATE)
    rows = np.zeros((PATH_ROWS, actions + 1))
    answers = np.empty((len(betas) + to_limit, actions + 3))
    found = np.empty((32, 3))
    # Multiplications for one step, and the interpreted time of the steps to expect.
    short = actions if players > 2 else 2 * min(int(terms.first[1]), actions - int(terms.first[1]))
    work = 6 * len(terms.cells) + actions * (200 + short * (20 + short / 8)) + 1000 * players
    seconds = 2e-7 * work * (40 / fineness + (40 if to_limit and len(betas) else len(betas)))
    steps_left = int(most_steps / fineness)
    events: list[Event] = []
    answers_before: list[int] = []
    while True:
        steps = min(1 + int((1e9 if _advance.is_compiled(seconds) else 1e6) / work), steps_left)
        status, landed, count, reached = _advance.sized(seconds)(
            terms, shares, betas, fineness, resolution, state, rows, answers, found, steps
        )
        for kind, beta, before in found[:count].tolist():
            events.append(Event("fold" if kind == tracer.FOLD else "bifurcation", beta))
            answers_before.append(before)
        if status != RUNNING:
            break
        steps_left = int(most_steps / fineness - state["steps"][0] - state["rejections"][0])
        if steps_left <= 0 or time.monotonic() > deadline:
            break

    points = []
    for k in range(landed):
        beta, residual, passed = answers[k, actions:].tolist()
        if not passed:
            status = LOST
            break
        on_the_way = tuple(events[: bisect_right(answers_before, k)])
        limit = status == AT_LIMIT and k == landed - 1
        points.append(Point(beta, answers[k, :actions], residual, on_the_way, "principal", limit))
    stop = None
    if status == LOST:
        message = (
            f"the path could not be followed past β = {reached:.4g} in double precision. "
            "Ask for a smaller β, or bring the players' payoffs to similar scales."
        )
        stop = Stop("lost", message, reached, None, tuple(events))
    elif status == RUNNING and steps_left <= 0:
        message = (
            f"the path winds too much: {most_steps:,} steps reached only β = {reached:.4g}. "
            "Ask for a smaller β, or let play jump at the folds with the serial update."
        )
        stop = Stop("length", message, reached, np.exp(rows[0, :actions]), tuple(events))
    elif status == RUNNING:
        stop = out_of_time(reached)
    return Run(points, stop, state)


@Entry
def _advance(
    terms: Terms, shares: Floats, betas: Floats, fineness: float, resolution: float,
    state: Any, rows: Floats, answers: Floats, events: Floats, steps: int,
) -> tuple[int, int, int, float]:  # fmt: skip
    """Run the tracer on payoffs scaled to a range of 1. Return its status, the numbers of answers
    and of new events, and the β reached. An answer is q, β, the residual and whether it passed.
    """
    first = terms.first
    players, actions, record = len(shares), first[-1], state[0]
    scales, spreads, targets = np.empty(players), np.empty(players), np.empty(len(betas))
    span = 0.0
    for i in range(players):
        spreads[i] = shares[i] * payoff_spread(terms, i)
        span = max(span, spreads[i])
    span = span if span > 0 else 1.0
    for i in range(players):
        scales[i], spreads[i] = shares[i] / span, spreads[i] / span
    for k in range(len(betas)):
        targets[k] = min(betas[k] * span, 1e300)
    system = new_dense_logit(terms, scales, spreads)

    record["fineness"], record["resolution"] = fineness, resolution
    earlier, landings = record["landed"], np.empty((len(answers), actions + 1))
    status = follow(system, record, rows, targets, landings, events, steps)
    for k in range(earlier, record["landed"]):
        is_limit = status == AT_LIMIT and k == record["landed"] - 1
        beta = record["checkpoint"] / span if is_limit else betas[k]
        q = answers[k][:actions]
        to_probabilities(first, landings[k], q)
        residual, passed = check_equilibrium(terms, q, beta, shares, TOLERANCE, system.scratch)
        answers[k, -3], answers[k, -2], answers[k, -1] = beta, residual, passed
    for k in range(record["events"]):
        events[k, 1] /= span
    return status, record["landed"], record["events"], math.expm1(record["furthest"]) / span
