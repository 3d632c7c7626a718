"""The time limit of a solve, the threads it may use, and who is told of its progress."""

import math
import time
from collections.abc import Callable
from numbers import Real
from typing import NamedTuple, TypeAlias

from pdgame.errors import ConvergenceError, InputError
from pdgame.seeds import checked_whole

MOST_AT_ONCE = 1024  # Threads, or processes.

# Takes the β reached and, when a network is annealed, how many players have yet to settle.
Progress: TypeAlias = Callable[[float, int | None], None]


class OutOfTimeError(ConvergenceError):
    """Unlike one answer that is not found, this ends a whole search."""


class Watch(NamedTuple):
    """Methods call `tick` between slices of their work."""

    deadline: float = math.inf
    threads: int | None = None
    progress: Progress | None = None

    def tick(self, beta: float, unsettled: int | None = None) -> bool:
        """Report progress, and return whether there is time left."""
        if self.progress:
            self.progress(beta, unsettled)
        return not self.is_over

    @property
    def is_over(self) -> bool:
        return time.monotonic() >= self.deadline

    def seconds_left(self) -> float | None:
        """The time limit for a part of the work: above 0, or None if there is no limit."""
        return max(self.deadline - time.monotonic(), 1e-9) if self.deadline < math.inf else None


UNWATCHED = Watch()


def new_watch(
    time_limit: float | None, threads: int | None = None, progress: Progress | None = None
) -> Watch:
    """A watch that starts now."""
    if time_limit is None and threads is None and progress is None:
        return UNWATCHED
    if time_limit is not None and not (isinstance(time_limit, Real) and time_limit > 0):
        raise InputError(f"the time limit must be more than 0 seconds, got {time_limit!r}.")
    if threads is not None:
        threads = checked_whole("threads", threads, 1, MOST_AT_ONCE)
    return Watch(time.monotonic() + (time_limit or math.inf), threads, progress)
