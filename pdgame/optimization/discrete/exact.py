"""The search of a sum of tables. A sweep, whose mode is scored, counts as one evaluation."""

from dataclasses import replace

import numpy as np

from pdgame.optimization.discrete.options import DiscreteOptions
from pdgame.optimization.discrete.product_distribution import ProductDistribution
from pdgame.optimization.discrete.sampled import is_solved
from pdgame.optimization.discrete.schedule import cooling
from pdgame.optimization.discrete.updates import STEPS
from pdgame.optimization.incumbent import Incumbent
from pdgame.problems.problem import DiscreteProblem

_FIRST_LENGTH = 200


def anneal_tables(
    problem: DiscreteProblem,
    incumbent: Incumbent,
    rng: np.random.Generator,
    options: DiscreteOptions,
) -> None:
    """Anneal again and again, each time for twice as long. The last one takes all that is left."""
    # Where every clause is hard, the tables' own weights steer better than one price for all.
    others = [c for c in problem.constraints if c.excess is not problem.cost]
    field = ProductDistribution(
        replace(problem, constraints=others), rng, min(incumbent.budget, 1000)
    )
    step = options.step or (1.0 if options.update == "brouwer" else STEPS[options.update])
    scale, length = field.scale, _FIRST_LENGTH
    while incumbent.is_open:
        left = incumbent.budget - incumbent.evaluations
        length = length if 2 * length <= left else left
        numbers = np.arange(length, dtype=np.float64)
        betas, heats = cooling(options, numbers, length, 1 / scale, 10 / scale)
        for beta, heat in zip(betas.tolist(), heats.tolist(), strict=True):
            field.sweep(options.update, beta, step, heat)
            incumbent.beta, incumbent.centre = beta, field.mode
            incumbent.evaluate(incumbent.centre[None])
            if is_solved(problem, incumbent) or not incumbent.is_open:
                return
        field.restart()
        length *= 2
