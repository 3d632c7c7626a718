"""The time limit of a job, and who is told of its progress."""

import math
import time
from collections.abc import Callable
from numbers import Real
from typing import TypeAlias

from pdgame.core.errors import InputError, OutOfTimeError
from pdgame.core.messages import argument

# Takes how far the job has got, and how many things remain, if it counts any. A solver gives the
# β reached and the players who have yet to settle. An optimiser gives its best value and the
# evaluations left. Other jobs give the share that is done.
Progress: TypeAlias = Callable[[float, int | None], None]


class Deadline:
    """It starts when it is made. A job calls `tick` or `check` between slices of its work."""

    def __init__(self, time_limit: float | None = None, progress: Progress | None = None) -> None:
        if time_limit is not None and not (isinstance(time_limit, Real) and time_limit > 0):
            raise InputError(f"the time limit must be more than 0 seconds, got {time_limit!r}.")
        self._end, self._progress = time.monotonic() + (time_limit or math.inf), progress

    def tick(self, reached: float, remaining: int | None = None) -> bool:
        """Report progress, and return whether there is time left."""
        if self._progress:
            self._progress(reached, remaining)
        return not self.is_over

    def check(self, where: str, reached: float | None = None, advice: str = "") -> None:
        """Report any progress, and raise `OutOfTimeError` if there is no time left."""
        if self.is_over if reached is None else not self.tick(reached):
            raise OutOfTimeError(out_of_time(where, advice))

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self._end

    def seconds_left(self) -> float | None:
        """The time limit for a part of the work: above 0, or None if there is no limit."""
        return max(self._end - time.monotonic(), 1e-9) if self._end < math.inf else None


NO_DEADLINE = Deadline()


def out_of_time(where: str, advice: str = "") -> str:
    """The message for a job that was stopped.

    >>> out_of_time("at round 7", "ask for fewer")
    'time ran out at round 7. Raise time_limit, or ask for fewer.'
    """
    return f"time ran out {where}. Raise {argument('time_limit')}{advice and ', or '}{advice}."
