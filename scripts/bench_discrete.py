"""Discrete search against simulated annealing (SA), at equal evaluations and at equal time.

Name any of the parts `clean`, `noisy`, `variants`, `satisfy` and `race` to run only those.
The exit status is 1 if a gate is missed.
"""

import os
import sys
import time

from timing import duration, hardware, header, row

# isort: split
import discrete_problems as problems
import numpy as np
from discrete_problems import black_box

from pdgame.optimization.discrete.options import DiscreteOptions
from pdgame.optimization.discrete.search import default_budget, search
from pdgame.optimization.incumbent import Incumbent

BUDGET = 20_000
# The defaults were not tuned on the last two.
TABLES = {
    "queens": problems.queens(),
    "colouring": problems.colouring(),
    "spin glass": problems.spin_glass(),
    "SAT": problems.sat(),
    "NK landscape": problems.nk_landscape(),
    "channels": problems.channels(),
}
GATES = {"queens": 1.2, "spin glass": -246, "SAT": 2.2}
NOISES = {"spin glass": 20, "SAT": 3, "NK landscape": 3, "channels": 10}


def searches(problem, runs, budget=BUDGET, **options):
    incumbents = [Incumbent(problem, budget) for _ in range(runs)]
    for seed, incumbent in enumerate(incumbents):
        search(incumbent, np.random.default_rng(100 + seed), DiscreteOptions(**options))
    return incumbents


def best_costs(*args, **options):
    return np.array([incumbent.best_cost for incumbent in searches(*args, **options)])


def annealing(problem, runs, repeats=1, refresh=False):
    """Each run's last point and least cost. β follows the same schedule as the search's.

    A cost is the mean of `repeats` evaluations. With `refresh`, the current point is measured
    again at each step, so that a lucky draw cannot hold the chain.
    """
    rng, sizes, every = np.random.default_rng(0), problem.sizes, np.arange(runs)

    def measure(points):
        return problem.cost(points.repeat(repeats, axis=0)).reshape(-1, repeats).mean(axis=1)

    pilot = problem.cost(rng.integers(sizes, size=(50 * runs, len(sizes))))
    scales = pilot.reshape(runs, 50).std(axis=1) / np.sqrt(len(sizes))
    points = rng.integers(sizes, size=(runs, len(sizes)))
    least = costs = measure(points)
    for beta in np.geomspace(1, 10, (BUDGET - 50 - repeats) // (repeats * (1 + refresh))):
        moved, i = points.copy(), rng.integers(len(sizes), size=runs)
        moved[every, i] = (moved[every, i] + rng.integers(1, sizes[i])) % sizes[i]
        costs, proposed = measure(points) if refresh else costs, measure(moved)
        taken = beta * (proposed - costs) <= scales * rng.exponential(size=runs)
        points[taken], costs = moved[taken], np.where(taken, proposed, costs)
        least = np.minimum(least, costs)
    return points, least


def summary(costs):
    return f"{costs.mean():.2f} ± {costs.std(ddof=1) / np.sqrt(len(costs)):.2f}"


def clean():
    header("Best cost, mean of 20 runs", "problem", "SA", "black box", "tables, 200 sweeps")
    for name, problem in TABLES.items():
        box = black_box(problem)
        sampled, exact = best_costs(box, 20), best_costs(problem, 20, 200)
        row(name, summary(annealing(box, 20)[1]), summary(sampled), summary(exact))
        if name in GATES:
            yield f"{name}, black box: at most {GATES[name]}", sampled.mean() <= GATES[name]
        if name == "SAT":
            solved = (exact == 0).sum()
            yield f"SAT, tables: at least 16 of 20 solved ({solved})", solved >= 16


def noisy():
    header("True cost of the answer, mean of 10 runs", "problem", "SA, best of 4 ways", "search")
    rng = np.random.default_rng(0)
    cases = [
        (f"{name}, noise {noise}", black_box(TABLES[name], noise, rng), TABLES[name].cost, [])
        for name, noise in NOISES.items()
    ]
    cases.append(
        ("control", problems.control(rng), problems.expected_control_cost, ["noisy_actions"])
    )
    for name, problem, truth, switches in cases:
        ways = (1, True), (5, True), (25, True), (25, False)
        rival = min((truth(annealing(problem, 10, *way)[0]) for way in ways), key=np.mean)
        for options in ({}, *({switch: True} for switch in switches)):
            costs = truth(np.array([x.centre for x in searches(problem, 10, **options)]))
            label = ", ".join([name, *options])
            row(label, summary(rival), summary(costs))
            yield f"{label}: ahead of SA", costs.mean() < rival.mean()


def variants():
    header("Best cost of a black box, mean of 3 runs", "option", *TABLES)
    for key, value in (
        ("update", "newton"),
        ("update", "gradient"),
        ("estimator", "reuse"),
        ("utility", "wonderful-life"),
        ("utility", "aristocrat"),
    ):
        costs = [best_costs(black_box(p), 3, **{key: value}).mean() for p in TABLES.values()]
        row(f"{key} {value}", *(f"{cost:.1f}" for cost in costs))
    return ()


def satisfy():
    header("Planted 3-SAT, 200 variables, 760 clauses", "satisfied", "median sweeps", "most")
    formulas = [problems.planted_sat(np.random.default_rng(seed)) for seed in range(1, 51)]
    incumbents = [searches(formula, 1, default_budget(formula))[0] for formula in formulas]
    solved, sweeps = sum(x.best_cost == 0 for x in incumbents), [x.evaluations for x in incumbents]
    row(f"{solved} of {len(incumbents)}", np.median(sweeps), max(sweeps))
    yield "planted 3-SAT: all satisfied", solved == len(incumbents)


def cpu_timed(function, *args, **kwargs):
    start = time.process_time()
    return function(*args, **kwargs), time.process_time() - start


def race():
    """The rival has its default 1,000 sweeps. Each side's time includes its own setting up."""
    import dimod
    from dwave.samplers import SimulatedAnnealingSampler

    columns = "graph", "nodes", "edges", "dwave cut", "time", "pdgame cut", "time", "gain"
    header("Max-cut at equal CPU time, mean of 5 runs", *columns)
    for name, count, edges, weights in problems.cut_graphs(np.random.default_rng(1)):
        model = dimod.BQM.from_numpy_vectors(np.zeros(count), (*edges.T, weights), 0, "SPIN")
        runs = [cpu_timed(SimulatedAnnealingSampler().sample, model, seed=s) for s in range(5)]
        rival = np.mean([(weights.sum() - result.first.energy) / 2 for result, _ in runs])
        allowed = np.mean([seconds for _, seconds in runs])
        problem, sweeps = problems.max_cut(count, edges, weights), 1000
        searches(problem, 1, 10)  # Loads the compiled code.
        while True:
            costs, seconds = cpu_timed(best_costs, problem, 5, sweeps)
            if 0.7 * allowed <= seconds / 5 <= allowed:
                break
            sweeps = int(sweeps * 0.9 * allowed / (seconds / 5))
        gain = -costs.mean() / rival - 1
        cuts = f"{rival:,.0f}", duration(allowed), f"{-costs.mean():,.0f}", duration(seconds / 5)
        row(name, f"{count:,}", f"{len(edges):,}", *cuts, f"{gain:+.2%}")
        yield f"max-cut, {name}, {len(edges):,} edges: within 1%", gain >= -0.01


if __name__ == "__main__":
    os.environ["PDGAME_COMPILE"] = "always"
    parts = {part.__name__: part for part in (clean, noisy, variants, satisfy, race)}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"The parts are {', '.join(parts)}, not {', '.join(unknown)}.")
    print(hardware())
    gates = [gate for name in sys.argv[1:] or parts for gate in parts[name]()]
    header("Gates", "gate", "met")
    for gate, is_met in gates:
        row(gate, "yes" if is_met else "NO")
    sys.exit(not all(is_met for _, is_met in gates))
