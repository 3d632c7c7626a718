"""What every method is given."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pdgame.core.deadline import Deadline
from pdgame.core.errors import OutOfTimeError
from pdgame.mean_field.problem import MeanFieldProblem
from pdgame.mean_field.result import Settings

MAX_STEPS = 1_000_000
MAX_WORK = 5e11  # Numbers computed in one run: about a quarter of an hour.


@dataclass(frozen=True, eq=False)
class Job:
    problem: MeanFieldProblem
    beta: float
    method: str
    asked: Settings  # None where the method is to choose.
    seed: int
    rng: np.random.Generator
    deadline: Deadline
    progress: Callable[[float], None] | None

    def tick(self, share: float | None = None) -> None:
        """Report progress, and stop if the time is up."""
        if self.progress and share is not None:
            self.progress(min(share, 1.0))
        if self.deadline.is_over:
            done = "before the first step" if share is None else f"about {share:.0%} of the way"
            smaller = "grid points" if self.method == "grid" else "--particles"
            raise OutOfTimeError(
                f"ran out of time {done}. Raise --time-limit, or try a lower β or fewer {smaller}."
            )
