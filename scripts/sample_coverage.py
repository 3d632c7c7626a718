"""How often `sample` misses exact answers on targets with several modes, by method.

Usage: python scripts/sample_coverage.py [SEEDS] [METHOD ...]
"""

import itertools
import math
import sys
import time
from collections.abc import Iterator

import numpy as np
from scipy.special import gammaln, softmax

import pdgame
from pdgame.core.arrays import Floats
from pdgame.problems.problem import DiscreteProblem
from pdgame.problems.tables import Factors, TableSum


def pairwise(count: int, edges: list[tuple[int, int]], tables: Floats) -> DiscreteProblem:
    size = tables.shape[-1]
    factors = Factors(np.array(edges), np.broadcast_to(tables, (len(edges), size, size)).copy())
    cost = TableSum(np.full(count, size), [factors])
    names = list(map(str, range(count)))
    return DiscreteProblem(names=names, values=[range(size)] * count, cost=cost)


def complete(count: int, gains: list[float], beta: float) -> tuple[DiscreteProblem, float, float]:
    """Every pair gains by agreeing, so the energy depends only on the counts of the values."""
    heads = itertools.product(range(count + 1), repeat=len(gains) - 1)
    counts = np.array([(*head, count - sum(head)) for head in heads if sum(head) <= count])
    energies = -(counts * (counts - 1) / 2) @ gains
    mean = float(softmax(-beta * energies - gammaln(counts + 1).sum(axis=1)) @ energies)
    edges = list(itertools.combinations(range(count), 2))
    return pairwise(count, edges, -np.diag(gains)), beta, mean


def targets() -> Iterator[tuple[str, DiscreteProblem, float, float]]:
    rng, spins = np.random.default_rng(0), np.array([[-1.0, 1], [1, -1]])
    yield "40 players, two conventions", *complete(40, [1.005, 1.0], 0.3)
    yield "Potts, 5 values, first order", *complete(30, [1.02, 1, 1, 1, 1], 0.135)
    edges = list(itertools.combinations(range(20), 2))
    glass = pairwise(20, edges, rng.normal(size=(len(edges), 1, 1)) * spins)
    groups = [list(itertools.combinations(range(k, k + 6), 2)) for k in range(0, 36, 6)]
    edges = [*itertools.chain(*groups), *((k, (k + 7) % 36) for k in range(0, 36, 6))]
    cliques = pairwise(36, edges, -np.diag([1.03, 1.0]))
    for name, problem, beta in ("Spin glass", glass, 1.0), ("Ring of 6 cliques", cliques, 2.0):
        yield name, problem, beta, pdgame.sample(problem, beta, method="exact").mean_energy


def main() -> None:
    seeds = int(sys.argv[1]) if sys.argv[1:] else 30
    print("| target | method | over 3 errors | RMS in errors | median error | failed | seconds |")
    for (name, problem, beta, exact), method in itertools.product(
        targets(), sys.argv[2:] or ["annealing"]
    ):
        misses, errors, start = [], [], time.process_time()
        for seed in range(seeds):
            try:
                found = pdgame.sample(problem, beta, method=method, seed=seed)
            except pdgame.ConvergenceError:
                continue
            errors.append(found.mean_energy_std_error or math.nan)
            misses.append(abs(found.mean_energy - exact) / errors[-1])
        print(
            f"| {name} | {method} | {sum(miss > 3 for miss in misses)} of {len(misses)} | "
            f"{np.sqrt(np.mean(np.square(misses))):.2f} | {np.median(errors):.2g} | "
            f"{seeds - len(misses)} | {(time.process_time() - start) / seeds:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
