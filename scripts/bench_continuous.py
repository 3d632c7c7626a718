"""Immediate sampling against simulated annealing and CMA-ES, at equal evaluations.

Usage: bench_continuous.py [--runs N] [--variants]
"""

import argparse
import math
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from timing import duration, hardware, header, row

# isort: split
import numpy as np

from pdgame.optimization.continuous.optimizer import Optimizer
from pdgame.optimization.continuous.options import ContinuousOptions

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    import cma

EDGE = 5.0  # Every box is [−5, 5]^d, and every minimum is 0.
TARGET = 1e-8


def sphere(x):
    return ((x - 1) ** 2).sum(axis=-1)


def ellipsoid(x):
    z = x - 1 - 2 * (x - 1).mean(axis=-1, keepdims=True)
    return z**2 @ np.logspace(0, 4, x.shape[-1])


def rosenbrock(x):
    return (100 * (x[..., 1:] - x[..., :-1] ** 2) ** 2 + (1 - x[..., :-1]) ** 2).sum(axis=-1)


def rastrigin(x):
    return ((x - 1) ** 2 + 10 - 10 * np.cos(2 * np.pi * (x - 1))).sum(axis=-1)


def _shifted(x):
    return x - np.linspace(-2, 3, x.shape[-1])


def ackley(x):
    y = 6 * _shifted(x)
    bowl = 20 * np.exp(-0.2 * np.sqrt((y**2).mean(axis=-1)))
    return 20 + np.e - bowl - np.exp(np.cos(2 * np.pi * y).mean(axis=-1))


def absolute_sums(x):
    return np.abs(_shifted(x).cumsum(axis=-1)).sum(axis=-1)


def levy(x):
    w = _shifted(x) / 2
    inner = w[..., :-1] ** 2 * (1 + 10 * np.sin(np.pi * (w[..., :-1] + 1) + 1) ** 2)
    last = w[..., -1] ** 2 * (1 + np.sin(2 * np.pi * w[..., -1]) ** 2)
    return np.sin(np.pi * w[..., 0]) ** 2 + inner.sum(axis=-1) + last


def zakharov(x):
    lever = _shifted(x) @ np.arange(1, x.shape[-1] + 1) / 2
    return (_shifted(x) ** 2).sum(axis=-1) + lever**2 + lever**4


def griewank(x):
    y = 20 * _shifted(x)
    ripples = np.cos(y / np.sqrt(np.arange(1, x.shape[-1] + 1))).prod(axis=-1)
    return 1 + (y**2).sum(axis=-1) / 4000 - ripples


def different_powers(x):
    return (np.abs(_shifted(x)) ** np.linspace(2, 6, x.shape[-1])).sum(axis=-1)


class Case(NamedTuple):
    name: str
    cost: Callable
    dimension: int
    budget: int
    noise: float = 0.0


TUNED = [
    Case("sphere", sphere, 10, 3000),
    Case("ellipsoid", ellipsoid, 5, 2000),
    Case("Rosenbrock", rosenbrock, 2, 600),
    Case("Rosenbrock", rosenbrock, 5, 3000),
    Case("Rastrigin", rastrigin, 2, 1000),
    Case("Rastrigin", rastrigin, 5, 3000),
    Case("noisy sphere", sphere, 5, 2000, noise=1.0),
    Case("Ackley", ackley, 6, 4000),
    Case("noisy Levy", levy, 8, 4000, noise=0.5),
    Case("noisy Griewank", griewank, 4, 2000, noise=0.5),
]
HELD_OUT = [
    Case("Zakharov", zakharov, 8, 4000),
    Case("absolute sums", absolute_sums, 20, 8000),
    Case("noisy different powers", different_powers, 6, 3000, noise=2.0),
]


class FinishedError(Exception):
    """The budget is spent, or the target is reached."""


class Trial:
    """One run's objective. The solver keeps `answer` current, which is scored under noise."""

    def __init__(self, case, seed):
        self.case = case
        self.rng, self._noise = np.random.default_rng(seed).spawn(2)
        self.used, self.best, self.reached = 0, math.inf, math.inf
        self.answer = np.zeros(case.dimension)

    def __call__(self, points):
        if self.used >= self.case.budget or self.reached < math.inf:
            raise FinishedError
        allowed = np.atleast_2d(points)[: self.case.budget - self.used]
        costs = self.case.cost(allowed)
        if not self.case.noise and costs.min() <= TARGET:
            self.reached = self.used + int(np.argmax(costs <= TARGET)) + 1
        self.used, self.best = self.used + len(costs), min(self.best, costs.min())
        if len(allowed) < len(np.atleast_2d(points)):
            raise FinishedError
        return costs + self.case.noise * self._noise.standard_normal(len(costs))

    @property
    def score(self):
        return self.case.cost(self.answer) if self.case.noise else self.best


def immediate_sampling(trial, **options):
    optimizer = Optimizer(
        [(-EDGE, EDGE)] * trial.case.dimension,
        noisy=trial.case.noise > 0,
        seed=trial.rng,
        options=ContinuousOptions(**options),
    )
    while True:
        optimizer.tell(trial(optimizer.ask()))
        trial.answer = optimizer.centre


def annealing(trial):
    """Metropolis steps of one adaptive size. Under noise, a cost is a mean of three."""
    case, rng = trial.case, trial.rng
    repeats = 3 if case.noise else 1  # The best of 1, 3, 10 and 25 on the noisy sphere.
    points = rng.uniform(-EDGE, EDGE, (20, case.dimension))
    costs = trial(points)
    trial.answer, cost, step = points[costs.argmin()], costs.min(), EDGE / 2
    coldest = (case.noise or TARGET) / 100
    for temperature in np.geomspace(costs.std(), coldest, case.budget // repeats):
        point = (trial.answer + step * rng.standard_normal(case.dimension)).clip(-EDGE, EDGE)
        proposed = trial(point[None].repeat(repeats, axis=0)).mean()
        is_accepted = proposed - cost < temperature * rng.exponential()
        if is_accepted:
            trial.answer, cost = point, proposed
        step = min(step * math.exp(0.1 * repeats**0.5 * (is_accepted - 0.25)), EDGE)


def cma_es(trial, handles_noise=True):
    """Restarts double the population."""
    dimension, rng = trial.case.dimension, trial.rng
    population = 4 + int(3 * math.log(dimension))

    def cost(point):
        return trial(point)[0]

    while True:
        settings = {"bounds": [-EDGE, EDGE], "popsize": population, "verbose": -9}
        settings["seed"] = int(rng.integers(1, 2**31))
        strategy = cma.CMAEvolutionStrategy(rng.uniform(-4, 4, dimension), EDGE / 2, settings)
        handler = cma.NoiseHandler(dimension, maxevals=[1, 1, 30])
        while not strategy.stop():
            if trial.case.noise and handles_noise:
                points, costs = strategy.ask_and_eval(
                    cost, evaluations=handler.evaluations, aggregation=np.mean
                )
                strategy.tell(points, costs)
                strategy.sigma *= handler(points, costs, cost, strategy.ask)
            else:
                points = strategy.ask()
                strategy.tell(points, trial(np.array(points)).tolist())
            trial.answer = np.array(strategy.result.xfavorite)
        population *= 2


def measure(solver, case, runs):
    """Medians: evaluations to reach the target, the final cost, and seconds an evaluation."""
    trials = [Trial(case, seed) for seed in range(runs)]
    start = time.process_time()
    for trial in trials:
        with suppress(FinishedError):
            solver(trial)
    return (
        np.median([trial.reached for trial in trials]),
        np.median([trial.score for trial in trials]),
        (time.process_time() - start) / sum(trial.used for trial in trials),
    )


def cell(reached, score, _):
    return f"{reached:.0f} ev" if reached < math.inf else f"{score:.2g}"


def label(case):
    return f"{case.name} {case.dimension}, {case.budget}"


def compare(runs):
    solvers = {"pdgame": immediate_sampling, "CMA-ES": cma_es, "annealing": annealing}
    for title, cases in (("Tuned on", TUNED), ("Held out", HELD_OUT)):
        header(title, "problem, budget", *solvers, "time an evaluation: pdgame; CMA-ES")
        for case in cases:
            results = [measure(solver, case, runs) for solver in solvers.values()]
            cells = [cell(*result) for result in results]
            if case.noise:
                plain = measure(partial(cma_es, handles_noise=False), case, runs)
                cells[1] += f" ({cell(*plain)} without noise handling)"
            row(label(case), *cells, "; ".join(duration(result[2]) for result in results[:2]))


def compare_variants(runs):
    cases = [TUNED[k] for k in (1, 2, 4)]
    models = ("gaussian", "product", "mixture", "bagging", "stacking", "boosting")
    header("Without the surrogate", "option", *map(label, cases), "time an evaluation")
    for name, value in [*(("model", model) for model in models), ("schedule", "cross-validated")]:
        solver = partial(immediate_sampling, surrogate=False, **{name: value})
        results = [measure(solver, case, runs) for case in cases]
        seconds = np.mean([result[2] for result in results])
        row(f'`{name}="{value}"`', *(cell(*result) for result in results), duration(seconds))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--variants", action="store_true", help="compare pdgame's own options")
    arguments = parser.parse_args()
    print(f"{hardware()}, cma {cma.__version__}. Medians of {arguments.runs} runs.")
    print(f'"ev": evaluations to reach {TARGET}. Otherwise, the cost at the end of the budget.')
    (compare_variants if arguments.variants else compare)(arguments.runs)
