"""Trace a game's principal branch: run the tracer in slices, and check what it lands on."""

import math
import time
from typing import Any, NamedTuple

import numpy as np

from pdgame.arrays import Floats, Ints
from pdgame.compiled import Entry
from pdgame.equilibrium import tracer
from pdgame.equilibrium.dense import new_dense_logit, to_probabilities
from pdgame.equilibrium.response import TOLERANCE, check_equilibrium
from pdgame.equilibrium.result import Event
from pdgame.equilibrium.tracer import AT_LIMIT, LOST, PATH_ROWS, RUNNING, follow
from pdgame.game.spread import payoff_spread
from pdgame.game.terms import Terms

# The fineness and resolution of each attempt. A lost path is traced again with more care.
ATTEMPTS = ((1.0, 1e-5), (0.3, 1e-4), (0.1, 1e-6))
_MOST_STEPS = 200_000


class Point(NamedTuple):
    """A checked answer."""

    beta: float
    q: Floats
    residual: float
    events: tuple[Event, ...]
    limit: bool


class Run(NamedTuple):
    """The answers that a solver reached, in order, and why it stopped if it fell short."""

    points: list[Point]
    failure: str | None = None
    effort: Any = None  # The tracer's last state, with its counts of steps and factorisations.


def trace(
    terms: Terms, shares: Floats, betas: Floats, *, to_limit: bool, deadline: float,
    attempts: tuple[tuple[float, float], ...] = ATTEMPTS,
) -> Run:  # fmt: skip
    """The first arrival at each of the rising `betas`, where player i has β * shares[i].

    With `to_limit`, the points are those that come before the Nash limit, and then the limit.
    """
    best = None
    for fineness, resolution in attempts:
        run = _attempt(terms, shares, betas, to_limit, deadline, fineness, resolution)
        if run.failure is None:
            return run
        if best is None or len(run.points) >= len(best.points):
            best = run
        if time.monotonic() > deadline:
            break
    assert best is not None
    return best


def _attempt(
    terms: Terms, shares: Floats, betas: Floats, to_limit: bool, deadline: float,
    fineness: float, resolution: float,
) -> Run:  # fmt: skip
    actions, players = int(terms.first[-1]), len(shares)
    state = np.zeros(1, tracer.STATE)
    rows = np.zeros((PATH_ROWS, actions + 1))
    answers = np.empty((len(betas) + to_limit, actions + 3))
    found = np.empty((32, 3))
    # Multiplications for one step, and the interpreted time of the steps to expect.
    work = 6 * len(terms.cells) + actions**2 * (20 + actions / 8) + 300 * players
    seconds = 2e-7 * work * (40 / fineness + 2 * len(betas))
    events: list[tuple[Event, float]] = []
    status, tried = RUNNING, 0
    while status == RUNNING and tried < _MOST_STEPS and time.monotonic() < deadline:
        steps = 1 + int((1e9 if _advance.is_compiled(seconds) else 1e6) / (work + 2000))
        steps = min(steps, _MOST_STEPS)
        status, landed, count, reached = _advance.sized(seconds)(
            *terms, shares, betas, fineness, resolution, state, rows, answers, found, steps
        )
        for kind, beta, before in found[:count].tolist():
            events.append((Event("fold" if kind == tracer.FOLD else "bifurcation", beta), before))
        tried = int(state["steps"][0] + state["rejections"][0]) if status == RUNNING else tried
    if status == RUNNING and tried == 0:
        landed, reached = 0, 0.0

    points = []
    for k in range(landed):
        row = answers[k]
        beta, residual, passed = row[actions:].tolist()
        if not passed:
            return Run(points, _imprecise(beta), state)
        passed_events = tuple([event for event, before in events if before <= k])
        limit = status == AT_LIMIT and k == landed - 1
        points.append(Point(beta, row[:actions], residual, passed_events, limit))
    failure = None
    if status == LOST or tried >= _MOST_STEPS:
        failure = _imprecise(reached)
    elif status == RUNNING:
        failure = f"time ran out at β = {reached:.4g}. Raise the time limit, or ask for a smaller β."
    return Run(points, failure, state)


def _imprecise(beta: float) -> str:
    return (
        f"the path could not be followed past β = {beta:.4g} in double precision. "
        "Ask for a smaller β, or bring the players' payoffs to similar scales."
    )


@Entry
def _advance(
    first: Ints, term_start: Ints, scope_start: Ints, scopes: Ints, table_start: Ints,
    cells: Floats, shares: Floats, betas: Floats, fineness: float, resolution: float,
    state: Any, rows: Floats, answers: Floats, events: Floats, steps: int,
) -> tuple[int, int, int, float]:  # fmt: skip
    """Run the tracer on payoffs scaled to a range of 1. Return its status, the numbers of answers
    and of new events, and the β reached. An answer is q, β, the residual and whether it passed.
    """
    terms = Terms(first, term_start, scope_start, scopes, table_start, cells)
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
