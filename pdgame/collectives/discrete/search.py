"""The entry to discrete optimisation."""

import numpy as np

from pdgame.collectives.discrete.options import DiscreteOptions
from pdgame.collectives.discrete.sampled import SampledSearch
from pdgame.collectives.ledger import Ledger
from pdgame.collectives.problem import DiscreteProblem


def default_budget(problem: DiscreteProblem, options: DiscreteOptions | None = None) -> int:
    """Evaluations that suit the problem's size."""
    return int(np.clip((500 if problem.is_noisy else 200) * (problem.sizes - 1).sum(), 200, 20_000))


def search(ledger: Ledger, rng: np.random.Generator, options: DiscreteOptions) -> None:
    """Minimise the ledger's problem until the ledger closes, or every table is satisfied."""
    problem = ledger.problem
    assert isinstance(problem, DiscreteProblem)
    SampledSearch(problem, ledger, rng, options).run()
