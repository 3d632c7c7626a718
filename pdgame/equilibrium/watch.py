"""The time limit of a solve, the threads it may use, and who is told of its progress."""

import math
import time
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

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
