"""The two ways to run the tracer on a game: compiled with `dense`, or interpreted with `sparse`.

A driver runs one slice of steps on payoffs scaled to a range of 1. It returns the tracer's status,
the numbers of answers and of new events, and the largest β reached. It writes each answer as q,
then β, the residual and whether that passed.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pdgame.arrays import Floats
from pdgame.compiled import Entry, allocating_kernel, borrow, release
from pdgame.equilibrium.boltzmann import log_normalised
from pdgame.equilibrium.dense import new_dense_logit, to_probabilities
from pdgame.equilibrium.response import TOLERANCE, check, check_equilibrium
from pdgame.equilibrium.tracer import AT_LIMIT, follow
from pdgame.game.spread import payoff_spread, payoff_spreads
from pdgame.game.terms import Terms

MOST_DENSE_ACTIONS = 400  # In a graphical game. Beyond it a sparse LU is quicker.
_SLICE = 8e9  # Multiplications between looks at the clock. Each slice shifts the tables anew.


class Task(NamedTuple):
    """What to trace, and the arrays that hold the progress."""

    shares: Floats  # Player i has β * shares[i].
    betas: Floats
    fineness: float
    resolution: float
    state: Any  # Two records of the tracer's STATE.
    rows: Floats  # The tracer's rows, and last the logarithms of the play at β = 0.
    answers: Floats
    events: Floats


def driver_for(terms: Terms) -> "DenseDriver | SparseDriver":
    if len(terms.successors) or (terms.first.item(-1) > MOST_DENSE_ACTIONS and terms.is_graphical):
        return SparseDriver(terms)
    return DenseDriver(terms)


class DenseDriver:
    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        actions, players, own = terms.first.item(-1), len(terms.first) - 1, terms.first.item(1)
        short = actions if players > 2 else 2 * min(own, actions - own)
        # Multiplications for one step.
        self._work = 6 * len(terms.cells) + actions * (200 + short * (20 + short / 8)) + 1000

    def expected_seconds(self, fineness: float, answers: int) -> float:
        """For a typical path, interpreted."""
        return 2e-7 * self._work * (40 / fineness + min(answers, 40))

    def advance(self, task: Task, most_steps: int) -> tuple[int, int, int, float]:
        seconds = self.expected_seconds(task.fineness, len(task.betas))
        steps = 1 + int((_SLICE if _advance.is_compiled(seconds) else 1e6) / self._work)
        return _advance.sized(seconds)(self._terms, *task, min(steps, most_steps))


class SparseDriver:
    def __init__(self, terms: Terms) -> None:
        self._terms, self._spreads = terms, payoff_spreads(terms)
        self._system: Any = None

    def advance(self, task: Task, most_steps: int) -> tuple[int, int, int, float]:
        from pdgame.equilibrium.sparse import SparseLogit

        terms, record, shares = self._terms, task.state[0], task.shares
        span = float((shares * self._spreads).max()) or 1.0
        if self._system is None:
            spreads = shares * self._spreads / span
            self._system = SparseLogit(terms, shares / span, spreads, task.rows[-1, :-1])
        record["fineness"], record["resolution"] = task.fineness, task.resolution
        earlier, landings = record["landed"], np.empty((len(task.answers), task.rows.shape[1]))
        with np.errstate(all="ignore"):
            steps = min(most_steps, 1)
            targets = np.minimum(task.betas * span, 1e300)
            status = follow(
                self._system, task.state, task.rows, targets, landings, task.events, steps
            )
        for k in range(earlier, record["landed"]):
            is_limit = status == AT_LIMIT and k == record["landed"] - 1
            beta = float(record["checkpoint"] / span if is_limit else task.betas[k])
            q = np.exp(log_normalised(terms.first, landings[k, :-1]))
            task.answers[k] = np.concatenate([q, [beta], check(terms, q, beta, shares)[:2]])
        task.events[: record["events"], 1] /= span
        return status, record["landed"], record["events"], math.expm1(record["furthest"]) / span


@allocating_kernel
def advance_dense(
    game: Terms, shares: Floats, betas: Floats, fineness: float, resolution: float,
    state: Any, rows: Floats, answers: Floats, events: Floats, steps: int,
) -> tuple[int, int, int, float]:  # fmt: skip
    terms, first = borrow(game), game.first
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
    owned = new_dense_logit(terms, scales, spreads, rows[-1])
    system = borrow(owned)

    record["fineness"], record["resolution"] = fineness, resolution
    earlier, landings = record["landed"], np.empty((len(answers), actions + 1))
    status = follow(system, state, rows, targets, landings, events, steps)
    for k in range(earlier, record["landed"]):
        is_limit = status == AT_LIMIT and k == record["landed"] - 1
        beta = record["checkpoint"] / span if is_limit else betas[k]
        q = answers[k][:actions]
        to_probabilities(first, landings[k], q)
        residual, passed = check_equilibrium(terms, q, beta, shares, TOLERANCE, system.scratch)
        answers[k, -3], answers[k, -2], answers[k, -1] = beta, residual, passed
    for k in range(record["events"]):
        events[k, 1] /= span
    release(owned)
    return status, record["landed"], record["events"], math.expm1(record["furthest"]) / span


_advance = Entry(advance_dense)
