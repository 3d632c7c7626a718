"""The response to a distribution of particles, as a log density that can be sampled."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from pdgame.core.arrays import Floats
from pdgame.mean_field.problem import MeanFieldProblem, blocks, pairs

Density: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]  # Its logarithm and that's gradient.


@dataclass(frozen=True, slots=True, eq=False)
class Response:
    """β g(m, x) − U(x), for the m with these prices ∇Ψ(s) and, for a kernel, these particles."""

    problem: MeanFieldProblem
    beta: float
    prices: Floats
    others: Floats

    def __call__(self, x: Floats) -> tuple[Floats, Floats]:
        problem, count = self.problem, len(x)
        margin, gradient = problem.features.tilt(x, self.prices)
        if problem.payoff:
            value, slopes = problem.payoff.slopes(x, count)
            margin, gradient = margin + value, gradient + slopes
        if problem.kernel:
            for block in blocks(x.shape[1], self.others.size):
                value, slopes = problem.kernel.slopes(pairs(x[:, block], self.others), count)
                margin[block] += value.mean(axis=-1)
                gradient[:, block] += slopes.mean(axis=-1)
        logs, drift = prior_density(problem, x)
        return logs + self.beta * margin, drift + self.beta * gradient


def prior_density(problem: MeanFieldProblem, x: Floats) -> tuple[Floats, Floats]:
    if problem.potential is None:
        return np.zeros(x.shape[1]), np.zeros_like(x)
    value, slopes = problem.potential.slopes(x, len(x))
    return -value, -slopes


def response_to(problem: MeanFieldProblem, beta: float, x: Floats) -> Response:
    """The response to equally weighted particles."""
    return Response(problem, beta, problem.shared(problem.features.total(x) / x.shape[1])[1], x)


def own_payoff(problem: MeanFieldProblem, x: Floats) -> float:
    """G of equally weighted particles, without the interaction of the features."""
    total = float(problem.payoff.value(x).mean()) if problem.payoff else 0.0
    if kernel := problem.kernel:
        met = sum(kernel.value(pairs(x[:, b], x)).sum() for b in blocks(x.shape[1], x.size))
        total += float(met) / (2 * x.shape[1] ** 2)
    return total
