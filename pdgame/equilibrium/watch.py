"""The time limit of a solve, the threads it may use, and who is told of its progress."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from pdgame.errors import InputError

# Takes the β reached and, when a network is annealed, how many players have yet to settle.
Progress: TypeAlias = Callable[[float, int | None], None]


class Watch(NamedTuple):
    """Methods call `tick` between slices of their work."""

    deadline: float = math.inf
    threads: int | None = None
    progress: Progress | None = None

    def tick(self, beta: float, unsettled: int | None = None) -> bool:
        """Report progress, and return whether there is time left."""
        if self.progress:
            self.progress(beta, unsettled)
        return time.monotonic() <= self.deadline


UNWATCHED = Watch()


def new_watch(time_limit: float | None, threads: int | None, progress: Progress | None) -> Watch:
    if time_limit is None and threads is None and progress is None:
        return UNWATCHED
    if time_limit is not None and not time_limit > 0:
        raise InputError(f"the time limit must be more than 0 seconds, got {time_limit}.")
    if threads is not None and not 1 <= threads <= 1024:
        raise InputError(f"threads must be from 1 to 1,024, got {threads}.")
    return Watch(time.monotonic() + (time_limit or math.inf), threads, progress)
