"""Spends the budget on a problem in a box."""

import numpy as np

from pdgame.optimization.continuous.optimizer import Optimizer
from pdgame.optimization.continuous.options import ContinuousOptions
from pdgame.optimization.incumbent import Incumbent
from pdgame.problems.problem import ContinuousProblem

EVALUATIONS_PER_VARIABLE = 1000


def default_budget(problem: ContinuousProblem, _options: ContinuousOptions) -> int:
    return EVALUATIONS_PER_VARIABLE * len(problem.low)


def search(incumbent: Incumbent, rng: np.random.Generator, options: ContinuousOptions) -> None:
    """Run immediate sampling until budget or time runs out."""
    problem = incumbent.problem
    assert isinstance(problem, ContinuousProblem)
    bounds = np.column_stack([problem.low, problem.high])
    optimizer = Optimizer(bounds, noisy=problem.is_noisy, seed=rng, options=options)
    incumbent.centre = optimizer.centre
    while incumbent.is_open:
        points = optimizer.ask(min(optimizer.batch, incumbent.budget - incumbent.evaluations))
        optimizer.tell(incumbent.evaluate(points))
        incumbent.beta, incumbent.centre = optimizer.beta, optimizer.centre
