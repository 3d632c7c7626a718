"""A path that is being traced. Here is the one loop that drives the tracer."""

from bisect import bisect_right
from collections.abc import Iterator

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.equilibrium.continuation.drivers import Driver, StepControl, new_workspace
from pdgame.equilibrium.continuation.state import AT_LIMIT, FOLD, LOST, RUNNING
from pdgame.equilibrium.request import Request, Solution
from pdgame.equilibrium.result import Event

_LONGEST_LOOP = 16  # In events.


class TracedPath:
    """Before the first step, `work.rows` may be given another start than uniform play."""

    def __init__(self, request: Request, driver: Driver, control: StepControl) -> None:
        self.request, self.driver, self.control = request, driver, control
        self.work = new_workspace(request, driver.width, control)
        self.status, self.reached = RUNNING, 0.0
        self.events: list[Event] = []
        self._landed = self._tried = 0
        self._answers_before: list[float] = []  # For each event.

    def steps(self, most: int, at_once: int) -> Iterator[Floats]:
        """Go on until the path ends, time is up, or `most` steps have been tried in all.

        After each slice of up to `at_once`, yield the rows of the tracer's new events.
        """
        while self.status == RUNNING and self._tried < most:
            count = min(most - self._tried, at_once)
            self.status, self._landed, found, self.reached = self.driver.advance(self.work, count)
            rows = self.work.events[:found]
            for kind, beta, before in rows.tolist() if found else ():
                self.events.append(Event("fold" if kind == FOLD else "bifurcation", beta))
                self._answers_before.append(before)
            yield rows
            if self.status == RUNNING:
                self._tried = int(self.work.state["steps"][0] + self.work.state["rejections"][0])
                if not self.request.deadline.tick(self.reached):
                    return

    def solutions(self) -> list[Solution]:
        """The answers so far. If one fails verification, the path counts as lost before it."""
        found, last = [], self._landed - 1 if self.status == AT_LIMIT else -1
        for k in range(self._landed):
            events = tuple(self.events[: bisect_right(self._answers_before, k)])
            if not (solution := self.driver.solution(self.work.answers[k], events, k == last)):
                self.status = LOST
                break
            found.append(solution)
        return found


def is_periodic(events: list[Event]) -> bool:
    """Whether a path has just met the same events six times over."""
    betas = np.array([event.beta for event in events[-6 * _LONGEST_LOOP :]])
    laps = (betas[-6 * lap :].reshape(6, lap) for lap in range(2, len(betas) // 6 + 1, 2))
    return any((np.ptp(rows, axis=0) < 2e-3 * rows[0]).all() for rows in laps)
