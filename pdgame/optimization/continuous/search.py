"""Spends a ledger's budget on a problem in a box."""

import numpy as np

from pdgame.optimization.continuous.optimizer import Optimizer
from pdgame.optimization.continuous.options import ContinuousOptions
from pdgame.optimization.incumbent import Ledger
from pdgame.problems.problem import ContinuousProblem

EVALUATIONS_PER_VARIABLE = 1000


def default_budget(problem: ContinuousProblem, _options: ContinuousOptions) -> int:
    return EVALUATIONS_PER_VARIABLE * len(problem.low)


def search(ledger: Ledger, rng: np.random.Generator, options: ContinuousOptions) -> None:
    """Run immediate sampling until the ledger closes."""
    problem = ledger.problem
    assert isinstance(problem, ContinuousProblem)
    bounds = np.column_stack([problem.low, problem.high])
    optimizer = Optimizer(bounds, noisy=problem.is_noisy, seed=rng, options=options)
    ledger.centre = optimizer.centre
    while ledger.is_open:
        points = optimizer.ask(min(optimizer.batch, ledger.budget - ledger.evaluations))
        optimizer.tell(ledger.evaluate(points))
        ledger.beta, ledger.centre = optimizer.beta, optimizer.centre
