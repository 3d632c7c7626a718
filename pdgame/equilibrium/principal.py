"""Trace a game's principal branch: run the tracer in slices, and collect what it lands on."""

import math
from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from pdgame.arrays import Floats
from pdgame.equilibrium.drivers import Task, driver_for
from pdgame.equilibrium.rationality import best_response_gap
from pdgame.equilibrium.response import check
from pdgame.equilibrium.result import Event
from pdgame.equilibrium.run import Point, Run, Stop, out_of_time
from pdgame.equilibrium.tracer import ARRIVED, AT_LIMIT, FOLD, LOST, PATH_ROWS, RUNNING, STATE
from pdgame.equilibrium.watch import UNWATCHED, Watch
from pdgame.game.terms import Terms

MOST_STEPS = 200_000
_LEAST_TO_FINISH = 2e3  # β times the range. Short of this, rounding is not what lost the path.
_STEPS_AT_ONCE = 200
_LONGEST_LOOP = 16  # In events.


class Care(NamedTuple):
    """How closely to follow the path. See the tracer's STATE."""

    fineness: float = 1.0
    resolution: float = 1e-5


ATTEMPTS = (Care(), Care(0.3, 1e-4), Care(0.1, 1e-6))  # A lost path is traced again.


def trace(
    terms: Terms, shares: Floats, betas: Floats, to_limit: bool, watch: Watch = UNWATCHED,
    most_steps: int = MOST_STEPS, attempts: tuple[Care, ...] = ATTEMPTS,
) -> Run:  # fmt: skip
    """The first arrival at each of the rising `betas`, where player i has β * shares[i].

    With `to_limit`, the points are those that come before the Nash limit, and then the limit.
    """
    runs = []
    for care in attempts:
        runs.append(_attempt(terms, shares, betas, to_limit, watch, most_steps, care))
        if runs[-1].stop is None or runs[-1].stop.reason != "lost":
            return runs[-1]
    if to_limit and (finished := _finish(terms, shares, runs[0], watch, attempts[0])):
        return finished
    return max(runs, key=lambda run: len(run.points))


def trace_from(
    terms: Terms, shares: Floats, beta: float, prior: Floats, most_steps: int
) -> Floats | None:
    """The solution of log q = prior + β·u, traced from the prior; or None. It is not checked."""
    task = new_task(terms, shares, np.array([beta]), False, Care())
    task.rows[0, :-1] = task.rows[-1, :-1] = prior
    driver, status = driver_for(terms), RUNNING
    while status == RUNNING and (steps_left := most_steps - _steps_tried(task)) > 0:
        status = driver.advance(task, steps_left)[0]
    return task.answers[0, :-3] if status == ARRIVED else None


def _finish(terms: Terms, shares: Floats, lost: Run, watch: Watch, care: Care) -> Run | None:
    """Complete a run that was lost short of the limit, from the last safe β before that point."""
    from pdgame.equilibrium.finish import limit_candidates

    assert lost.stop is not None
    furthest = math.expm1(lost.effort["furthest"][0])
    if furthest < _LEAST_TO_FINISH:
        return None
    top = math.floor(math.log2(furthest)) - 2
    betas = 2.0 ** np.arange(top - 6, top + 1) * lost.stop.beta / furthest
    points = _attempt(terms, shares, betas, False, watch, MOST_STEPS, care).points
    for k in reversed(range(len(points) - 2)):
        earliest, earlier, later = points[k : k + 3]
        if any(e.beta < lost.stop.beta / 2 for e in lost.stop.events[len(earliest.events) :]):
            break  # The path turned again after these points.
        for q in limit_candidates(terms, earliest.q, earlier.q, later.q):
            is_limit = check(terms, q, later.beta, shares, to_limit=True)[2]
            if is_limit and np.abs(q - later.q).max() < 0.02:
                before = [point for point in lost.points if point.beta < later.beta]
                gap = best_response_gap(terms, q)
                return Run([*before, later._replace(beta=math.inf, q=q, residual=gap, limit=True)])
    return None


def new_task(terms: Terms, shares: Floats, betas: Floats, to_limit: bool, care: Care) -> Task:
    width = terms.first.item(-1) + 1
    rows, answers = np.zeros((PATH_ROWS + 1, width)), np.empty((len(betas) + to_limit, width + 2))
    return Task(shares, betas, *care, np.zeros(2, STATE), rows, answers, np.empty((32, 3)))


class Passed:
    """The events that the tracer has reported, in order."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self._answers_before: list[int] = []

    def add(self, rows: Floats, span: float = 1.0) -> None:
        """Take in rows of the tracer's `events`, in which β is multiplied by `span`."""
        for kind, beta, before in rows.tolist():
            self.events.append(Event("fold" if kind == FOLD else "bifurcation", beta / span))
            self._answers_before.append(before)

    def is_periodic(self) -> bool:
        """Whether the path has just met the same events six times over."""
        betas = np.array([event.beta for event in self.events[-6 * _LONGEST_LOOP :]])
        laps = (betas[-6 * lap :].reshape(6, lap) for lap in range(2, len(betas) // 6 + 1, 2))
        return any((np.ptp(rows, axis=0) < 2e-3 * rows[0]).all() for rows in laps)

    def before(self, answer: int) -> tuple[Event, ...]:
        """Those on the way to the answer with this number."""
        return tuple(self.events[: bisect_right(self._answers_before, answer)])


def _steps_tried(task: Task) -> int:
    return int(task.state["steps"][0] + task.state["rejections"][0])


def _attempt(
    terms: Terms, shares: Floats, betas: Floats, to_limit: bool, watch: Watch, most_steps: int,
    care: Care,
) -> Run:  # fmt: skip
    task, driver = new_task(terms, shares, betas, to_limit, care), driver_for(terms)
    steps_left = allowed = int(most_steps / care.fineness)
    passed = Passed()
    while True:
        status, landed, count, reached = driver.advance(task, min(steps_left, _STEPS_AT_ONCE))
        if count:
            passed.add(task.events[:count])
            if status == RUNNING and care == ATTEMPTS[0] and passed.is_periodic():
                status = LOST  # A step has strayed onto a closed loop, where shorter ones will not.
        if status != RUNNING:
            break
        steps_left = allowed - _steps_tried(task)
        if steps_left <= 0 or not watch.tick(reached):
            break

    points = []
    for k in range(landed):
        beta, residual, is_checked = task.answers[k, -3:].tolist()
        if not is_checked:
            status = LOST
            break
        on_the_way = passed.before(k)
        limit = status == AT_LIMIT and k == landed - 1
        points.append(Point(beta, task.answers[k, :-3], residual, on_the_way, "principal", limit))
    stop = None
    if status == LOST:
        message = (
            f"the path could not be followed past β = {reached:.4g} in double precision. "
            "Ask for a smaller β, or bring the players' payoffs to similar scales."
        )
        stop = Stop("lost", message, reached, None, tuple(passed.events))
    elif status == RUNNING and steps_left <= 0:
        message = (
            f"the path winds too much: {most_steps:,} steps reached only β = {reached:.4g}. "
            "Ask for a smaller β, or let play jump at the folds with the serial update."
        )
        stop = Stop("length", message, reached, np.exp(task.rows[0, :-1]), tuple(passed.events))
    elif status == RUNNING:
        stop = out_of_time(reached)
    return Run(points, stop, task.state)
