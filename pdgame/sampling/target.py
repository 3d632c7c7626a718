"""The distribution to sample."""

import copy
from collections.abc import Iterator

import numpy as np

from pdgame.core.arrays import Floats, Ints, offsets
from pdgame.core.deadline import Deadline
from pdgame.core.errors import InputError
from pdgame.problems.black_box import BlackBox, CutShortError
from pdgame.problems.problem import DiscreteProblem
from pdgame.problems.tables import TableSum

MOST_CELLS = 250_000_000  # Values in all the points that are held at once.
FEWER_DRAWS = "ask for fewer draws"  # The advice when time runs out.
_CHUNK_CELLS = 500_000
_BLACK_BOX_CHUNK = 256  # Evaluations between looks at the clock.


class Target:
    """A problem at one β. Points that fail or break a constraint have infinite energy."""

    def __init__(self, problem: DiscreteProblem, beta: float, deadline: Deadline) -> None:
        self.problem, self.beta, self.deadline = problem, beta, deadline
        self.sizes = problem.sizes
        self.first = offsets(self.sizes)
        self.tables = problem.cost if isinstance(problem.cost, TableSum) else None
        self.compact = np.min_scalar_type(int(self.sizes.max()))  # For points that are kept.
        self.failures = 0
        self._box = problem.cost if isinstance(problem.cost, BlackBox) else None
        if self._box:
            self._box.deadline = deadline
        # About how many numbers the energy of one point reads.
        self.width = len(self.sizes)
        if self.tables:
            self.width += sum(group.scopes.size for group in self.tables.factors)

    def at(self, beta: float) -> "Target":
        """The same problem at another β."""
        other = copy.copy(self)
        other.beta = beta
        return other

    def energies(self, points: Ints) -> Floats:
        """E at each point."""
        try:
            energies = np.array(self.problem.cost(points), dtype=np.float64)
        except CutShortError:
            self.deadline.check("among the evaluations", advice=FEWER_DRAWS)
            raise InputError(
                f"every evaluation failed. {self.first_failure()} Check the energy."
            ) from None
        barred = ~np.isfinite(energies)
        self.failures += int(barred.sum())
        for constraint in self.problem.constraints:
            barred |= ~constraint.holds(points)
        energies[barred] = np.inf
        return energies

    @property
    def is_black_box(self) -> bool:
        """Whether each evaluation is a call of the user's function or program."""
        return self._box is not None

    def first_failure(self) -> str:
        """A sentence on why a black box first failed, if one has."""
        cause = self._box.first_failure if self._box else ""
        return cause and f"In the first failure, {cause.rstrip('.')}."

    def log_weights(self, energies: Floats) -> Floats:
        """−βE, which is −∞ at a barred point even if β is 0."""
        barred = np.isinf(energies)
        with np.errstate(over="ignore"):
            scores = -self.beta * np.where(barred, 0.0, energies)
        if np.isinf(scores).any():
            raise InputError(f"β × energy overflows at β = {self.beta:g}. Use a smaller β.")
        return np.where(barred, -np.inf, scores)

    def chunks(self, count: int, stage: str) -> Iterator[slice]:
        """So many points, a few at a time. `stage` says where the time ran out, if it does."""
        size = max(_CHUNK_CELLS // self.width, 1)
        size = size if self.tables else min(size, _BLACK_BOX_CHUNK)
        for start in range(0, count, size):
            self.deadline.check(stage, start / count, FEWER_DRAWS)
            yield slice(start, min(start + size, count))

    def room_for(self, draws: int) -> Ints:
        """An empty array for so many points."""
        count = len(self.sizes)
        if draws * count > MOST_CELLS:
            raise InputError(
                f"{draws:,} draws of {count:,} variables are too many to hold. Ask for at most "
                f"{MOST_CELLS // count:,}, or use metropolis without saving the draws."
            )
        return np.empty((draws, count), self.compact)
